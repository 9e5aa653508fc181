package syntax

import (
	"slices"

	"qtr/internal/lang"
)

// Levels of precedence that the rules below name. Binary operators lie between them.
const (
	// keepLevel is for contents that need their parentheses wherever they stand, such as a tuple.
	keepLevel       = -1
	looseLevel      = 0
	assignmentLevel = 1
	choiceLevel     = 2
	orLevel         = 3
	andLevel        = 4
	notLevel        = 5
	comparisonLevel = 6 // Python's
	unaryLevel      = 15
	powerLevel      = 16
	primaryLevel    = 17
)

// precedence gives the level of a binary operator, or looseLevel for any other text.
func precedence(operator string, language lang.Language) int {
	switch operator {
	case "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", ">>>=", "**=", "//=", ":=":
		return assignmentLevel
	case "?", ":", "?:", "??", "if", "else":
		return choiceLevel
	case "||", "or":
		return orLevel
	case "&&", "and":
		return andLevel
	case "not":
		return notLevel
	case "|":
		return 7
	case "^":
		return 8
	case "&":
		return 9
	case "==", "!=", "===", "!==":
		if language == lang.Python {
			return comparisonLevel
		}
		return 10
	case "<", ">", "<=", ">=", "instanceof", "in", "is":
		if language == lang.Python {
			return comparisonLevel
		}
		return 11
	case "<<", ">>", ">>>":
		return 12
	case "+", "-":
		return 13
	case "*", "/", "%", "//", "@":
		return 14
	case "**":
		return powerLevel
	}
	return looseLevel
}

// A group is an open bracket with what is known of its contents.
type group struct {
	open int
	// left is the level of the operator before the bracket; inner, of the loosest one inside.
	left, inner int
}

// dropParentheses removes the parentheses that precedence makes needless. It reuses the memory of tokens.
func dropParentheses(tokens []Token, language lang.Language) []Token {
	var groups []group
	var needless []int
	// left is the level of the operator that awaits an operand, or keepLevel where a parenthesis would not group.
	left, afterOperand := looseLevel, false
	for i, token := range tokens {
		level := primaryLevel
		switch last := len(groups) - 1; {
		case token.Opens():
			if token.leads {
				left = keepLevel
			}
			groups = append(groups, group{open: i, left: left, inner: primaryLevel})
			left, afterOperand = looseLevel, false
		case token.Closes() && last >= 0:
			g := groups[last]
			groups = groups[:last]
			left, afterOperand = keepLevel, true
			if token.Text != ")" || g.left == keepLevel {
				break
			}
			if language != lang.Python && isCast(tokens, g.open, i) {
				level, left, afterOperand = unaryLevel, unaryLevel, false
			} else if i > g.open+1 && g.isNeedless(rightLevel(tokens[i+1:], language), language) {
				level, needless = g.inner, append(needless, g.open, i)
			}
		default:
			// The "not" of "is not" is binary too.
			level, left = levels(token, i, afterOperand || token.Text == "not" && i > 0 && tokens[i-1].Text == "is", language)
			afterOperand = token.endsOperand()
		}
		if last := len(groups) - 1; last >= 0 {
			groups[last].inner = min(groups[last].inner, level)
		}
	}
	for _, i := range needless {
		tokens[i].Text = ""
	}
	return slices.DeleteFunc(tokens, func(t Token) bool { return t.Text == "" })
}

// levels returns how loosely tokens[i] binds the expression that it is in, and how tightly what follows it.
func levels(token Token, i int, afterOperand bool, language lang.Language) (inner, left int) {
	switch token.Text {
	case "for":
		if language != lang.Python {
			return keepLevel, keepLevel
		}
		return keepLevel, looseLevel
	case ",", ";", "yield", "lambda", "->", "=>", "as":
		return keepLevel, looseLevel
	case ":=":
		return keepLevel, assignmentLevel
	case "return", "throw", "raise", "assert", "elif":
		return keepLevel, looseLevel
	case "if", "while":
		if language != lang.Python {
			return keepLevel, keepLevel
		}
		if i == 0 || token.leads {
			return keepLevel, looseLevel
		}
	case "not":
		if afterOperand {
			return comparisonLevel, comparisonLevel
		}
		return notLevel, comparisonLevel - 1
	case "!", "~", "await":
		return unaryLevel, unaryLevel
	case "++", "--":
		return unaryLevel, keepLevel
	case "-", "+", "*", "&", "**":
		if !afterOperand {
			return unaryLevel, unaryLevel
		}
	}
	if level := precedence(token.Text, language); level != looseLevel {
		return level, level
	}
	return primaryLevel, keepLevel
}

// rightLevel gives the level of the operator that starts rest.
func rightLevel(rest []Token, language lang.Language) int {
	if len(rest) == 0 {
		return looseLevel
	}
	switch rest[0].Text {
	case ".", "?.", "!!", "[", "(", "++", "--", "::":
		return primaryLevel
	case "->", "=>":
		return primaryLevel + 1
	case "not":
		return comparisonLevel
	}
	return precedence(rest[0].Text, language)
}

func (g group) isNeedless(right int, language lang.Language) bool {
	if g.inner == primaryLevel {
		return right <= primaryLevel
	}
	// Other languages rank their bit operators and comparisons in ways of their own.
	if language != lang.Java && language != lang.Python && max(g.left, right) > andLevel {
		return false
	}
	associative := g.inner == orLevel || g.inner == andLevel
	leftToRight := g.inner > choiceLevel && g.inner != comparisonLevel && g.inner != powerLevel
	return (g.inner > g.left || g.inner == g.left && associative) && (g.inner > right || g.inner == right && leftToRight)
}

// isCast reports whether the parentheses at open and end hold a type that is applied to what follows.
func isCast(tokens []Token, open, end int) bool {
	if end+1 == len(tokens) || end == open+1 {
		return false
	}
	next := tokens[end+1]
	if next.Kind != Operator {
		return next.Text != "instanceof"
	}
	primitive := end == open+2 && tokens[open+1].Kind == Keyword && !tokens[open+1].endsOperand()
	return primitive || next.Text == "(" || next.Text == "!" || next.Text == "~"
}
