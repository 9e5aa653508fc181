package report

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// jiraText is the plain text of a Jira field: wiki markup, an Atlassian Document Format tree, or null.
type jiraText string

func (t *jiraText) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		var markup string
		err := json.Unmarshal(data, &markup)
		*t = jiraText(wikiText(tidy(markup)))
		return err
	}
	var document adfNode
	err := json.Unmarshal(data, &document)
	var plain strings.Builder
	document.write(&plain)
	*t = jiraText(plain.String())
	return err
}

type adfNode struct {
	Type    string
	Text    string
	Attrs   struct{ Text, URL, Title string }
	Content []adfNode
}

func (n *adfNode) write(plain *strings.Builder) {
	switch n.Type {
	case "text":
		plain.WriteString(n.Text)
	case "mention", "emoji", "status", "inlineCard":
		plain.WriteString(cmp.Or(n.Attrs.Text, n.Attrs.URL))
	case "blockCard", "embedCard", "expand", "nestedExpand":
		plain.WriteString(cmp.Or(n.Attrs.Title, n.Attrs.URL) + "\n")
	}
	for i := range n.Content {
		n.Content[i].write(plain)
	}
	switch n.Type {
	case "hardBreak", "paragraph", "heading", "codeBlock", "taskItem", "decisionItem":
		plain.WriteByte('\n')
	}
}

type wikiRule struct {
	markup *regexp.Regexp
	plain  string
}

// Reporters paste code outside code blocks too, so the rules leave alone whatever
// could be code: a*b*c, _name_, x[i|j], new int[][]{{1}}.
var wikiRules = sync.OnceValue(func() []wikiRule {
	return []wikiRule{
		{regexp.MustCompile(`\{(?:quote|color|panel|anchor)(?::[^{}\n]*)?\}`), ""},
		{regexp.MustCompile(`(?m)^[ \t]*(?:h[1-6]|bq)\. +`), ""},
		{regexp.MustCompile(`(^|[\s("'*/])\{\{(?:\{\})?(\S[^\n]*?)(?:\{\})?\}\}`), "$1$2"},
		{regexp.MustCompile(`\[([^\[\]|\n]+)\|(?:https?|mailto):[^\[\]\n]+\]`), "$1"},
		{regexp.MustCompile(`\[(https?://[^\[\]|\s]+)\]`), "$1"},
		{regexp.MustCompile(`(?i)![^!\s][^!\n]*\.(?:png|jpe?g|gif)(?:\|[^!\n]*)?!`), ""},
		{regexp.MustCompile(`(?m)(^|\s)\*(\pL(?:[^*\n]*[^*\s])?)\*([\s.,:;]|$)`), "$1$2$3"},
		{regexp.MustCompile(`\\([{}\[\]])`), "$1"},
	}
})

var wikiCodeOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{(code|noformat)(?::[^{}\n]*)?\}`)
})

// wikiText removes Jira's wiki markup. The inside of a code block stays as it is.
func wikiText(markup string) string {
	var plain strings.Builder
	for markup != "" {
		prose, code, rest := markup, "", ""
		if at := wikiCodeOpening().FindStringSubmatchIndex(markup); at != nil {
			prose = markup[:at[0]]
			code, rest, _ = strings.Cut(markup[at[1]:], "{"+markup[at[2]:at[3]]+"}")
			code = "\n" + strings.Trim(code, "\n") + "\n"
			prose, rest = strings.TrimSuffix(prose, "\n"), strings.TrimPrefix(rest, "\n")
		}
		for _, rule := range wikiRules() {
			prose = rule.markup.ReplaceAllString(prose, rule.plain)
		}
		plain.WriteString(prose + code)
		markup = rest
	}
	return plain.String()
}
