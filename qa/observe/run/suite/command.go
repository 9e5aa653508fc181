package suite

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/internal/lang"
	"qtr/internal/sandbox"
)

// maxVariable stays below what Linux allows for one variable.
const maxVariable = 100_000

// command speaks to the test runners through their variables, which also reach one that make or a script starts.
func (s *Suite) command(cell *sandbox.Cell, request Request) (sandbox.Command, error) {
	if request.Shortcut != nil {
		return s.shortcutCommand(cell, request)
	}
	var wanted []string
	for _, target := range request.Only {
		wanted = append(wanted, strings.TrimSuffix(target.File+"::"+target.Test, "::"))
	}
	env := map[string]string{"QTR_TESTS": strings.Join(wanted, " ")}
	for name, options := range map[string][]string{
		"PYTEST_ADDOPTS": s.pytestOptions(cell, request), "GOFLAGS": s.goOptions(request), "MAVEN_OPTS": mavenOptions(cell, request),
	} {
		env[name] = strings.TrimSpace(s.project.Variable(name) + " " + strings.Join(options, " "))
	}
	maps.DeleteFunc(env, func(_, value string) bool { return len(value) > maxVariable })
	return sandbox.Command{Arguments: reportingArguments(s.options.Command), Env: env, Timeout: request.Timeout}, nil
}

// reportingArguments make the runners that have no such variable name every test, if the command is just that runner.
func reportingArguments(command string) []string {
	if strings.ContainsAny(strings.TrimSpace(command), "\n;&|<>()`#") {
		return nil
	}
	words := strings.Fields(command)
	runs := func(program string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == program })
	}
	switch {
	case slices.Contains(words, "--") || strings.Contains(command, "--reporter") || strings.Contains(command, " -c "):
		return nil
	case strings.Contains(command, "-m unittest"):
		return []string{"-v"}
	case runs("jest"):
		return []string{"--verbose"}
	case runs("vitest"):
		return []string{"--reporter=verbose"}
	case runs("cargo") && slices.Contains(words, "test") && !slices.Contains(words, "--no-fail-fast"):
		return []string{"--no-fail-fast"}
	}
	return nil
}

func (s *Suite) content(file string, request Request) []byte {
	if content, changed := request.Files[file]; changed {
		return content
	}
	return s.Read(file)
}

func inLanguages(targets []Target, languages ...lang.Language) []Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return !slices.Contains(languages, lang.Of(t.File)) })
}

// plainName matches what is safe inside every runner's syntax for choosing tests.
var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.]*$`) })

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'" }

func (s *Suite) pytestOptions(cell *sandbox.Cell, request Request) []string {
	options := []string{"--continue-on-collection-errors", "--maxfail=0", quote("--junitxml=" + cell.Path(sandbox.Exchange+"pytest.xml"))}
	targets := inLanguages(request.Only, lang.Python)
	if len(targets) == 0 {
		return options
	}
	var names []string
	needed := map[string]bool{}
	for _, target := range targets {
		name := path.Base(target.File)
		if !plainName().MatchString(name) {
			return options
		}
		if plainName().MatchString(target.Test) {
			name = "(" + name + " and " + target.Test + ")"
		}
		names = append(names, name)
		for at := target.File; at != "."; at = path.Dir(at) {
			needed[at] = true
		}
	}
	// Choosing by name alone would still import every file.
	ignored := map[string]bool{}
	for _, file := range s.TestFiles {
		for path.Dir(file) != "." && !needed[path.Dir(file)] {
			file = path.Dir(file)
		}
		ignored[file] = !needed[file]
	}
	for _, file := range slices.Sorted(maps.Keys(ignored)) {
		if ignored[file] {
			options = append(options, quote("--ignore="+cell.Path(sandbox.Tree+file)))
		}
	}
	return append(options, "-k", quote(strings.Join(names, " or ")))
}

var goTest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)\w*)\(`) })

func (s *Suite) goOptions(request Request) []string {
	options := []string{"-v"}
	if request.Attempt > 0 {
		options = append(options, "-count=1")
	}
	if request.Generated {
		options = append(options, "-vet=off", "-gcflags=-e")
	}
	var names []string
	for _, target := range inLanguages(request.Only, lang.Go) {
		if plainName().MatchString(target.Test) {
			names = append(names, target.Test)
			continue
		}
		for _, match := range goTest().FindAllSubmatch(s.content(target.File, request), -1) {
			names = append(names, string(match[1]))
		}
	}
	if len(names) > 0 {
		options = append(options, "-run=^("+strings.Join(names, "|")+")$")
	}
	return options
}

func mavenOptions(cell *sandbox.Cell, request Request) []string {
	options := []string{
		// Maven itself ends before the optimising compiler would pay off. The tests' own JVM is not affected.
		"-XX:TieredStopAtLevel=1",
		// A failure in one module must not hide the next module's tests.
		"-Dmaven.test.failure.ignore=true",
		// Without settings.xml, Maven would refuse what was fetched through a mirror.
		"-Daether.enhancedLocalRepository.trackingFilename=untracked",
	}
	if home := cell.Path("home"); !strings.ContainsAny(home, " \t") {
		options = append(options, "-Duser.home="+home)
	}
	if request.Local {
		options = append(options, "-Dmaven.compiler.useIncrementalCompilation=false") // This compiles only the changed files.
	}
	if request.Generated {
		options = append(options, "-Dcheckstyle.skip", "-Dspotless.check.skip", "-Dspring-javaformat.skip", "-Drat.skip", "-Dmaven.compiler.failOnWarning=false")
	}
	var names []string
	for _, target := range inLanguages(request.Only, lang.Java, lang.Kotlin) {
		name := stem(target.File)
		if !plainName().MatchString(name) {
			return options
		}
		if plainName().MatchString(target.Test) {
			name += "*#" + target.Test + "*"
		}
		names = append(names, name)
	}
	if len(names) > 0 {
		options = append(options, "-Dtest="+strings.Join(names, ","), "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
	}
	return options
}
