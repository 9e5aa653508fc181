package chat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"qtr/internal/text"
)

// An agent is a coding agent's program. Prompts hold strangers' text, so it runs without its tools.
type agent struct {
	// before and after stand around the user's own arguments.
	before, after []string
	environ       []string
}

var agents = map[string]agent{
	"claude": {
		after: []string{"--print", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"},
		// Otherwise "@path" in a prompt attaches that file.
		environ: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
	},
	"codex": {
		before: []string{"exec"},
		// The user's configuration is where MCP servers come from.
		after: []string{
			"--ignore-user-config", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only",
			"-c", "features.shell_tool=false", "-c", "features.unified_exec=false", "-c", "features.view_image=false",
			"-c", "features.apps=false", "-c", "features.plugins=false", "-c", "features.multi_agent=false",
			"-c", "tools.view_image=false", "-c", `web_search="disabled"`, "-",
		},
	},
}

// withheld are the starts of the variables that hold keys to trackers, and qtr's other secrets.
var withheld = []string{
	"GITHUB_", "GH_", "GITLAB_", "JIRA_", "NVD_", "ACTIONS_", "HF_TOKEN=", "PGPASSWORD=",
	"QTR_TOKEN=", "QTR_DATABASE=", ownKey + "=",
}

// A program reads a prompt on standard input and prints the answer.
type program struct {
	args, environ []string
	timeout       time.Duration
}

func newProgram(config Config) (_ backend, usualContext int, _ error) {
	args, err := shellquote.Split(config.Command)
	if err != nil {
		return nil, 0, fmt.Errorf("the LLM command cannot be read: %w", err)
	} else if len(args) == 0 {
		return nil, 0, errors.New("the LLM command is empty")
	}
	if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains([]string{"|", "||", "&&", ";", "<", ">"}, arg) }); i >= 0 {
		return nil, 0, fmt.Errorf("the LLM command runs without a shell, so %s has no meaning in it; put it in a script", args[i])
	}
	p := &program{timeout: config.Timeout}
	// The clone is never nil, which would stand for this process's own environment.
	p.environ = slices.DeleteFunc(append([]string{}, config.Environ...), func(entry string) bool {
		return slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(entry, start) })
	})
	path, err := exec.LookPath(args[0])
	if err != nil {
		return nil, 0, fmt.Errorf("the LLM command cannot be run: %w", err)
	}
	if known, ok := agents[filepath.Base(args[0])]; ok {
		own := args[1:]
		if len(own) > 0 && slices.Contains(known.before, own[0]) {
			own = own[1:]
		}
		if config.Model != "" {
			own = append(own, "--model", config.Model)
		}
		args = slices.Concat(args[:1], known.before, own, known.after)
		p.environ, usualContext = append(p.environ, known.environ...), hostedContext
	}
	args[0] = path
	// It runs in another folder, where "python3 ask.py" would not find its script.
	for i, arg := range args {
		if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() && strings.ContainsAny(arg, "./") {
			if args[i], err = filepath.Abs(arg); err != nil {
				return nil, 0, err
			}
		}
	}
	p.args = args
	return p, usualContext, nil
}

func (p *program) address() string { return shellquote.Join(p.args...) }

// defaultModel leaves out the arguments, which may hold a secret.
func (p *program) defaultModel(context.Context) (string, error) { return filepath.Base(p.args[0]), nil }

func (p *program) send(ctx context.Context, _ string, prompt Prompt) (reply, error) {
	dir, err := os.MkdirTemp("", "qtr-llm-")
	if err != nil {
		return reply{}, err
	}
	defer os.RemoveAll(dir)
	name := filepath.Base(p.args[0])
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, fmt.Errorf("%s did not answer within %s", name, p.timeout))
	defer cancel()
	overflow := func() { stop(fmt.Errorf("the output of %s is %w", name, &text.LimitError{Limit: maxAnswerBytes})) }
	stdout, stderr := &boundedBuffer{overflow: overflow}, &boundedBuffer{overflow: overflow}

	process := exec.CommandContext(ctx, p.args[0], p.args[1:]...)
	process.Dir, process.Env = dir, append(slices.Clone(p.environ), "PWD="+dir)
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(prompt.System+"\n\n"+prompt.User+"\n"), stdout, stderr
	// In a group of its own, it can be killed with all that it started.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	process.WaitDelay = 2 * time.Second
	err = process.Run()
	if errors.Is(err, exec.ErrWaitDelay) { // It has ended, and a child still holds its output open.
		_, err = process.Cancel(), nil
	}
	switch {
	case ctx.Err() != nil:
		return reply{}, context.Cause(ctx)
	case err != nil:
		said := stderr.data
		if len(bytes.TrimSpace(said)) == 0 {
			said = stdout.data
		}
		return reply{}, fmt.Errorf("%s failed (%w): %s", name, err, oneLine(string(said[max(0, len(said)-300):])))
	}
	return reply{text: string(stdout.data)}, nil
}

// A boundedBuffer calls overflow in place of growing past maxAnswerBytes.
type boundedBuffer struct {
	data     []byte
	overflow func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxAnswerBytes {
		b.overflow()
	} else {
		b.data = append(b.data, p...)
	}
	return len(p), nil
}
