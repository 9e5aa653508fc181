package change

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// Key is equal only for patches that certainly make the same change, and of which a model reads the same.
func (c *Change) Key() string { return c.keyAt(c.places) }

func (c *Change) keyAt(places []place) string {
	text := c.edits
	for _, place := range places {
		text += "\x00" + place.path
	}
	return digest(text)
}

// Likeness is equal for patches that make much the same edits between the same statements of files with the same names.
// They may yet differ in folder, line, qualifiers and riders.
func (c *Change) Likeness() string { return c.likeness }

// Keys is Key for the candidates of one bug, which tell more together. A path on some machine is taken for the
// one path within the repository that it ends in. Changes whose headings name different classes are kept apart,
// and so are those of binary files that the diff does not identify.
func Keys(changes []*Change) []string {
	alike := map[string][]*Change{}
	for _, c := range changes {
		if !slices.ContainsFunc(c.places, func(p place) bool { return p.loose }) {
			alike[c.edits] = append(alike[c.edits], c)
		}
	}
	keys, classes := make([]string, len(changes)), map[string][]string{}
	for i, c := range changes {
		keys[i] = c.keyAt(c.placesAmong(alike[c.edits]))
		if class := c.classes(); class != "" && !slices.Contains(classes[keys[i]], class) {
			classes[keys[i]] = append(classes[keys[i]], class)
		}
	}
	for i, c := range changes {
		if len(classes[keys[i]]) > 1 {
			keys[i] = digest(keys[i] + c.classes())
		}
		if c.hidesContent {
			keys[i] += strconv.Itoa(i)
		}
	}
	return keys
}

// placesAmong returns the places of the others that c's own end in, if they all agree, and else its own.
func (c *Change) placesAmong(others []*Change) []place {
	endsIn := func(own, other place) bool {
		return own == other || own.loose && strings.HasSuffix("/"+own.path, "/"+other.path)
	}
	if !slices.ContainsFunc(c.places, func(p place) bool { return p.loose }) {
		return c.places
	}
	var found []place
	for _, other := range others {
		if slices.EqualFunc(c.places, other.places, endsIn) {
			if found != nil && !slices.Equal(found, other.places) {
				return c.places
			}
			found = other.places
		}
	}
	if found == nil {
		return c.places
	}
	return found
}

