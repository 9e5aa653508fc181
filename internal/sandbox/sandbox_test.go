package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A fixture is a user with a home folder and a project, both the test's own.
type fixture struct {
	*testing.T
	home, project string
	options       Options
	noOverlay     bool
}

func newFixture(t *testing.T, unconfined bool) *fixture {
	f := &fixture{T: t, home: t.TempDir()}
	f.project = filepath.Join(f.home, "my project")
	f.options = Options{Environ: []string{"HOME=" + f.home, "PATH=" + os.Getenv("PATH"), "API_TOKEN=hunter2"}, Unconfined: unconfined}
	f.write("my project/file.txt", "original")
	return f
}

func inBothModes(t *testing.T, test func(*fixture)) {
	t.Run("confined", func(t *testing.T) { test(newFixture(t, false)) })
	t.Run("unconfined", func(t *testing.T) { test(newFixture(t, true)) })
}

func (f *fixture) write(name, text string) string {
	path := filepath.Join(f.home, name)
	mode := os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	if err := errors.Join(makeFolders(filepath.Dir(path)), os.WriteFile(path, []byte(text), mode)); err != nil {
		f.Fatal(err)
	}
	return path
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.home, name))
	return string(data)
}

func (f *fixture) open(script string) (*Cell, *Image) {
	s, err := New(f.Context(), f.options)
	if errors.As(err, new(*UnavailableError)) && os.Getenv("CI") == "" {
		f.Skip(err)
	} else if err != nil {
		f.Fatal(err)
	}
	if f.noOverlay {
		s.hasOverlay = func() bool { return false }
	}
	project, first, err := s.Open(f.project, script, func(tree string) error { return copyAll(tree, f.project) })
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(project.Close)
	image, err := first.Freeze()
	cell := project.NewCell()
	if err := errors.Join(err, cell.Reset(image)); err != nil {
		f.Fatal(err)
	}
	return cell, image
}

func (f *fixture) runIn(cell *Cell, timeout time.Duration) *Result {
	result, err := cell.Run(f.Context(), Command{Timeout: func() time.Duration { return timeout }})
	if err != nil {
		f.Fatal(err)
	}
	return result
}

func (f *fixture) run(script string) string {
	cell, _ := f.open(script)
	return strings.TrimSpace(string(f.runIn(cell, time.Minute).Output))
}

func TestCopyAppearsAtTheProjectsPath(t *testing.T) {
	f := newFixture(t, false)
	cell, _ := f.open(`pwd; cat "$PWD/file.txt"; exit 3`)
	if err := cell.Write(Tree+"file.txt", []byte("patched")); err != nil || cell.WasRead(Tree+"file.txt") {
		t.Fatalf("a file just written: error %v, or it counts as read", err)
	}
	if got := f.runIn(cell, time.Minute); string(got.Output) != f.project+"\npatched" || got.Status != 3 {
		t.Errorf("got status %d and %q", got.Status, got.Output)
	}
}

func TestUnconfinedCommandThatNamesTheProjectGetsTheCopy(t *testing.T) {
	f := newFixture(t, true)
	if got := f.run(fmt.Sprintf("cd '%s' && echo changed > '%[1]s/file.txt' && cat file.txt", f.project)); got != "changed" || f.read("my project/file.txt") != "original" {
		t.Errorf("printed %q, and left %q", got, f.read("my project/file.txt"))
	}
}

func TestSecretsStayOutside(t *testing.T) {
	f := newFixture(t, false)
	f.write("tool/pyvenv.cfg", "")
	f.write("tool/bin/hello", "#!/bin/sh\necho hello")
	f.options.Environ[1] += ":" + filepath.Join(f.home, "tool/bin") + ":" + filepath.Join(f.home, ".cargo/bin") + ":" + f.home
	f.write(".cargo/bin/cargo", "")
	script := "env; cat /proc/[0-9]*/environ"
	for _, name := range []string{".ssh/id_rsa", "notes.txt", ".cargo/credentials.toml", ".m2/settings.xml", "tool/pip.conf", "tool/conf/settings.xml", "tool/etc/npmrc"} {
		script += "; cat " + f.write(name, "hunter2")
	}
	if got := f.run("hello; " + script); strings.Contains(got, "hunter2") || !strings.HasPrefix(got, "hello\n") {
		t.Errorf("want the toolchain without the secret, got:\n%s", got)
	}
}

