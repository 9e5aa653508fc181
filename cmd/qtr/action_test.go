package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"qtr/internal/git/gittest"
)

const exampleSource = "src/main/java/org/example/time/Durations.java"

// newGitHub serves the issue o/r#12 and three pull requests: a fix (34), a fix that does not parse (35)
// and one that closes no issue (36). It returns its API's address and a checkout of their base.
func newGitHub(t *testing.T) (api, checkout string) {
	repo := gittest.New(t)
	base := repo.Commit("Start", map[string]string{exampleSource: contentOf(t, "../../examples/project/"+exampleSource)})
	repo.Commit("Move on", map[string]string{exampleSource: "class Gone {}\n"})
	fix := contentOf(t, exampleFix)
	diffs := map[string]string{"34": fix, "35": strings.Replace(fix, "isEmpty()) {", "isEmpty( {", 1), "36": fix}
	title, body, _ := strings.Cut(strings.TrimPrefix(contentOf(t, exampleReport), "# "), "\n")
	routes := http.NewServeMux()
	routes.HandleFunc("GET /repos/o/r/issues/12", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"number": 12, "title": title + " @team", "body": body})
	})
	routes.HandleFunc("GET /repos/o/r/pulls/{number}", func(w http.ResponseWriter, r *http.Request) {
		description := "Fixes #12"
		if r.PathValue("number") == "36" {
			description = "Tidies up"
		}
		if strings.HasSuffix(r.Header.Get("Accept"), "diff") {
			fmt.Fprint(w, diffs[r.PathValue("number")])
		} else {
			fmt.Fprintf(w, `{"title": "Reject blanks", "body": %q, "base": {"sha": %q}}`, description, base)
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL, repo.Dir
}

func TestPullRequestBringsItsIssue(t *testing.T) {
	api, checkout := newGitHub(t)
	t.Setenv("GITHUB_API_URL", api)
	got := qtr(t, "", "score", "--pr", "o/r#34", "--repo", checkout, "--refresh")
	if !strings.HasPrefix(got.stdout, "Verdict      keep\nBasis") || !strings.Contains(got.stdout, "o/r#12\nTitle        Durations.parse throws") {
		t.Errorf("score: %+v", got)
	}
	if got := qtr(t, "", "filter", "--pr", "o/r#35", "--pr", "o/r#34", "--repo", checkout); got.stdout != "o/r#34\n" {
		t.Errorf("filter: %+v", got)
	}
	if got := qtr(t, "", "score", "--pr", "o/r#36"); got.status != statusFailed || !strings.Contains(got.stderr, "o/r#36 closes no issue") {
		t.Errorf("without an issue: %+v", got)
	}
	if got := qtr(t, "", "score", "--pr", "o/r#36", "--bug", exampleReport); got.status != 0 {
		t.Errorf("with --bug: %+v", got)
	}
}

type actionStep struct {
	Name  string            `yaml:"name"`
	ID    string            `yaml:"id,omitempty"`
	Shell string            `yaml:"shell"`
	Env   map[string]string `yaml:"env,omitempty"`
	Run   string            `yaml:"run"`
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

func readAction(t *testing.T) (a action) {
	if err := yaml.Unmarshal([]byte(contentOf(t, "../../action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

// A runner plays the part of GitHub's. Its sudo does nothing but leave a note, and its go builds nothing.
type runner struct {
	event, number string
	inputs        map[string]string
	// programs are more stand-ins on the PATH, as scripts.
	programs map[string]string
}

// A jobRun is what a job left. failed names the step that failed, if one did.
type jobRun struct{ failed, log, summary, outputs string }

func (r runner) run(t *testing.T) (job jobRun) {
	api, checkout := newGitHub(t)
	programs := map[string]string{
		"sudo":    `echo "sudo $*"`,
		"go":      `[ -f "$2/go.mod" ] && [ -d "$2/$7" ] && cp "$RUNNER_TEMP/program" "$6"`,
		"program": qtrScript(),
	}
	maps.Copy(programs, r.programs)
	a, temp := readAction(t), folderOfPrograms(t, programs)
	values := map[string]string{"github.repository": "o/r", "github.event.pull_request.number": r.number, "github.token": "token"}
	expand := func(text string) string {
		return regexp.MustCompile(`\$\{\{ \S+ }}`).ReplaceAllStringFunc(text, func(expression string) string { return values[strings.Fields(expression)[1]] })
	}
	for name, input := range a.Inputs {
		values["inputs."+name] = expand(input.Default)
	}
	for name, value := range r.inputs {
		values["inputs."+name] = value
	}
	root, _ := filepath.Abs("../..")
	summary, outputs := tempFile(t, "summary", ""), tempFile(t, "outputs", "")
	for _, step := range a.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("%s puts an expression into its script", step.Name)
		}
		process := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		process.Dir, process.Env = checkout, append(os.Environ(), "PATH="+temp+":"+os.Getenv("PATH"), "RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+root,
			"GITHUB_WORKSPACE="+checkout, "GITHUB_API_URL="+api, "GITHUB_EVENT_NAME="+r.event, "GITHUB_STEP_SUMMARY="+summary, "GITHUB_OUTPUT="+outputs)
		for name, value := range step.Env {
			process.Env = append(process.Env, name+"="+expand(value))
		}
		log, err := process.CombinedOutput()
		job.log, job.summary, job.outputs = job.log+string(log), contentOf(t, summary), contentOf(t, outputs)
		if err != nil {
			job.failed = step.Name
			break
		}
		for line := range strings.Lines(job.outputs) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			values["steps."+step.ID+".outputs."+name] = value
		}
	}
	return job
}

func TestActionSteps(t *testing.T) {
	type words = map[string]string
	for name, test := range map[string]struct {
		runner
		want jobRun
	}{
		"a fix": {runner{"pull_request", "34", nil, nil}, jobRun{"", "", "## qtr: keep\n\nJudged against `o/r#12`", "verdict=keep\nscore=0."}},
		"a flag": {runner{"pull_request", "35", words{"repo": "."}, nil},
			jobRun{"Set the status", "\n::error title=qtr%3A does-not-build,file=" + exampleSource + ",line=", "**does-not-build**", "verdict=drop"}},
		"advice only":  {runner{"pull_request_target", "35", words{"repo": ".", "fail-on-drop": "false"}, nil}, jobRun{"", "", "`@team`", "verdict=drop"}},
		"no issue":     {runner{"pull_request", "36", nil, nil}, jobRun{"", "::notice", "closes no issue", "verdict=none"}},
		"a push":       {runner{"push", "", nil, nil}, jobRun{"Check the event", "No pull request", "", ""}},
		"a bad input":  {runner{"pull_request", "34", words{"threshold": "0.5 --no-sandbox"}, nil}, jobRun{"Judge the pull request", "invalid argument", "", ""}},
		"with secrets": {runner{"pull_request_target", "34", words{"run": "true"}, nil}, jobRun{"Check the event", "Use the event pull_request", "", ""}},
		"no sandbox": {runner{"pull_request", "34", words{"run": "true"}, words{"bwrap": "exit 1"}},
			jobRun{"Set up the sandbox", "sudo apparmor_parser", "", ""}},
		"tests": {runner{"pull_request", "34", words{"run": `make 'a b' "$HOME"`}, words{"bwrap": "", "program": `printf '<%s>' "$@" >&2`}},
			jobRun{"", `<--run=make 'a b' "$HOME">::`, "", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			got, want := test.run(t), test.want
			if got.failed != want.failed || !strings.Contains(got.log, want.log) || !strings.Contains(got.summary, want.summary) || !strings.Contains(got.outputs, want.outputs) {
				t.Errorf(" got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestActionRunsTheTestsOnTheMergeBase(t *testing.T) {
	if _, err := checkSandbox(t.Context(), ""); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	inputs := map[string]string{"run": `test -z "$GITHUB_TOKEN" && grep -q isEmpty ` + exampleSource}
	job := runner{event: "pull_request", number: "34", inputs: inputs}.run(t)
	if job.failed != "" || !strings.Contains(job.summary, "Basis: text, run") || !strings.Contains(job.summary, "- fixes ") || strings.Contains(job.log, "sudo") {
		t.Errorf("%+v", job)
	}
}

// actionlint reads only workflows, so the action's scripts are added to the recipe as a job of their own.
func TestActionAndItsRecipePassActionlint(t *testing.T) {
	needProgram(t, "actionlint")
	steps := readAction(t).Runs.Steps
	for _, step := range steps {
		maps.DeleteFunc(step.Env, func(_, value string) bool { return strings.Contains(value, "inputs.") })
	}
	scripts, err := yaml.Marshal(map[string]any{"on": "pull_request", "jobs": map[string]any{"steps": map[string]any{"runs-on": "ubuntu-latest", "steps": steps}}})
	if err != nil {
		t.Fatal(err)
	}
	repo := gittest.New(t)
	repo.Commit("Add the workflows", map[string]string{
		"action.yml":                    contentOf(t, "../../action.yml"),
		".github/workflows/recipe.yml":  regexp.MustCompile(`uses: OWNER/qtr@\S+`).ReplaceAllString(recipe(t, "yaml"), "uses: ./"),
		".github/workflows/scripts.yml": string(scripts),
	})
	shell(t, repo.Dir, "actionlint")
}
