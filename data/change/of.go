package change

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"qtr/data/patch"
	"qtr/internal/lang"
	"qtr/internal/syntax"
)

// Of returns the change that a patch makes.
func Of(p *patch.Patch) *Change { return InSource(p, make([]*Versions, len(p.Files))) }

// Versions is a whole file before and after a patch. Before is nil for a new file.
type Versions struct{ Before, After *syntax.File }

// InSource is Of with the source at hand. Where versions[i] is not nil, it belongs to p.Files[i],
// whose hunks must begin outside comments and strings.
func InSource(p *patch.Patch, versions []*Versions) *Change {
	var parts []*part
	for i, written := range p.Files {
		part := newPart(written)
		part.whole = versions[i] != nil
		part.edits = part.certainEdits(versions[i])
		parts = append(parts, part)
	}
	all := slices.Clone(parts)
	parts = slices.DeleteFunc(parts, func(p *part) bool { return p.edits == "" })
	for _, part := range parts {
		part.readLoosely()
	}
	// Where the loose reading shows no fix, what it overlooked is the fix: "x" to "this.x", a directive, a lock file.
	for _, reading := range []func(*part){(*part).readQualifiers, (*part).readAsText, (*part).readRider} {
		if showsFix(parts) {
			break
		}
		for _, part := range parts {
			reading(part)
		}
	}
	c := assemble(parts)
	if !slices.ContainsFunc(c.Files, func(file File) bool { return file.Role != Documentation }) {
		c.parts = all
	}
	return c
}

// WithComments reads reworded comments and docstrings as documentation, for a change that has nothing else but that.
// Any other change is returned as it is.
func (c *Change) WithComments() *Change {
	if c.parts == nil {
		return c
	}
	var parts []*part
	for _, p := range c.parts {
		if p.edits == "" {
			p = new(*p)
			if p.Role, p.Hunks = Documentation, nil; !p.rewords() {
				continue
			}
			p.read(syntax.Reader{})
			p.edits = digest((&patch.Patch{Files: []patch.File{{Hunks: p.written.Hunks}}}).String())
		}
		parts = append(parts, p)
	}
	return assemble(parts)
}

// rewords reports whether more changes than spaces and the marks that begin comments.
func (p *part) rewords() bool {
	words := func(lines []string) string {
		return strings.Join(strings.FieldsFunc(strings.Join(lines, ""), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*#/", r) }), "")
	}
	return slices.ContainsFunc(p.written.Hunks, func(hunk patch.Hunk) bool {
		before, after := sidesOf(hunk, 0)
		return words(before.lines) != words(after.lines)
	})
}

// A part is one file of a patch on its way to a File.
type part struct {
	File
	written patch.File
	// whole is true if the file was at hand.
	whole bool
	place place
	rides bool
	// edits is empty if the file certainly stays the same.
	edits string
}

func newPart(written patch.File) *part {
	p := &part{written: written}
	p.File = File{
		Path: written.Path(), Created: written.Created, Deleted: written.Deleted,
		Moved: written.Renamed || written.Copied, Copied: written.Copied, Unseen: unseenOf(written),
	}
	p.Name, p.Language = identify(written)
	if old := baseName(written.OldPath); p.Moved && old != p.Name {
		p.OldName = old
	}
	p.place = placeOf(written, cmp.Or(p.Name, baseName(written.Path())))
	if p.Name != "" { // the folder of a copy may give its label away
		p.RepositoryPath = p.place.path
	}
	p.Role = roleOf(p.place.inner(), p.Language)
	if p.Name == "" && p.Language != lang.Text {
		p.Role = Source
	}
	isGenerated := p.Name != "" && lang.IsGenerated(p.place.inner()) || looksGenerated(written, p.Language)
	p.rides = isGenerated || p.Unseen == Submodule || p.Unseen == Binary || p.Unseen == Mode && len(written.Hunks) == 0 && !p.Moved
	return p
}

func (p *part) isSeen() bool { return len(p.Hunks) > 0 || p.Created || p.Deleted || p.Moved }

// showsFix reports whether a reading has found the fix. A file that comes or goes, such as a scratch script,
// is the fix only if no source file is edited.
func showsFix(parts []*part) bool {
	code := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return p.rides || p.Role > Data })
	if edited := slices.DeleteFunc(slices.Clone(code), func(p *part) bool { return p.Created || p.Deleted }); len(edited) > 0 {
		code = edited
	}
	return slices.ContainsFunc(code, (*part).isSeen)
}

func (p *part) read(reader syntax.Reader) {
	if len(p.Hunks) == 0 && !p.rides && p.Unseen != Submodule {
		reader.Class = p.Stem()
		if p.Hunks = (hunkReader{reader, p.whole}).read(p.written.Hunks); len(p.Hunks) > 0 {
			p.Language = reader.Language
		}
	}
}

func (p *part) readLoosely() { p.read(syntax.Reader{Language: p.Language}) }

func (p *part) readQualifiers() {
	if p.Language == lang.Java {
		p.read(syntax.Reader{Language: lang.Java, KeepQualifiers: true})
	}
}

func (p *part) readAsText() {
	p.read(syntax.Reader{})
	p.read(syntax.Reader{WholeLines: true})
	if !p.isSeen() && !p.rides && p.Unseen == 0 {
		p.Unseen = Blanks
	}
}

func (p *part) readRider() {
	if p.rides {
		p.rides = false
		p.readLoosely()
		p.readAsText()
	}
}

func assemble(parts []*part) *Change {
	slices.SortFunc(parts, func(a, b *part) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name), cmp.Compare(a.place.path, b.place.path), cmp.Compare(a.edits, b.edits))
	})
	c := &Change{}
	var edits, likenesses []string
	for _, p := range parts {
		c.places, edits = append(c.places, p.place), append(edits, p.edits, p.reading())
		c.hidesContent = c.hidesContent || p.Unseen == Binary && !p.Deleted && p.written.Digest == ""
		switch {
		case p.rides:
			c.Riders = append(c.Riders, p.File)
		case p.isSeen() || p.Unseen != 0:
			c.Files, likenesses = append(c.Files, p.File), append(likenesses, p.likeness())
		}
	}
	slices.Sort(likenesses)
	c.edits, c.likeness = digest(strings.Join(edits, "\x00")), digest(strings.Join(likenesses, "\x00"))
	return c
}