func TestUserAddsVariablesAndMounts(t *testing.T) {
	inBothModes(t, func(f *fixture) {
		data := f.write("data/table.csv", "rows")
		f.options.Pass, f.options.Mounts = []string{"API_TOKEN", "MODE=a b"}, []string{filepath.Dir(data)}
		if got := f.run(`echo "$API_TOKEN,$MODE"; cat ` + data); got != "hunter2,a b\nrows" {
			f.Errorf("got %q", got)
		}
	})
}

func TestOnlyItsOwnLoopbackIsReachable(t *testing.T) {
	if _, err := exec.LookPath("perl"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs perl")
	}
	f := newFixture(t, false)
	shared := filepath.Dir(f.write("s/x", ""))
	f.options.Mounts = []string{shared}
	listen := func(network, address string) string {
		listener, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().String()
	}
	script := fmt.Sprintf(`perl -MIO::Socket -e 'print map { $_ ? 1 : 0 } scalar IO::Socket::INET->new("%s"), scalar IO::Socket::UNIX->new("%s");
		$own = IO::Socket::INET->new(Listen => 1, LocalAddr => "localhost"); print IO::Socket::INET->new("localhost:" . $own->sockport) ? 1 : 0'`,
		listen("tcp", "127.0.0.1:0"), listen("unix", filepath.Join(shared, "s")))
	if got := f.run(script); got != "001" {
		t.Errorf("reached the test's port, the test's socket, its own port: got %s, want 001", got)
	}
	if f.options.Unconfined = true; f.run(script) != "111" {
		t.Error("the script reaches nothing even without a sandbox, so it tests nothing")
	}
}

func TestMountsAreReadOnly(t *testing.T) {
	f := newFixture(t, false)
	data := f.write("data/table.csv", "rows")
	f.options.Mounts = []string{filepath.Dir(data)}
	f.run(fmt.Sprintf("mount -o remount,rw %s; echo x > %s; echo x > %s/new", filepath.Dir(data), data, f.home))
	if f.read("data/table.csv") != "rows" || f.read("new") != "" {
		t.Error("a write outlasted the run")
	}
}

func TestNothingOutlastsAReset(t *testing.T) {
	test := func(f *fixture) {
		f.write("my project/pom.xml", "")
		f.write(".m2/repository/a/a.jar", "jar")
		cell, image := f.open(`cat file.txt ~/.m2/repository/a/a.jar; ls . ~ ${TMPDIR:-/tmp}/left 2>/dev/null | grep left
			cp -p file.txt old; printf tampered > file.txt; touch -r old file.txt; mkdir -p left/a; chmod 0 left/a left
			touch ~/left ${TMPDIR:-/tmp}/left ~/.m2/repository/a/new.jar && echo ' written'
			(echo x >> ~/.m2/repository/a/a.jar) 2>/dev/null`)
		for i := range 2 {
			want := "originaljar written\n"
			if i == 1 && f.options.Unconfined {
				want = "originaljarx\n written\n" // Unconfined cells share their copy of a cache.
			}
			if got := string(f.runIn(cell, time.Minute).Output); got != want {
				f.Errorf("run %d printed %q, want %q", i, got, want)
			}
			if err := cell.Reset(image); err != nil {
				f.Fatal(err)
			}
		}
		if f.read("my project/file.txt") != "original" || f.read(".m2/repository/a/a.jar") != "jar" || exists(filepath.Join(f.home, ".m2/repository/a/new.jar")) {
			f.Error("the user's files changed")
		}
	}
	inBothModes(t, test)
	t.Run("without overlays", func(t *testing.T) {
		f := newFixture(t, false)
		f.noOverlay = true
		test(f)
	})
}

