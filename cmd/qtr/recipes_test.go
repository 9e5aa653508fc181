package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// qtrScript is a shell command that runs qtr, for scripts that call it by name.
func qtrScript() string {
	return fmt.Sprintf(`exec '%s' '-test.run=^TestAsProgram$' -- "$@"`, os.Args[0])
}

// folderOfPrograms makes a folder for the PATH from shell scripts, by their names.
func folderOfPrograms(t *testing.T, scripts map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// needProgram skips a test that needs another program, except in CI.
func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "true" {
		t.Skip(name, "is not installed")
	}
}

// recipe returns the block of the recipes in a language.
func recipe(t *testing.T, language string) string {
	return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(contentOf(t, "../../docs/recipes.md"))[1]
}

func TestPythonRecipe(t *testing.T) {
	needProgram(t, "python3")
	call := fmt.Sprintf("print([(row['id'], row.get('verdict')) for row in rank(%q, {'none': '', 'fix': open(%q).read()})])", exampleReport, exampleFix)
	path := "PATH=" + folderOfPrograms(t, map[string]string{"qtr": qtrScript()}) + ":" + os.Getenv("PATH")
	if got := shell(t, ".", `python3 -c "$SCRIPT"`, path, "SCRIPT="+recipe(t, "python")+call); !strings.Contains(got, "[('fix', 'keep'), ('none', None)]") {
		t.Error(got)
	}
}
