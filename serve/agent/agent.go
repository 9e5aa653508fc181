// Package agent offers qtr to coding agents as tools of the Model Context Protocol.
package agent

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qtr/serve/api"
)

const instructions = `qtr estimates whether a patch is a correct fix for a bug report.
A result's basis lists its evidence. From text alone, "keep" means "worth a review": it does not replace running the tests.
A flag is a fact that drops a patch whatever its score, so mend what it names.`

// NewServer returns a server with the tools score, rank and locate.
func NewServer(service *api.Service, version string, log *slog.Logger) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "qtr", Version: version}, &mcp.ServerOptions{Instructions: instructions})
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	hints, more := readOnly, ""
	if len(service.Locator.Repositories) > 0 {
		more = " Paste no diff of work that is in a repository: give its branch, or its worktree's path, as ref; " + service.Locator.Hint() + "."
	}
	if service.RunsCode {
		hints = &mcp.ToolAnnotations{DestructiveHint: new(true)}
		more += " This tool runs code: the operator's test command, on a copy of the repository with each patch applied. It may take minutes."
	}
	addTool(server, log, &mcp.Tool{Name: "score", Annotations: hints,
		Description: "Judge one patch against a bug report. Returns a verdict of keep or drop, its flags, the probability that the patch is correct, and reasons." + more,
	}, score(service))
	addTool(server, log, &mcp.Tool{Name: "rank", Annotations: hints,
		Description: "Order several candidate patches for one bug, best first. Equivalent patches share a rank; one that cannot be read gets an error row." + more,
	}, rank(service))
	addTool(server, log, &mcp.Tool{Name: "locate", Annotations: readOnly,
		Description: "Find the commits that fix a security advisory or a bug report, best first; " + service.Locator.Hint() + ".",
	}, service.Locate)
	return server
}

func addTool[In, Out any](server *mcp.Server, log *slog.Logger, tool *mcp.Tool, work func(context.Context, *In) (Out, error)) {
	in := newInput[In]()
	tool.InputSchema = in.plain(in.schema)
	answer := func(ctx context.Context, arguments json.RawMessage) (_ json.RawMessage, err error) {
		defer func() {
			if value := recover(); value != nil {
				err = api.LogPanic(log, value)
			}
		}()
		request, err := in.decode(arguments)
		if err != nil {
			return nil, err
		}
		out, err := work(ctx, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
	server.AddTool(tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result := new(mcp.CallToolResult)
		if data, err := answer(ctx, call.Params.Arguments); err != nil {
			result.SetError(err)
		} else {
			result.StructuredContent, result.Content = data, []mcp.Content{&mcp.TextContent{Text: string(data)}}
		}
		return result, nil
	})
}
