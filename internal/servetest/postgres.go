package servetest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Postgres starts an empty PostgreSQL on loopback for the length of a test, and returns its URL.
func Postgres(t *testing.T) string {
	t.Helper()
	// Debian keeps the server's programs off the path.
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	initdb, err := filepath.EvalSymlinks(FindProgram(t, "PostgreSQL", append([]string{"initdb"}, debian...)...))
	must(t, err)
	dir, err := os.MkdirTemp("", "qtr-postgres") //nolint:usetesting // Another user cannot enter t.TempDir.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	owner := unprivileged(t, dir)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(initdb), program), args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	if output, err := command("initdb", "-D", "data", "-U", "qtr", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	port := freePort(t)
	server := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	must(t, server.Start())
	t.Cleanup(func() {
		must(t, server.Process.Signal(syscall.SIGINT))
		must(t, server.Wait())
	})
	url := fmt.Sprintf("postgres://qtr@127.0.0.1:%s/postgres?sslmode=disable", port)
	Eventually(t, "PostgreSQL to start", func() bool {
		connection, err := pgx.Connect(t.Context(), url)
		return err == nil && connection.Close(t.Context()) == nil
	})
	return url
}

// unprivileged gives dir to a user other than root, as whom PostgreSQL refuses to run.
func unprivileged(t *testing.T, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	must(t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	must(t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	must(t, err)
	must(t, os.Chown(dir, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
