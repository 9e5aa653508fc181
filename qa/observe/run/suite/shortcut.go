package suite

import (
	"bytes"
	"embed"
	"encoding/xml"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"qtr/internal/sandbox"
)

//go:embed helpers/*.java
var helpers embed.FS

// A Shortcut runs a module's tests without Maven, which takes longer to start than most tests take to run.
// It compiles the changed files against what Maven built.
type Shortcut struct {
	// Module is the folder that the tests run in, and Java the JDK's. Paths in the project are relative to it.
	Module, Java string
	ClassPath    []string
}

// shortcutIn reads how Surefire ran the tests from the properties in its report, or returns nil.
func shortcutIn(report []byte, project string) *Shortcut {
	var suite struct {
		Properties []struct {
			Name  string `xml:"name,attr"`
			Value string `xml:"value,attr"`
		} `xml:"properties>property"`
	}
	if head, _, found := bytes.Cut(report, []byte("</properties>")); !found || xml.Unmarshal(slices.Concat(head, []byte("</properties></testsuite>")), &suite) != nil {
		return nil
	}
	s := new(Shortcut)
	for _, property := range suite.Properties {
		// Without a sandbox, each copy of the project has a path of its own.
		value := strings.ReplaceAll(property.Value, project, ".")
		switch property.Name {
		case "basedir":
			s.Module = value
		case "java.home":
			s.Java = strings.TrimSuffix(property.Value, "/jre")
		case "surefire.test.class.path":
			s.ClassPath = strings.Split(strings.Trim(value, ":"), ":")
		}
	}
	if !strings.HasPrefix(s.Module, ".") || s.Java == "" || len(s.ClassPath) == 0 {
		return nil
	}
	return s
}

// Fits reports whether the shortcut can run a request.
func (s *Shortcut) Fits(request Request) bool {
	for file, content := range request.Files {
		if path.Ext(file) != ".java" || content == nil {
			return false
		}
	}
	return request.Local && len(request.Only) > 0 && !slices.ContainsFunc(request.Only, func(target Target) bool {
		return path.Ext(target.File) != ".java" || !strings.HasPrefix("./"+target.File, s.Module+"/src/")
	})
}

// shortcutScript takes the files to compile as its arguments.
const shortcutScript = `out=$HOME/.qtr/classes; mkdir "$out"; set -f
"$QTR_JAVA/bin/javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -J-Xshare:auto -g -parameters -nowarn -implicit:none -Xmaxerrs 1000 \
  -encoding "$QTR_ENCODING" -d "$out" -cp "$QTR_CLASS_PATH" "$@" &&
cd "$QTR_MODULE" && "$QTR_JAVA/bin/java" -ea -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto -Dbasedir="$PWD" -cp "$out:$QTR_CLASS_PATH" $QTR_MAIN`

var javaPackage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^package\s+([\w.]+)`) })

// launcherJars are what Surefire adds to the class path of JUnit 5, by the jar that has their version.
var launcherJars = map[string][]string{
	"junit-platform-commons": {"junit-platform-launcher", "junit-platform-engine"},
	"junit-jupiter-api":      {"junit-jupiter-engine"},
}

func (s *Suite) shortcutCommand(cell *sandbox.Cell, request Request) (sandbox.Command, error) {
	main, encoding := "QtrJUnit4", "UTF-8"
	var classPath, files []string
	for _, entry := range request.Shortcut.ClassPath {
		if strings.HasPrefix(entry, ".") {
			entry = cell.Path(sandbox.Tree + entry)
		}
		classPath = append(classPath, entry)
		artifact := path.Base(path.Dir(path.Dir(entry)))
		for _, jar := range launcherJars[artifact] {
			main, classPath = "QtrJUnit5", append(classPath, strings.ReplaceAll(entry, artifact, jar))
		}
	}
	for _, name := range []string{"QtrReport.java", main + ".java"} {
		source, err := helpers.ReadFile("helpers/" + name)
		if err == nil {
			err = cell.Write(sandbox.Exchange+name, source)
		}
		if err != nil {
			return sandbox.Command{}, err
		}
		files = append(files, cell.Path(sandbox.Exchange+name))
	}
	for _, file := range slices.Sorted(maps.Keys(request.Files)) {
		if files = append(files, cell.Path(sandbox.Tree+file)); !utf8.Valid(request.Files[file]) {
			encoding = "ISO-8859-1"
		}
	}
	for _, target := range request.Only {
		class := stem(target.File)
		if match := javaPackage().FindSubmatch(s.content(target.File, request)); match != nil {
			class = string(match[1]) + "." + class
		}
		main += " " + class + "#" + target.Test
	}
	return sandbox.Command{Script: shortcutScript, Arguments: files, Timeout: request.Timeout, Env: map[string]string{
		"QTR_JAVA": request.Shortcut.Java, "QTR_MODULE": request.Shortcut.Module, "QTR_CLASS_PATH": strings.Join(classPath, ":"),
		"QTR_ENCODING": encoding, "QTR_MAIN": main,
	}}, nil
}