func TestWriteRefusesToLeaveTheCopy(t *testing.T) {
	f := newFixture(t, true)
	outside := f.write("outside/file", "safe")
	if err := errors.Join(os.Symlink(filepath.Dir(outside), filepath.Join(f.project, "folder")), os.Symlink(outside, filepath.Join(f.project, "link"))); err != nil {
		t.Fatal(err)
	}
	cell, _ := f.open("true")
	for _, name := range []string{"../home/x", "a/../../x", "folder/file", ".git/hooks/pre-commit", "a/.GIT/config", "/etc/x", "file.txt/x"} {
		if err := cell.Write(Tree+name, []byte("x")); !errors.Is(err, ErrUnsafePath) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := cell.Read(Tree + "link"); err == nil {
		t.Error("Read followed a link out of the cell")
	}
	if err := cell.Write(Tree+"link", []byte("x")); err != nil || f.read("outside/file") != "safe" {
		t.Errorf("a link must be replaced, not followed: %v", err)
	}
}

func TestLimits(t *testing.T) {
	for limit, script := range map[Limit]string{
		Time:   "sleep 60",
		Output: "head -c 70000000 /dev/zero; sleep 60",
		Memory: `x=$(head -c 30000000 /dev/zero | tr '\0' x); sleep 60; echo "$x"`,
	} {
		t.Run(string(limit), func(t *testing.T) {
			f := newFixture(t, false)
			f.options.Memory = 20 << 20
			timeout := 50 * time.Second
			if limit == Time {
				timeout = 100 * time.Millisecond
			}
			cell, _ := f.open(script)
			if got := f.runIn(cell, timeout); got.Exceeded != limit {
				t.Errorf("exceeded %q with status %d", got.Exceeded, got.Status)
			}
		})
	}
}

// sleepers counts the processes that sleep for this long.
func sleepers(seconds string) (n int) {
	for _, path := range glob("/proc", "[0-9]*/cmdline") {
		if line, _ := os.ReadFile(path); string(line) == "sleep\x00"+seconds+"\x00" {
			n++
		}
	}
	return n
}

func await(t testing.TB, seconds string, want int) {
	for start := time.Now(); sleepers(seconds) != want; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Errorf("%d processes sleep, want %d", sleepers(seconds), want)
			return
		}
	}
}

func daemons() (script, seconds string) {
	seconds = fmt.Sprintf("100.%d", time.Now().UnixNano())
	return fmt.Sprintf("(setsid sleep %[1]s >/dev/null 2>&1 &); env -i sleep %[1]s & sleep %[1]s", seconds), seconds
}

func TestNoProcessIsLeft(t *testing.T) {
	inBothModes(t, func(f *fixture) {
		script, seconds := daemons()
		cell, _ := f.open(script)
		ctx, cancel := context.WithCancel(f.Context())
		go func() { await(f, seconds, 3); cancel() }()
		if _, err := cell.Run(ctx, Command{Timeout: func() time.Duration { return time.Minute }}); !errors.Is(err, context.Canceled) {
			f.Errorf("got %v", err)
		}
		await(f, seconds, 0)

		f.run(script + " & sleep 0.2")
		await(f, seconds, 0)
	})
}

func TestNoProcessOutlivesAKilledParent(t *testing.T) {
	if script := os.Getenv("QTR_TEST_SCRIPT"); script != "" {
		newFixture(t, os.Getenv("QTR_TEST_UNCONFINED") == "true").run(script)
		return
	}
	inBothModes(t, func(f *fixture) {
		f.open("true")
		script, seconds := daemons()
		parent := exec.Command(os.Args[0], "-test.run=^TestNoProcessOutlivesAKilledParent$")
		parent.Env = append(os.Environ(), "TMPDIR="+f.TempDir(), "QTR_TEST_SCRIPT="+script, fmt.Sprint("QTR_TEST_UNCONFINED=", f.options.Unconfined))
		if err := parent.Start(); err != nil {
			f.Fatal(err)
		}
		await(f, seconds, 3)
		_ = parent.Process.Kill()
		_ = parent.Wait()
		await(f, seconds, 0)
	})
}

func TestWithoutBubblewrap(t *testing.T) {
	f := newFixture(t, false)
	for program, want := range map[string]string{"other": "apt install bubblewrap", "bwrap": "no namespaces"} {
		path := f.write(program+"/"+program, "#!/bin/sh\necho no namespaces; exit 1")
		_, err := New(t.Context(), Options{Environ: []string{"PATH=" + filepath.Dir(path)}})
		if !errors.As(err, new(*UnavailableError)) || !strings.Contains(err.Error(), want) && !strings.Contains(err.Error(), "needs Linux") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCopiesOfAKilledProgramAreRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	open := func() (string, *os.File) {
		dir, held, err := newScratch()
		if err == nil {
			err = os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour))
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = held.Close() })
		return dir, held
	}
	inUse, _ := open()
	left, held := open()
	_ = held.Close()
	if open(); !exists(inUse) || exists(left) {
		t.Errorf("the folder in use exists: %v; the one left behind: %v", exists(inUse), exists(left))
	}
}
