package run

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"qtr/internal/lang"
	"qtr/qa/observe/run/suite"
)

// maxRelated is the number of test files that count as nearest to a change.
const maxRelated = 3

var testWord = pattern(`\b(?:test_\w+|[tT]est[A-Z]\w*)`)

// mentioned lists the words of the report that look like names of tests.
func (s *session) mentioned() []string {
	return testWord().FindAllString(s.bug.Title+"\n"+s.bug.Description, 20)
}

// namedTargets finds the tests that the bug names, before any has run.
func (s *session) namedTargets() []suite.Target {
	var targets []suite.Target
	names := s.mentioned()
	for _, test := range s.bug.FailingTests {
		names = append(names, test.Name)
	}
	for _, name := range names {
		if target, ok := s.suite.Find(name, nil); ok {
			targets = append(targets, target)
		}
	}
	return targets
}

// isNamed reports whether the bug names a test, in any runner's spelling.
func (s *session) isNamed(test string) bool {
	function := suite.Function(test)
	if slices.Contains(s.mentioned(), function) || strings.Contains(test, "::") && strings.Contains(s.bug.Description, test) {
		return true
	}
	for _, given := range s.bug.FailingTests {
		isWhole := !strings.Contains(test, "::")
		if given.Name == test {
			return true
		} else if given.Name == "" || !isWhole && suite.Function(given.Name) != function && strings.Contains(given.Name, "::") {
			continue
		}
		// What follows the function picks a subtest or a parameter.
		_, wanted, _ := strings.Cut(given.Name[max(0, strings.LastIndex(given.Name, function)):], function)
		here, _ := s.suite.Find(test, nil)
		there, found := s.suite.Find(given.Name, nil)
		if suite.Function(given.Name) == function && strings.Contains(test, function+wanted) && (!found || here.File == there.File || !strings.ContainsAny(given.Name, ":.")) ||
			found && here.File == there.File && (isWhole || there.Test == "" && !strings.HasPrefix(strings.ToLower(suite.Function(given.Name)), "test")) {
			return true
		}
	}
	return false
}

// targets returns where some tests lie, or nothing if one cannot be found: then all tests must run.
func (s *session) targets(tests []string, more suite.Files) []suite.Target {
	var targets []suite.Target
	for _, test := range tests {
		target, ok := s.suite.Find(test, more)
		if !ok {
			return nil
		}
		targets = append(targets, target)
	}
	return withoutRepeats(targets)
}

func withoutRepeats(targets []suite.Target) []suite.Target {
	var kept []suite.Target
	for _, target := range targets {
		if !slices.Contains(kept, target) && (target.Test == "" || !slices.Contains(targets, suite.Target{File: target.File})) {
			kept = append(kept, target)
		}
	}
	return kept
}

// relatedTargets returns the test files that most likely reach the changes, by their names and what they mention.
// Unless many are asked for, it leaves out those that are far less likely than the first.
func (s *session) relatedTargets(limit int) []suite.Target {
	weights, names := map[string]float64{}, map[string]float64{}
	for _, c := range s.contenders {
		for _, change := range c.changes {
			weights[change.Path]++
			for _, name := range change.Names() {
				names[name]++
			}
		}
	}
	scores, mentions := map[string]float64{}, map[string][]string{}
	for _, file := range s.suite.TestFiles {
		content := s.suite.Read(file)
		for changed, weight := range weights {
			scores[file] += weight * nearness(file, changed)
		}
		for name := range names {
			if bytes.Contains(content, []byte(name+"(")) {
				mentions[name] = append(mentions[name], file)
			}
		}
	}
	for name, files := range mentions {
		for _, file := range files {
			scores[file] += names[name] * 4 / float64(len(files)+3)
		}
	}
	// Scores are rounded, since their sums depend on the order of a map.
	rounded := func(file string) int { return int(scores[file]*1000 + 0.5) }
	files := slices.DeleteFunc(slices.Clone(s.suite.TestFiles), func(file string) bool { return rounded(file) == 0 })
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rounded(b), rounded(a)) })
	var targets []suite.Target
	for _, file := range files[:min(limit, len(files))] {
		if limit > maxRelated || 4*rounded(file) >= rounded(files[0]) {
			targets = append(targets, suite.Target{File: file})
		}
	}
	return targets
}

var testAffix = pattern(`^[tT]est_?|[_.]?([tT]ests?|spec|TestCase)$`)

func nearness(test, source string) (score float64) {
	stem := func(file string) string {
		return strings.TrimLeft(strings.TrimSuffix(path.Base(file), path.Ext(file)), "_")
	}
	if lang.Of(test) != lang.Of(source) {
		return 0
	}
	if subject := testAffix().ReplaceAllString(stem(test), ""); subject == stem(source) {
		score = 3
	} else if strings.HasPrefix(subject, stem(source)) || subject == path.Base(path.Dir(source)) {
		score = 1
	}
	if dir := path.Dir(source); path.Dir(test) == dir || path.Dir(test) == path.Join(dir, "tests") {
		score = 2*score + 0.1
	}
	return score
}

func (s *session) lies(test string, targets []suite.Target) bool {
	return slices.ContainsFunc(targets, func(target suite.Target) bool {
		if target.Test != "" {
			return strings.HasPrefix(suite.Function(test), target.Test)
		}
		found, _ := s.suite.Find(test, nil)
		return found.File == target.File
	})
}

// savesTime reports whether a run of just the targets would be much shorter than the base's run of all tests.
func (s *session) savesTime(targets []suite.Target) bool {
	const sample = 100
	whole := s.whole.Load()
	if whole.IsQuiet() || whole.Took < 2*time.Second {
		return false
	}
	names := slices.Sorted(maps.Keys(whole.Tests))
	inside, seen := 0, 0
	for i := 0; i < len(names); i += len(names)/sample + 1 {
		if seen++; s.lies(names[i], targets) {
			inside++
		}
	}
	return 2*inside < seen
}

// mayBeAll reports whether the first tests may be all that the command runs: it names their file, or paid no heed to the choice.
func (s *session) mayBeAll(start pass) bool {
	isNamed := slices.ContainsFunc(s.first, func(target suite.Target) bool {
		return strings.Contains(s.options.Command, strings.TrimSuffix(path.Base(target.File), path.Ext(target.File)))
	})
	names := slices.Sorted(maps.Keys(start.Tests))
	return isNamed || len(names) == 0 || !s.lies(names[0], s.first) || !s.lies(names[len(names)-1], s.first)
}
