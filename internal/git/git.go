// Package git reads repositories through the git command. It never runs a
// repository's hooks, filters or diff programs, never writes into one and, except
// in [Clone] and [Export], never uses the network.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"qtr/internal/filename"
	"qtr/internal/text"
)

// maxOutput bounds what is read into memory at once, such as one file or one diff.
const maxOutput = 256 << 20

// A Repo is a repository, bare or not. It is safe for concurrent use.
type Repo struct {
	// GitDir is the absolute path of the repository's own folder.
	GitDir string
	// Shallow says that the clone lacks the older history.
	Shallow bool
	// Bare says that it has no working tree.
	Bare bool
	// Root is the absolute path, without links, of the working tree that was opened, if one was.
	Root string

	// setting, if not nil, points git at another working tree and index.
	setting *setting
}

// A setting is the working tree that git runs in, and more environment for it.
type setting struct {
	workTree string
	env      []string
}

// in returns the repository with another working tree. The variables add to any that it has.
func (r *Repo) in(workTree string, env ...string) *Repo {
	if r.setting != nil {
		env = slices.Concat(r.setting.env, env)
	}
	moved := *r
	moved.setting = &setting{workTree, append(env, "GIT_WORK_TREE="+workTree)}
	return &moved
}

// An Error is git's own complaint.
type Error struct {
	Command, Message string
	// cause is ErrPartial or nil.
	cause error
}

func (e *Error) Unwrap() error { return e.cause }

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Message) }

// ErrPartial reports a file or folder that a blobless or treeless clone has not fetched.
var ErrPartial = errors.New("the clone is partial and lacks some of the files; fetch them with 'git fetch --refetch --no-filter'")

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	args := []string{"-C", dir, "rev-parse", "--is-shallow-repository", "--is-bare-repository", "--is-inside-work-tree", "--absolute-git-dir", "--show-cdup"}
	if filename.Exists(dir, "HEAD") && filename.Exists(dir, "objects") && filename.Exists(dir, "refs") {
		// safe.bareRepository=explicit guards against straying into a bare repository, and this one was named.
		args = append([]string{"-c", "safe.bareRepository=all"}, args...)
	}
	var out bytes.Buffer
	process := command(ctx, args...)
	process.Stdout = &out
	err := run(ctx, "rev-parse", process)
	if refusal, ok := errors.AsType[*Error](err); ok {
		if _, owned, dubious := strings.Cut(refusal.Message, "dubious ownership in repository at "); dubious {
			return nil, fmt.Errorf("git distrusts %s, which another user owns; if you trust it, run: git config --global --add safe.directory %s", dir, owned)
		}
		return nil, fmt.Errorf("%s: %s; give the folder of a git clone", dir, refusal.Message)
	} else if err != nil {
		return nil, err
	}
	lines := strings.Split(out.String(), "\n")
	if len(lines) < 5 {
		return nil, fmt.Errorf("git rev-parse wrote the unknown answer %.60q", &out)
	}
	repo := &Repo{Shallow: lines[0] == "true", Bare: lines[1] == "true", GitDir: filepath.Clean(lines[3])}
	if lines[2] == "true" {
		repo.Root = filepath.Join(filename.Real(dir), lines[4])
	}
	return repo, nil
}

// Version returns what git says of its version.
func Version(ctx context.Context) (string, error) {
	out, err := command(ctx, "version").Output()
	return strings.TrimSpace(string(out)), err
}

// Stream runs a plumbing command, which one "-c" setting may precede, and hands its output to read,
// which may stop early by returning an error. Revisions that users chose must go through [Repo.Resolve] first.
func (r *Repo) Stream(ctx context.Context, stdin io.Reader, read func(io.Reader) error, args ...string) error {
	name := args[0]
	if name == "-c" {
		name = args[2]
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	process := command(running, append([]string{"--git-dir=" + r.GitDir}, args...)...)
	process.Dir = r.GitDir
	if r.setting != nil {
		process.Dir, process.Env = r.setting.workTree, append(process.Env, r.setting.env...)
	}
	process.Stdin = stdin
	// No protocol is allowed, so even an old git cannot fetch what a partial clone lacks.
	process.Env = append(process.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	// glibc would hand each unpacked file's memory back to the kernel, and fault it in again for the next.
	process.Env = append(process.Env, "MALLOC_MMAP_THRESHOLD_=33554432", "MALLOC_TRIM_THRESHOLD_=67108864")
	out, in, err := os.Pipe()
	if err != nil {
		return err
	}
	process.Stdout = in
	ended := make(chan error, 1)
	go func() { ended <- errors.Join(run(ctx, name, process), in.Close()) }()
	if err = read(out); err != nil {
		stop()
	} else {
		_, err = io.Copy(io.Discard, out)
	}
	_ = out.Close() // Nothing is lost by closing a pipe that was only read.
	failure := <-ended
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && (failure == nil || !errors.Is(err, io.ErrUnexpectedEOF)):
		return err
	case name != "config" && r.lacksObject(ctx, failure):
		return &Error{name, ErrPartial.Error(), ErrPartial}
	}
	return failure // It also explains output that ended too soon.
}

// lacksObject reports whether git failed for want of something that a partial clone left on the server.
// Each version of git has other words for that.
func (r *Repo) lacksObject(ctx context.Context, failure error) bool {
	refusal, ok := errors.AsType[*Error](failure)
	says := func(words string) bool { return strings.Contains(refusal.Message, words) }
	if !ok || !slices.ContainsFunc([]string{"promisor", "not allowed", "unable to read", "Could not read", "bad file", "bad tree", "not a tree"}, says) {
		return false
	}
	_, err := r.Output(ctx, nil, "config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
	return err == nil
}

// Output is Stream for output that fits in memory.
func (r *Repo) Output(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	var data []byte
	err := r.Stream(ctx, stdin, func(out io.Reader) (err error) {
		data, err = text.ReadAll(out, maxOutput)
		return err
	}, args...)
	return data, err
}

// command prepares git with the settings that keep a repository's own configuration from running anything.
func command(ctx context.Context, args ...string) *exec.Cmd {
	process := exec.CommandContext(ctx, "git", append([]string{
		"--no-pager", "--no-replace-objects", "--no-optional-locks",
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.fsmonitor=false",
		"-c", "core.quotePath=false",
		"-c", "log.showSignature=false",
		"-c", "diff.suppressBlankEmpty=false",
		"-c", "i18n.logOutputEncoding=UTF-8",
	}, args...)...)
	process.Env = append(slices.DeleteFunc(os.Environ(), redirectsGit), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_FLUSH=0")
	process.WaitDelay = time.Second
	return process
}

// redirectsGit picks out the variables, as set inside a hook, that would point git at another repository or change its diffs.
func redirectsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
		"GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS",
	}, name)
}

func run(ctx context.Context, name string, process *exec.Cmd) error {
	var complaints bytes.Buffer
	process.Stderr = &complaints
	err := process.Run()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not on the PATH; install it")
	case errors.As(err, new(*exec.ExitError)):
		message := err.Error()
		for line := range strings.Lines(complaints.String()) {
			if cause, ok := strings.CutPrefix(line, "fatal: "); ok {
				message = cause
				break
			}
			message = line
		}
		return &Error{Command: name, Message: strings.TrimSpace(message)}
	}
	return err
}
