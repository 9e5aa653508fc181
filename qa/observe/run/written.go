package run

import (
	"context"
	"slices"
	"strings"

	"qtr/model/chat"
	"qtr/qa/observe/run/suite"
)

const testWriter = `You write one regression test for a bug report. It must fail on the code as it is, and pass once the bug is fixed in any reasonable way. ` +
	`Assert only what the report asks for, through functions that exist already. The test is added to the file shown, beside the tests there: ` +
	`use that file's imports and style, and name the test "test_report" in Python, "testReport" in Java and "TestReport" in Go. ` +
	`Answer with JSON alone: {"test": "the whole function"}, or {"test": ""} if the report does not say what should happen. ` + chat.DataRule

// askForTest has the LLM write a test of the report, if no test fails because of the bug. The LLM sees no patch.
// The test counts only if it builds and fails on the base; otherwise, and if the LLM fails, there is none.
func (s *session) askForTest(ctx context.Context) (*sharedTest, error) {
	if s.LLM == nil || len(s.bugTests) > 0 || len(s.survivors()) == 0 {
		return nil, nil
	}
	hosts := s.hosts(false)
	if len(hosts) == 0 {
		return nil, nil
	}
	host, room := hosts[0], min(s.LLM.Room()/3, 3000)
	prompt := chat.Prompt{System: testWriter, User: chat.Quote("report", chat.Clip(s.bug.Title+"\n\n"+s.bug.Description, room), "file") +
		chat.Quote("file", host.Path+"\n\n"+chat.Clip(string(s.suite.Read(host.Path)), room), "report")}
	code, err := chat.Ask(ctx, s.LLM, prompt, func(answer string) (string, error) {
		var written struct{ Test string }
		err := chat.DecodeJSON(answer, "test", &written)
		return written.Test, err
	})
	if err != nil || strings.TrimSpace(code) == "" {
		return nil, ctx.Err()
	}
	content, function, ok := host.WithTest(code)
	if !ok {
		return nil, nil
	}
	request := suite.Request{Files: suite.Files{host.Path: content}}
	if s.canNarrow() {
		request.Only = []suite.Target{{File: host.Path, Test: function}}
	}
	p, err := s.run(ctx, request)
	if err != nil || s.buildFailure(p) != "" {
		return nil, err
	}
	names := slices.DeleteFunc((record{p}).failures(), func(test string) bool {
		return suite.Function(test) != function || missingName().MatchString(p.of(test).Message) && !strings.Contains(s.bug.Description, "has no attribute")
	})
	if len(names) == 0 {
		return nil, nil
	}
	return &sharedTest{files: request.Files, names: names}, nil
}
