// Package api holds the requests that the service takes, and answers them.
// HTTP, MCP and jobs are three ways to the same methods.
package api

import (
	"qtr/model/chat"
	"qtr/qa"
)

// A Service answers requests. It reads only the files, asks only the hosts and
// runs only the commands that its fields name. It is safe for concurrent use.
type Service struct {
	Scorer qa.Scorer
	// RunsCode says that the scorer runs the project's tests with each patch, and so needs a repository.
	RunsCode bool
	Bugs     BugFinder
	// Locator also holds the repositories that patches are tried on.
	Locator Locator
	// LLM, if set, describes patches and reads commits.
	LLM *chat.Client
}
