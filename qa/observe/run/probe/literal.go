package probe

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type literalKind int

const (
	integer literalKind = iota + 1
	decimal
	text
	character
	truth
)

// A literal is a constant as source code spells it.
type literal struct {
	kind literalKind
	text string
}

var (
	integerParts = pattern(`^(-?\d+)([lL]?)$`)
	decimalParts = pattern(`^(-?[\d.]+(?:[eE][-+]?\d+)?)([fFdD]?)$`)
	// textUnit is a character of a string, which an escape spells with several.
	textUnit = pattern(`\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|[0-7]{1,3}|.)|(?s:.)`)
)

// literalOf returns the zero literal for a node that is none, or one of a form that is not varied.
func literalOf(n *node) literal {
	kind := literalKind(0)
	switch {
	case n.is("unary_expression", "unary_operator") && n.text[0] == '-':
		if kind = literalOf(n.child(0)).kind; kind > decimal || n.text[1:] != n.child(0).text {
			kind = 0
		}
	case n.is("integer", "decimal_integer_literal", "int_literal") && integerParts().MatchString(n.text):
		kind = integer
	case n.is("float", "decimal_floating_point_literal", "float_literal") && decimalParts().MatchString(n.text):
		kind = decimal
	case n.is("string", "string_literal", "interpreted_string_literal", "raw_string_literal"):
		if len(n.text) < 200 && strings.ContainsAny(n.text[:1], "\"'`") && !strings.HasPrefix(n.text, strings.Repeat(n.text[:1], 3)) && !strings.Contains(n.text, "\n") {
			kind = text
		}
	case n.is("character_literal", "rune_literal"):
		kind = character
	case n.is("true", "false"):
		kind = truth
	}
	if kind == 0 {
		return literal{}
	}
	return literal{kind, n.text}
}

// literalsIn leaves out the messages of errors, which are no inputs.
func literalsIn(root *node) (literals []literal) {
	root.walk(func(n *node) bool {
		l := literalOf(n)
		if l.kind != 0 && strings.Count(l.text, " ") < 3 && !slices.Contains(literals, l) {
			literals = append(literals, l)
		}
		return l.kind == 0
	})
	return literals
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// A pool holds the constants that are worth trying in place of others.
type pool map[literalKind][]string

// other returns a value of the same type that is close to l, at an edge, or from the pool.
func (l literal) other(random *rand.Rand, constants pool, d dialect) string {
	borrowed := l.text
	if len(constants[l.kind]) > 0 {
		borrowed = pick(random, constants[l.kind]...)
	}
	_, isJava := d.(java)
	switch l.kind {
	case integer:
		parts := integerParts().FindStringSubmatch(l.text)
		v, _ := strconv.ParseInt(parts[1], 10, 32)
		w, _ := strconv.ParseInt(integerParts().FindStringSubmatch(borrowed)[1], 10, 32)
		if isJava && random.IntN(12) == 0 {
			return pick(random, "Integer.MAX_VALUE", "Integer.MIN_VALUE", "65536")
		}
		// Large values are rare: as sizes or exponents, they use up the time of all other probes.
		if w > 10_000 || w < -10_000 {
			w = v
		}
		v = pick(random, v+1, v-1, v+1, v-1, 0, 1, -1, -v, v/2, v+2, v%1000*2, v%100*10, v%100*10+v%10, v+100, w, w+1, w-1)
		return strconv.Itoa(int(int32(v))) + parts[2]
	case decimal:
		parts := decimalParts().FindStringSubmatch(l.text)
		v, _ := strconv.ParseFloat(parts[1], 64)
		w, _ := strconv.ParseFloat(decimalParts().FindStringSubmatch(borrowed)[1], 64)
		if isJava && random.IntN(8) == 0 {
			return pick(random, "Float.NaN", "Float.POSITIVE_INFINITY", "Float.NEGATIVE_INFINITY")
		}
		number := strconv.FormatFloat(pick(random, v+1, v-1, v+0.5, 0, 1, -1, -v, v/2, v*2, v*10, v/10, v*1.001, 1e-9, w), 'g', 10, 64)
		if !strings.ContainsAny(number, ".e") {
			number += ".0"
		}
		return number + parts[2]
	case character:
		return pick(random, borrowed, "'a'", "'Z'", "'0'", "' '", "'-'", "'.'")
	case truth:
		return map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}[l.text]
	}
	if isJava && random.IntN(25) == 0 {
		return "(String) null"
	}
	quote := l.text[:1]
	if borrowed[:1] != quote {
		borrowed = l.text
	}
	if len(constants[character]) > 0 && random.IntN(2) == 0 {
		if c := pick(random, constants[character]...); !strings.ContainsAny(c[1:len(c)-1], "\"'`") {
			borrowed = c
		}
	}
	return quote + otherText(random, l.text[1:len(l.text)-1], borrowed[1:len(borrowed)-1]) + quote
}

func otherText(random *rand.Rand, own, borrowed string) string {
	units := textUnit().FindAllString(own, -1)
	fresh := pick(random, " ", "-", "+", ".", "0", "1", "9", "a", "Z", "_", ",")
	if len(units) == 0 {
		return pick(random, fresh, borrowed)
	}
	at := random.IntN(len(units))
	before, here, after := strings.Join(units[:at], ""), units[at], strings.Join(units[at+1:], "")
	changed := fresh
	if r := rune(here[0]); len(here) == 1 && unicode.IsLetter(r) {
		changed = string(r ^ ('a' - 'A'))
	} else if unicode.IsDigit(r) {
		changed = strconv.Itoa(random.IntN(10))
	}
	return pick(random, before+after, before+changed+after, before+changed+after, before+here+here+after, before+fresh+here+after, before+fresh+after,
		before, here+after, strings.Join(units[:len(units)-1], ""), own+fresh, fresh+own, own+own, "", borrowed, borrowed+own, own+borrowed, before+borrowed+after)
}