// classes names the outermost class that the patch shows around each hunk. It is empty unless it shows one for all.
func (c *Change) classes() string {
	var names []string
	for _, file := range c.Files {
		for _, hunk := range file.Hunks {
			if hunk.outerClass == "" {
				return ""
			}
			names = append(names, hunk.outerClass)
		}
	}
	return strings.Join(names, " ")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// certainEdits identifies all that happens to the file. It is empty if that is certainly nothing.
func (p *part) certainEdits(versions *Versions) string {
	var text strings.Builder
	switch {
	case p.rides:
		for _, hunk := range p.written.Hunks {
			writeLineEdits(&text, hunk)
		}
	case versions == nil:
		// The language of a nameless copy is a guess, but such copies come only from tools for Java.
		p.writeEdits(&text, p.Name != "" || p.Language == lang.Java)
	case versions.Before == nil:
		text.WriteString(versions.After.Digest())
	default:
		// Comparing the whole files is slow, and needless if statements plainly change.
		if p.readLoosely(); len(p.Hunks) > 0 {
			p.writeEdits(&text, versions.Before.IsPlain())
		} else if !versions.Before.SameCode(versions.After) {
			text.WriteString(versions.After.Digest())
		}
	}
	if p.Language.Table().Layout == lang.Lines || touchesShebang(p.written) {
		writeLineEnds(&text, p.written)
	}
	if p.Created || p.Deleted || p.Moved || p.Unseen != 0 {
		fmt.Fprintln(&text, p.Created, p.Deleted, p.Moved, p.Copied, p.Unseen, p.written.Digest)
	}
	if mode := p.written.NewMode; (p.Created || p.written.ModeChanged) && mode != "100644" {
		text.WriteString(mode)
	}
	if p.Moved {
		text.WriteString(p.written.OldPath)
	}
	if text.Len() == 0 {
		return ""
	}
	return digest(text.String())
}

// writeEdits writes each hunk's tokens where they can be trusted, and else its lines.
func (p *part) writeEdits(text *strings.Builder, trustTokens bool) {
	for _, hunk := range p.written.Hunks {
		if !trustTokens || !p.writeExactEdits(text, hunk) {
			writeLineEdits(text, hunk)
		}
	}
}

func touchesShebang(written patch.File) bool {
	return len(written.Hunks) > 0 && slices.ContainsFunc(written.Hunks[0].Lines, func(line patch.Line) bool {
		return line.Op != patch.Context && strings.HasPrefix(line.Text, "#!/")
	})
}

// writeLineEnds notes the added lines that end otherwise than the old ones did.
func writeLineEnds(text *strings.Builder, written patch.File) {
	for _, hunk := range written.Hunks {
		old := slices.IndexFunc(hunk.Lines, func(line patch.Line) bool { return line.Op != patch.Added })
		hadCR := old >= 0 && hunk.Lines[old].CR
		for _, line := range hunk.Lines {
			if line.Op == patch.Added && line.CR != hadCR || line.Op != patch.Context && line.NoNewline {
				fmt.Fprintln(text, line)
			}
		}
		// Where the diff's own lines end in CRLF, this is all that shows.
		if before, after := sidesOf(hunk, 0); slices.Equal(before.lines, after.lines) {
			writeLineEdits(text, hunk)
		}
	}
}

// writeExactEdits writes which tokens a hunk replaces, and where. It fails, writing nothing, if that is not sure.
func (p *part) writeExactEdits(text *strings.Builder, hunk patch.Hunk) bool {
	before, after := sidesOf(hunk, 0)
	var start syntax.State
	if sure := p.whole; !sure {
		if start, sure = startOf(before, after, p.Language); !sure {
			return false
		}
	}
	top := before.start == 1 || after.start == 1
	old, oldOK := syntax.Exact(before.lines, p.Language, start, top)
	now, nowOK := syntax.Exact(after.lines, p.Language, start, top)
	if !oldOK || !nowOK {
		return false
	}
	oldTexts, nowTexts := syntax.Texts(old), syntax.Texts(now)
	var next Match
	for _, match := range append(Align(oldTexts, nowTexts), Match{len(old), len(now)}) {
		if match != next {
			writePlace(text, hunk, old, next.Old)
			fmt.Fprintf(text, "%q%q\n", oldTexts[next.Old:match.Old], nowTexts[next.New:match.New])
		}
		next = Match{match.Old + 1, match.New + 1}
	}
	return true
}

// writePlace writes where old[at] begins: after so many tokens of a line.
func writePlace(text *strings.Builder, hunk patch.Hunk, old []syntax.Token, at int) {
	line, column := 0, 0
	if len(old) > 0 {
		line = int(old[max(0, at-1)].Line)
	}
	for column < at && int(old[at-1-column].Line) == line {
		column++
	}
	if hunk.OldStart == 0 {
		text.WriteString(hunk.Section)
	}
	fmt.Fprint(text, hunk.OldStart+line, column)
}

func writeLineEdits(text *strings.Builder, hunk patch.Hunk) {
	number := hunk.OldStart
	for _, line := range hunk.Lines {
		if line.Op != patch.Context || hunk.OldStart == 0 {
			fmt.Fprintf(text, "%d%c%s\n", number, line.Op, line.Text)
		}
		if line.Op != patch.Added {
			number++
		}
	}
}

// reading spells out all that a model may read of the file.
func (p *part) reading() string {
	var text strings.Builder
	fmt.Fprintln(&text, p.Name, p.OldName, p.Language, p.Role, p.Unseen, p.rides)
	for _, hunk := range p.Hunks {
		fmt.Fprintln(&text, hunk.Class, hunk.Method)
		for _, line := range hunk.Lines {
			text.WriteString(string(line.Op) + spelling(line.Statement, p.Language) + "\n")
		}
	}
	return text.String()
}

func (f File) likeness() string {
	var text strings.Builder
	fmt.Fprintln(&text, f.Name, f.OldName, f.Created, f.Deleted, f.Unseen)
	for _, hunk := range f.Hunks {
		anchored := false
		for i, line := range hunk.Lines {
			if line.Op != patch.Context || hunk.isAnchor(i) {
				text.WriteString(string(line.Op) + spelling(line.Statement, f.Language) + "\n")
				anchored = anchored || line.Op == patch.Context
			}
		}
		if !anchored {
			fmt.Fprintln(&text, hunk.Lines[0].Number)
		}
	}
	return text.String()
}

// isAnchor reports whether at most one closing brace parts Lines[i] from a changed statement.
func (h Hunk) isAnchor(i int) bool {
	changed := func(i int) bool { return 0 <= i && i < len(h.Lines) && h.Lines[i].Op != patch.Context }
	return changed(i-1) || changed(i+1) || changed(i-2) && h.Lines[i-1].Kind == syntax.End || changed(i+2) && h.Lines[i+1].Kind == syntax.End
}
