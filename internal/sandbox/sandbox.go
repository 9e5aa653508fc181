// Package sandbox runs strangers' code on a copy of a project, with bubblewrap.
//
// A command sees the copy at the project's own path, an empty home folder, and the user's toolchains and
// package caches. It has no network, and can write only inside its [Cell].
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// DefaultMemory is the number of bytes that a command's processes may use together.
const DefaultMemory = 4 << 30

// Options say what commands may see and use.
type Options struct {
	// Environ is the user's environment. It tells where toolchains are; few of its variables are passed on.
	Environ []string
	// Pass adds variables, each as NAME, for the user's value, or as NAME=VALUE.
	Pass []string
	// Mounts are more files and folders that commands may read.
	Mounts []string
	// Memory is in bytes; 0 means DefaultMemory.
	Memory int64
	// Unconfined does without bubblewrap. Commands still get a copy, their own home folder and the limits,
	// but nothing stops them from reaching further.
	Unconfined bool
}

// A Sandbox is safe for concurrent use.
type Sandbox struct {
	options Options
	user    user
	// bubblewrap is the program's path, or empty if commands are unconfined.
	bubblewrap string
	isolation  []string
	hasOverlay func() bool
}

// An UnavailableError says why there can be no sandbox here, and how to get one.
type UnavailableError struct{ Cause, Remedy string }

func (e *UnavailableError) Error() string { return e.Cause + "; " + e.Remedy }

// New checks the options, and that bubblewrap works on this machine.
func New(ctx context.Context, options Options) (*Sandbox, error) {
	options.Memory = cmp.Or(options.Memory, DefaultMemory)
	s := &Sandbox{options: options, user: newUser(options.Environ), hasOverlay: func() bool { return false }}
	s.options.Mounts = nil
	for _, mount := range options.Mounts {
		absolute, err := filepath.Abs(mount)
		if err == nil {
			_, err = os.Stat(absolute)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot mount %s: there is no such file or folder", mount)
		}
		s.options.Mounts = append(s.options.Mounts, absolute)
	}
	for _, variable := range options.Pass {
		if name, _, _ := strings.Cut(variable, "="); name == "" || strings.ContainsAny(name, " \t") {
			return nil, fmt.Errorf("%q is not a variable; give NAME or NAME=VALUE", variable)
		}
	}
	if !options.Unconfined {
		if err := s.findBubblewrap(ctx); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	return s, nil
}

// Confined reports whether commands are kept apart from the machine, and so from each other.
func (s *Sandbox) Confined() bool { return s.bubblewrap != "" }

// Program returns the path of bubblewrap, or "" if commands are unconfined.
func (s *Sandbox) Program() string { return s.bubblewrap }

func (s *Sandbox) findBubblewrap(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return &UnavailableError{"the sandbox needs Linux", "use a Linux container or virtual machine"}
	}
	if s.bubblewrap = s.user.lookPath("bwrap"); s.bubblewrap == "" {
		return &UnavailableError{"the sandbox needs bubblewrap, which is not on the PATH", "install it, as with 'apt install bubblewrap'"}
	}
	help, _ := exec.CommandContext(ctx, s.bubblewrap, "--help").CombinedOutput() // A broken program shows below.
	s.isolation = []string{"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--as-pid-1", "--new-session", "--hostname", "sandbox"}
	if strings.Contains(string(help), "--disable-userns") {
		s.isolation = append(s.isolation, "--disable-userns")
	}
	if output, err := s.try(ctx, "--proc", "/proc", "--dev", "/dev"); err != nil {
		return &UnavailableError{
			fmt.Sprintf("bubblewrap cannot make a sandbox here (%s)", cmp.Or(strings.TrimSpace(string(output)), err.Error())),
			"allow unprivileged user namespaces, which on Ubuntu 24.04 and later takes an AppArmor profile for bwrap",
		}
	}
	if strings.Contains(string(help), "--overlay-src") {
		s.hasOverlay = sync.OnceValue(func() bool { return s.tryOverlay(context.WithoutCancel(ctx)) })
	}
	return nil
}

// try runs an empty command with these mounts.
func (s *Sandbox) try(ctx context.Context, mounts ...string) ([]byte, error) {
	process := exec.CommandContext(ctx, s.bubblewrap, s.isolation...)
	process.Args = append(append(append(process.Args, "--ro-bind", "/", "/"), mounts...), "/bin/sh", "-c", ":")
	process.Env = []string{}
	return process.CombinedOutput()
}

// tryOverlay finds out whether the kernel and the temporary folder's file system allow an overlay.
func (s *Sandbox) tryOverlay(ctx context.Context) bool {
	dir, err := os.MkdirTemp("", "qtr-overlay-")
	if err != nil {
		return false
	}
	defer removeAll(dir)
	lower, upper, work := filepath.Join(dir, "lower"), filepath.Join(dir, "upper"), filepath.Join(dir, "work")
	if makeFolders(lower, upper, work) != nil {
		return false
	}
	_, err = s.try(ctx, "--overlay-src", lower, "--overlay", upper, work, lower)
	return err == nil
}

func makeFolders(paths ...string) error {
	for _, path := range paths {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return err
		}
	}
	return nil
}
