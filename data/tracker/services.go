package tracker

import (
	"encoding/json"
	"html"
	"strings"

	"qtr/data/report"
)

// A kind is a make of tracker.
type kind int

const (
	jiraKind kind = iota
	githubKind
	sourceForgeKind
	googleCodeKind
)

// A service reads one kind of tracker's answers. No decoder keeps a comment.
type service struct {
	decode func(body []byte) (*Issue, error)
	// login tells the user how to be let in.
	login string
}

var services = [...]service{
	jiraKind:        {decodeJira, "set JIRA_URL and JIRA_TOKEN (and JIRA_EMAIL for Jira Cloud)"},
	githubKind:      {decodeGitHub, "set GITHUB_TOKEN (and GITHUB_API_URL for GitHub Enterprise)"},
	sourceForgeKind: {decodeSourceForge, "pass the report as a file"},
	googleCodeKind:  {decodeGoogleCode, "pass the report as a file"},
}

func decodeJira(body []byte) (*Issue, error) {
	var answer report.Record
	err := json.Unmarshal(body, &answer)
	// A moved issue is answered in place, under its new key.
	return &Issue{Report: *report.New(answer.Fields.Summary, string(answer.Fields.Description)), Key: answer.Key}, err
}

func decodeGitHub(body []byte) (*Issue, error) {
	var answer report.Record
	err := json.Unmarshal(body, &answer)
	return &Issue{Report: *answer.Report()}, err
}

func decodeSourceForge(body []byte) (*Issue, error) {
	var answer struct {
		Ticket struct{ Summary, Description string }
	}
	err := json.Unmarshal(body, &answer)
	return &Issue{Report: *report.New(answer.Ticket.Summary, html.UnescapeString(answer.Ticket.Description))}, err
}

// decodeGoogleCode reads the archive's form, in which comment 0 is the report itself, as HTML.
func decodeGoogleCode(body []byte) (*Issue, error) {
	var answer struct {
		Summary  string
		Comments []struct {
			ID      int
			Content string
		}
	}
	err := json.Unmarshal(body, &answer)
	description := ""
	if len(answer.Comments) > 0 && answer.Comments[0].ID == 0 {
		description = html.UnescapeString(strings.NewReplacer("<b>", "", "</b>", "").Replace(answer.Comments[0].Content))
	}
	return &Issue{Report: *report.New(html.UnescapeString(answer.Summary), description)}, err
}
