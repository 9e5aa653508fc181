package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
	"qtr/internal/workspace"
	"qtr/qa/observe"
)

const (
	// reach is how far from a change a long function is shown, and margin how far from a call or a change outside any function.
	reach, margin = 60, 4
	// definitionLines is how much of a definition is shown.
	definitionLines = 30
	// A name gets this many excerpts of each kind.
	maxDefinitions, maxCallers = 2, 4
	maxNames                   = 24
	// The search reads the nearest files, and parses some of those that mention a name.
	maxScanned, maxParsed, maxScannedBytes = 3000, 40, 512 << 10
)

// A gathering collects the original code that a group's candidates touch or rely on.
type gathering struct {
	source *workspace.Snapshot
	excerpts
	// changed are the files that the candidates change.
	changed []string
	// called are the names that changed lines call, and altered the functions that hold those lines.
	// Each counts the excerpts that it has got.
	called, altered map[string]int
}

// surroundings finds the functions that the candidates change, the imports of their files,
// the definitions of what the changed lines call, and the callers of those functions.
// It reads only source code, so that no file of settings or secrets is sent. After an error it returns what it has.
func surroundings(ctx context.Context, source *workspace.Snapshot, group []*observe.Candidate) (*excerpts, error) {
	g := &gathering{source: source, called: map[string]int{}, altered: map[string]int{}}
	for _, c := range group {
		if c.Placed == nil {
			continue
		}
		for _, file := range c.Placed.Files {
			if isCode(file.Path()) {
				if err := g.addChange(ctx, file); err != nil {
					return &g.excerpts, err
				}
			}
		}
	}
	if len(g.changed) == 0 {
		return &g.excerpts, nil
	}
	return &g.excerpts, g.search(ctx)
}

func isCode(name string) bool {
	return lang.Of(name) != lang.Text && !lang.IsTest(name) && !lang.IsGenerated(name)
}

var callPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\pL_$][\pL\d_$]{2,})\(`) })

func callsIn(line string) (names []string) {
	for _, match := range callPattern().FindAllStringSubmatch(line, -1) {
		names = append(names, match[1])
	}
	return names
}

func shortName(d syntax.Declaration) string { return d.Name[strings.LastIndexByte(d.Name, '.')+1:] }

func note(names map[string]int, name string) {
	if name != "" && len(names) < maxNames {
		names[name] = 0
	}
}

func (g *gathering) open(ctx context.Context, name string) (*syntax.Outline, error) {
	data, err := g.source.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := g.load(name, data); err != nil {
		return nil, err
	}
	return g.source.Outline(ctx, name)
}

func (g *gathering) addChange(ctx context.Context, file patch.File) (err error) {
	outline := new(syntax.Outline)
	existed := !file.Created && !file.Deleted && len(file.Hunks) > 0
	if existed {
		if outline, err = g.open(ctx, file.OldPath); err != nil {
			return err
		}
		if !slices.Contains(g.changed, file.OldPath) {
			g.changed = append(g.changed, file.OldPath)
			g.addImports(file.OldPath, outline)
		}
	}
	for _, hunk := range file.Hunks {
		at, wasChanged := hunk.OldStart, false
		for _, line := range hunk.Lines {
			isChanged := line.Op != patch.Context
			if isChanged {
				for _, name := range callsIn(line.Text) {
					note(g.called, name)
				}
			}
			if isChanged && !wasChanged && existed {
				g.addEnclosing(file.OldPath, outline, at, line.Op == patch.Added)
			}
			if wasChanged = isChanged; line.Op != patch.Added {
				at++
			}
		}
	}
	return nil
}

// addEnclosing shows the function around a change that starts at a line, or is inserted above it.
func (g *gathering) addEnclosing(name string, outline *syntax.Outline, at int, inserted bool) {
	function, found := outline.Enclosing(at)
	if inserted && (!found || function.First == at) { // It may go on from the last line of the one above.
		function, found = outline.Enclosing(at - 1)
	}
	if !found {
		g.add(enclosing, name, span{at - 3*margin, at + 3*margin})
		return
	}
	note(g.altered, shortName(function))
	header := span{function.First, function.First}
	g.add(enclosing, name, header, span{max(function.First, at-3*margin), min(function.Last, at+3*margin)})
	g.add(whole, name, header, span{max(function.First, at-reach), min(function.Last, at+reach)})
}

func (g *gathering) addImports(name string, outline *syntax.Outline) {
	var spans []span
	next := 0
	for _, statement := range outline.Imports {
		first, _, _ := strings.Cut(statement, "\n")
		first = strings.TrimSpace(first)
		if at := slices.IndexFunc(g.files[name][next:], func(line string) bool { return strings.Contains(line, first) }); at >= 0 {
			next += at
			spans = append(spans, span{next + 1, next + 1 + strings.Count(statement, "\n")})
		}
	}
	g.add(imports, name, spans...)
}

// search looks for definitions and callers in the changed files, and then in the nearest others of their languages.
func (g *gathering) search(ctx context.Context) error {
	paths, err := g.source.Paths(ctx)
	if err != nil {
		return err
	}
	languages := map[lang.Language]bool{}
	for _, name := range g.changed {
		languages[lang.Of(name)] = true
	}
	type near struct {
		path   string
		shared int
	}
	var others []near
	for _, name := range paths {
		if languages[lang.Of(name)] && isCode(name) && !slices.Contains(g.changed, name) && !strings.Contains("/"+name, "/.") {
			others = append(others, near{name, g.sharedFolders(name)})
		}
	}
	slices.SortFunc(others, func(a, b near) int { return cmp.Or(b.shared-a.shared, cmp.Compare(a.path, b.path)) })
	nearest := slices.Sorted(slices.Values(g.changed))
	for _, other := range others[:min(len(others), maxScanned)] {
		nearest = append(nearest, other.path)
	}
	parsed := 0
	var failure error
	err = g.source.Scan(ctx, nearest, maxScannedBytes, func(name string, data []byte) bool {
		if g.mayHold(string(data)) {
			parsed, failure = parsed+1, g.addUses(ctx, name)
		}
		return parsed < maxParsed && failure == nil
	})
	return cmp.Or(failure, err)
}

// sharedFolders counts the most folders that a path has in common with a changed file's.
func (g *gathering) sharedFolders(name string) (most int) {
	for _, changed := range g.changed {
		for dir := path.Dir(changed); dir != "."; dir = path.Dir(dir) {
			if strings.HasPrefix(name, dir+"/") {
				most = max(most, strings.Count(dir, "/")+1)
				break
			}
		}
	}
	return most
}

// mayHold reports whether a file is worth parsing: it calls an altered function, or seems to declare a called name.
func (g *gathering) mayHold(code string) bool {
	for name, shown := range g.altered {
		if shown < maxCallers && strings.Contains(code, name+"(") {
			return true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.called)) {
		if g.called[name] < maxDefinitions && declares(code, name) {
			return true
		}
	}
	return false
}

// declares guesses whether code declares a name: it follows a word or a bracket, on a line that opens a block.
// Without it, the calls of a library's function, such as len, would use up the files that are parsed.
func declares(code, name string) bool {
	for {
		before, after, found := strings.Cut(code, " "+name)
		if !found {
			return false
		}
		code = after
		start := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
		rest, _, _ := strings.Cut(after, "\n")
		rest = strings.TrimRight(rest, " \r")
		first, _, _ := strings.Cut(start, " ")
		if rest != "" && strings.ContainsAny(rest[:1], "(<[: ") && !strings.HasSuffix(rest, ";") && !strings.ContainsAny(start, "=,") &&
			!slices.Contains([]string{"if", "elif", "else", "}", "for", "while", "return", "with", "assert", "throw", "raise", "//", "#", "*"}, first) &&
			(start != "" || strings.HasSuffix(rest, "{")) {
			return true
		}
	}
}

func (g *gathering) addUses(ctx context.Context, name string) error {
	outline, err := g.open(ctx, name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	headers := map[string]bool{}
	for _, d := range outline.Declarations {
		headers[d.Header] = true
		if shown, wanted := g.called[shortName(d)]; wanted && shown < maxDefinitions {
			g.called[shortName(d)]++
			g.add(definition, name, span{d.First, min(d.Last, d.First+definitionLines)})
		}
	}
	for i, line := range g.files[name] {
		for _, callee := range callsIn(line) {
			if shown, wanted := g.altered[callee]; wanted && shown < maxCallers && !headers[strings.TrimSpace(line)] {
				g.altered[callee]++
				function, found := outline.Enclosing(i + 1)
				if !found {
					function.First, function.Last = i+1, i+1
				}
				g.add(caller, name, span{function.First, function.First}, span{max(function.First, i+1-margin), min(function.Last, i+1+margin)})
			}
		}
	}
	return nil
}
