// Package agent offers qtr to coding agents as tools of the Model Context Protocol.
package agent

import (
	"context"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qtr/serve/api"
)

const instructions = `qtr estimates whether a patch is a correct fix for a bug report, without running tests.
A score is a probability and can be wrong: use it to choose what to test or review first, never in place of tests.`

// NewServer returns a server with the tools score, rank and locate.
func NewServer(service *api.Service, version string, log *slog.Logger) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "qtr", Version: version}, &mcp.ServerOptions{Instructions: instructions})
	addTool(server, log, "score", service.Score,
		"Judge one patch against a bug report. Returns the probability that it is correct, a verdict of keep or drop, and the reasons.")
	addTool(server, log, "rank", service.Rank,
		"Order several candidate patches for one bug, best first. Equivalent patches share a rank; one that cannot be read gets an error row.")
	addTool(server, log, "locate", service.Locate,
		"Find the commits that fix a security advisory or a bug report, best first; "+service.Locator.Hint()+".")
	return server
}

func addTool[In, Out any](server *mcp.Server, log *slog.Logger, name string, work func(context.Context, *In) (*Out, error), description string) {
	tool := &mcp.Tool{
		Name: name, Description: description,
		InputSchema: schemaOf[In](), OutputSchema: schemaOf[Out](),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, request In) (_ *mcp.CallToolResult, answer *Out, err error) {
		defer func() {
			if value := recover(); value != nil {
				err = api.LogPanic(log, value)
			}
		}()
		answer, err = work(ctx, &request)
		return nil, answer, err
	})
}
