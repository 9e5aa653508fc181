package testlog

import (
	"slices"
	"strings"
)

var (
	failedCompile = pattern(`^(?:\[ERROR\] COMPILATION ERROR|\[ERROR\] Failed to execute goal \S+:\w*-?[cC]ompile |` +
		`Execution failed for task '\S*:compile\w*'|error: could not compile )`)
	compilerError = pattern(`^(?:\S.*\.(?:java|kt):\d+(?::\d+)?: error: |e: \S|\[ERROR\] \S.*\.(?:java|kt):|\S.*[:-] error TS\d+: |error(?:\[E\d+\])?: )`)
)

// readCompilers finds the errors of javac, kotlinc, tsc and rustc. Since tests may print
// such lines too, they count only if no test ran or the build tool says that compiling failed.
func (l *Log) readCompilers(lines []string) {
	verdict := slices.IndexFunc(lines, func(line string) bool {
		return hasPrefix(line, "[ERROR] ", "Execution ", "error: ") && failedCompile().MatchString(line)
	})
	if verdict < 0 && l.Known {
		return
	}
	var errors []string
	for i, line := range lines {
		if !strings.HasPrefix(line, "e: ") && !strings.Contains(line, "error") && !strings.HasPrefix(line, "[ERROR] ") ||
			match(compilerError, line, "") == nil || verdict < 0 && hasPrefix(line, "error", "e: ") || slices.Contains(errors, line) {
			continue
		}
		detail := until(lines[i+1:], func(line string) bool {
			return line == "" || hasPrefix(line, mavenLevels...) || compilerError().MatchString(line)
		})
		if errors = append(append(errors, line), detail[:min(len(detail), maxCompilerLines/4)]...); len(errors) >= maxCompilerLines {
			break
		}
	}
	if errors == nil && verdict >= 0 {
		errors = lines[verdict : verdict+1]
	}
	if errors != nil {
		l.failBuild(errors...)
	}
}

// maxCompilerLines keeps the first errors, from which the rest usually follow.
const maxCompilerLines = 40
