package chat_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"qtr/model/chat"
)

// script writes a shell script into the working folder.
func script(t *testing.T, name, body string) {
	t.Helper()
	if err := os.WriteFile(name, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, config chat.Config) (string, error) {
	t.Helper()
	config.Environ = append(config.Environ, "PATH="+os.Getenv("PATH"))
	return chat.Ask(t.Context(), newClient(t, config), prompt(0), func(answer string) (string, error) { return answer, nil })
}

func TestProgramRunsInAnEmptyFolderWithoutShellOrTokens(t *testing.T) {
	t.Chdir(t.TempDir())
	script(t, "ask.sh", `cat; echo "files:$(ls -A)"; printf '[%s]' "$@"; env | grep secret`)
	got, err := output(t, chat.Config{
		Command: `sh ask.sh '$HOME and' *`,
		Environ: []string{"GITHUB_TOKEN=secret", "GH_TOKEN=secret", "JIRA_TOKEN=secret", "NVD_API_KEY=secret", "QTR_TOKEN=secret", "QTR_LLM_KEY=secret", "MINE=secret"},
	})
	if want := "rule\n\nquestion 0\nfiles:\n[$HOME and][*]MINE=secret"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAgentsRunWithoutTheirTools(t *testing.T) {
	t.Chdir(t.TempDir())
	for command, wants := range map[string][]string{
		"./claude --effort high": {"1[--effort][high][--model][m][--print][--tools][][--strict-mcp-config]"},
		"./codex exec":           {"[exec][--model][m][--ignore-user-config]", "[--sandbox][read-only]", "[features.shell_tool=false]", `[web_search="disabled"][-]`},
	} {
		script(t, strings.Fields(command)[0], `printf %s "$CLAUDE_CODE_DISABLE_ATTACHMENTS"; printf '[%s]' "$@"`)
		got, err := output(t, chat.Config{Command: command, Model: "m"})
		if err != nil || !strings.HasPrefix(got, wants[0]) {
			t.Errorf("%s: got %q, %v", command, got, err)
		}
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %s lacks %s", command, got, want)
			}
		}
	}
}

func TestProgramThatFailsSaysWhy(t *testing.T) {
	t.Chdir(t.TempDir())
	for body, want := range map[string]string{
		"echo half; echo Please log in >&2; exit 3": "ask failed (exit status 3): Please log in",
		"echo Out of credit; exit 1":                "Out of credit",
		"yes":                                       "larger than the limit",
	} {
		script(t, "ask", body)
		if _, err := output(t, chat.Config{Command: "./ask"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestTimeoutKillsTheProgramsChildrenToo(t *testing.T) {
	t.Chdir(t.TempDir())
	// The pipe ends for its reader when the last process that holds it has died.
	path, _ := filepath.Abs("pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	closed := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(path)
		closed <- err
	}()
	script(t, "ask", "sleep 60 >'"+path+"' & wait")
	if _, err := output(t, chat.Config{Command: "./ask", Timeout: 2 * time.Second}); err == nil || !strings.Contains(err.Error(), "did not answer within 2s") {
		t.Errorf("got %v", err)
	}
	select {
	case err := <-closed:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(30 * time.Second):
		t.Error("the child lives on")
	}
}
