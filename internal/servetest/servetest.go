// Package servetest gives the service's tests a scorer, a PostgreSQL and a browser.
package servetest

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

// Eventually waits until done is true. The limit is generous, for loaded machines.
func Eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// FindProgram returns the first of some programs that is installed. Without any it skips the test, except in CI.
func FindProgram(t *testing.T, product string, programs ...string) string {
	t.Helper()
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal(product, "is not installed, and CI must run this test")
	}
	t.Skip(product, "is not installed")
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
