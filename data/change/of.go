package change

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"qtr/data/patch"
	"qtr/internal/syntax"
)

// Of returns the canonical change that a patch makes.
func Of(p *patch.Patch) *Change {
	c := reduce(p, false)
	if c.Empty() {
		// When a qualifier is all that changes, it is the point: "x" to "this.x", or another package's class.
		c = reduce(p, true)
	}
	return c
}

func reduce(p *patch.Patch, keepQualifiers bool) *Change {
	type digested struct {
		File
		digest string
	}
	var files []digested
	for _, written := range p.Files {
		file := fileOf(written, keepQualifiers)
		if len(file.Hunks) > 0 || file.Created || file.Deleted || file.Opaque || file.OldName != "" {
			digest := file.digest()
			if file.Opaque {
				digest += file.Path // nothing else tells such changes apart
			}
			files = append(files, digested{file, digest})
		}
	}
	slices.SortFunc(files, func(a, b digested) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name), cmp.Compare(a.digest, b.digest))
	})
	c, sum := &Change{}, sha256.New()
	for _, file := range files {
		c.Files = append(c.Files, file.File)
		sum.Write([]byte(file.digest))
	}
	c.key = hex.EncodeToString(sum.Sum(nil)[:12])
	return c
}

func fileOf(written patch.File, keepQualifiers bool) File {
	file := File{
		Path: written.Path(), Created: written.Created, Deleted: written.Deleted,
		Opaque: written.Binary || written.ModeChanged || len(written.Hunks) == 0,
	}
	file.Name, file.Language = identify(written)
	file.Role = roleOf(file.Name, file.Language)
	if old := baseName(written.OldPath); (written.Renamed || written.Copied) && old != file.Name {
		file.OldName = old
	}
	reader := hunkReader{Reader: syntax.Reader{Language: file.Language, Class: file.Stem(), KeepQualifiers: keepQualifiers}}
	file.Hunks = reader.read(written.Hunks)
	return file
}
