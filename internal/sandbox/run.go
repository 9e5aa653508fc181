package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// MaxOutput is the number of bytes that a command may print.
	MaxOutput = 64 << 20
	// maxProcesses stops a command that forks without end.
	maxProcesses = 1024
	// maxFileBlocks is the size of the largest file that a command may write, in the shell's blocks of 512 bytes.
	maxFileBlocks = 8 << 20
	watchInterval = 200 * time.Millisecond
)

// A Command is one run of a project's shell command.
type Command struct {
	// Script, if set, is run instead, and reads the arguments itself. Otherwise they are appended.
	Script    string
	Arguments []string
	// Env is set over the project's variables.
	Env map[string]string
	// Timeout is asked again as the command runs, so it may rest on how long another one takes.
	Timeout func() time.Duration
}

// A Limit is one that ends a command.
type Limit string

// The limits.
const (
	Time      Limit = "time"
	Memory    Limit = "memory"
	Output    Limit = "output"
	Processes Limit = "processes"
)

// A Result is how a command ended.
type Result struct {
	// Status is the exit status, or -1 after a signal.
	Status int
	// Output has standard output and standard error together.
	Output []byte
	// Exceeded is the limit that ended the command, if any did.
	Exceeded Limit
	Took     time.Duration
}

// Run runs the project's command in the cell. When it returns, no process of the command is left.
func (c *Cell) Run(ctx context.Context, command Command) (*Result, error) {
	defer removeAll(c.passing())
	process, err := c.process(command)
	if err != nil {
		return nil, err
	}
	// The command's processes end when this pipe closes, which it also does if qtr is killed.
	lifeline, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	output, printed, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	defer output.Close()
	process.Stdin, process.Stdout, process.Stderr = lifeline, printed, printed
	started := time.Now()
	if err := errors.Join(process.Start(), lifeline.Close(), printed.Close()); err != nil {
		return nil, err
	}

	result := &Result{}
	ended, read, flooded := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go func() { _ = process.Wait(); close(ended) }() // ProcessState tells all.
	go func() {
		defer close(read)
		if result.Output, _ = io.ReadAll(io.LimitReader(output, MaxOutput)); len(result.Output) == MaxOutput {
			close(flooded)
		}
	}()
	result.Exceeded = c.watch(ctx, process.Process.Pid, command.Timeout, ended, flooded)
	result.Took = time.Since(started)
	_ = held.Close()
	if c.project.sandbox.Confined() {
		_ = process.Process.Kill() // It may have ended already.
	}
	// Each of the command's processes holds the output open until it is gone.
	_ = output.SetReadDeadline(time.Now().Add(5 * time.Second))
	<-read
	_, _ = io.Copy(io.Discard, output)
	_ = process.Process.Kill()
	<-ended
	result.Status = process.ProcessState.ExitCode()
	if result.Status == 1 && strings.HasPrefix(string(result.Output[:min(7, len(result.Output))]), "bwrap: ") {
		return nil, fmt.Errorf("the sandbox did not start: %s", strings.TrimSpace(string(result.Output)))
	}
	return result, ctx.Err()
}

// watch waits until the command ends, exceeds a limit or is no longer wanted.
func (c *Cell) watch(ctx context.Context, pid int, timeout func() time.Duration, ended, flooded <-chan struct{}) Limit {
	started, ticks, watched := time.Now(), time.Tick(watchInterval), &family{root: strconv.Itoa(pid)}
	for {
		select {
		case <-ended:
			return ""
		case <-ctx.Done():
			return ""
		case <-flooded:
			return Output
		case <-ticks:
			switch processes, memory := watched.usage(); {
			case time.Since(started) > timeout():
				return Time
			case memory > c.project.sandbox.options.Memory:
				return Memory
			case processes > maxProcesses:
				return Processes
			}
		}
	}
}

// prelude starts every command. Linux shares the cores among sessions first, and the command has its own,
// so that is given the user's niceness. In a sandbox the shell stays as its first process, whose end ends all others.
const prelude = `{ ulimit -c 0; ulimit -f %d; nice >/proc/self/autogroup; } 2>/dev/null
/bin/sh -c "$@" </dev/null
exit`

// guard runs beside an unconfined command. When its input ends, it kills the processes that carry the
// command's mark in their environment, which finds daemons too, and then the process group.
const guard = `exec 3<&0
( read -r _ <&3
  for _ in 1 2 3; do
    left=$(grep -lsF "QTR_RUN=$mark" /proc/[0-9]*/environ | cut -d/ -f3)
    [ -n "$left" ] && kill -s KILL $left || break
  done
  kill -s KILL 0
) 2>/dev/null &
export QTR_RUN=$mark
exec 3<&-
`

func (c *Cell) process(command Command) (*exec.Cmd, error) {
	p := c.project
	script := cmp.Or(command.Script, p.script)
	if len(command.Arguments) > 0 && command.Script == "" {
		script = strings.TrimSpace(script) + ` "$@"`
	}
	start := fmt.Sprintf(prelude, maxFileBlocks)
	variables := p.environment()
	maps.Copy(variables, command.Env)
	variables["HOME"] = c.Path("home")
	var arguments []string
	var err error
	if p.sandbox.Confined() {
		arguments, err = c.arguments()
	} else {
		start = "mark=" + rand.Text() + "\n" + guard + start
		script, err = c.redirect(script, variables), makeFolders(c.passing())
	}
	arguments = slices.Concat(arguments, []string{"/bin/sh", "-c", start, "sh", script, "sh"}, command.Arguments)
	process := exec.Command(arguments[0], arguments[1:]...)
	process.Dir = c.tree()
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	for name, value := range variables {
		process.Env = append(process.Env, name+"="+value)
	}
	return process, err
}

// redirect points an unconfined command away from the user's folders. The copy cannot be at the project's path,
// so Python must find it before an editable install does.
func (c *Cell) redirect(script string, variables map[string]string) string {
	inProject := regexp.MustCompile(`(^|[\s'"=:])` + regexp.QuoteMeta(c.project.dir) + `($|[\s'"/:;&|)])`)
	toCopy := func(text string) string {
		return inProject.ReplaceAllString(text, "${1}"+strings.ReplaceAll(c.tree(), "$", "$$")+"${2}")
	}
	for name, value := range variables {
		variables[name] = toCopy(value)
	}
	variables["PYTHONPATH"] = strings.TrimPrefix(variables["PYTHONPATH"]+":"+filepath.Join(c.tree(), "src")+":"+c.tree(), ":")
	variables["PYTHONPYCACHEPREFIX"] = filepath.Join(c.home(), ".cache", "python")
	variables["GRADLE_USER_HOME"] = filepath.Join(c.home(), ".gradle")
	variables["TMPDIR"] = c.passing()
	return toCopy(script)
}
