package curate

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"qtr/data/change"
	"qtr/data/corpus"
	"qtr/data/patch"
)

// conflict is the doubt on a change that is labelled both ways. No protocol uses such a row.
const conflict = "conflict"

type changeOfBug struct{ bug, key string }

// AddPatch adds a patch of a bug that was added, or merges it into the row that makes the
// same change. Its Diff may be a file's raw bytes. One that does not parse is skipped, as from where.
func (b *Builder) AddPatch(where string, row corpus.Patch) {
	parsed, err := storable(&row)
	if err != nil {
		b.Skip(fmt.Errorf("%s: %w", where, err))
		return
	}
	row.Message = cmp.Or(row.Message, parsed.Message)
	row.SameAsDeveloper = row.SameAsDeveloper || (row.Origin == corpus.Developer && row.Correct())
	row.SameCodeAsDeveloper = row.SameCodeAsDeveloper || row.SameAsDeveloper
	row.Tools, row.Origins, row.Sources = union(row.Tools, row.Tool), union(row.Origins, row.Origin), union(row.Sources, row.Source)
	key := changeOfBug{row.Bug, change.Of(parsed).Key()}
	row.CodeKey = key.key[:12]

	b.keyStoredRows(row.Bug)
	same := b.changes[key]
	if i := slices.IndexFunc(same, func(known *corpus.Patch) bool { return known.Label == row.Label }); i >= 0 {
		merge(same[i], &row)
		b.Tally.Duplicates++
		return
	}
	for _, known := range same {
		known.LabelDoubt, row.LabelDoubt, row.CodeKey = conflict, conflict, cmp.Or(known.CodeKey, row.CodeKey)
	}
	if len(same) > 0 {
		b.Tally.Conflicts++
		b.warn(fmt.Errorf("%s is labelled %s, but makes the same change as %s, which is %s; both are kept and marked as a conflict", where, row.Label, same[0].ID, same[0].Label))
	}
	if row.ID == "" {
		row.ID = row.Bug + "_" + key.key[:10]
	}
	for name, n := row.ID, 2; b.patchIDs[row.ID]; n++ {
		row.ID = fmt.Sprintf("%s~%d", name, n)
	}
	b.patchIDs[row.ID], b.changes[key] = true, append(same, &row)
	bug := b.Corpus.Bug(row.Bug)
	row.Benchmark = cmp.Or(row.Benchmark, bug.Benchmark)
	row.Set = bug.Set
	b.Corpus.Patches = append(b.Corpus.Patches, &row)
	b.Tally.Patches++
}

// storable parses a row's diff, and first makes it UTF-8, since JSON holds nothing else.
func storable(row *corpus.Patch) (*patch.Patch, error) {
	parsed, err := patch.Parse([]byte(row.Diff))
	if err != nil || utf8.ValidString(row.Diff) {
		return parsed, err
	}
	row.Diff, row.Message = parsed.String(), cmp.Or(row.Message, parsed.Message)
	if !utf8.ValidString(row.Diff) {
		row.Diff, _ = charmap.ISO8859_1.NewDecoder().String(row.Diff) // Every byte is a character of Latin-1.
		row.DiffEncoding = "latin-1"
	}
	return patch.Parse([]byte(row.Diff))
}

// keyStoredRows computes keys afresh, since a stored code_key may be another release's or program's.
func (b *Builder) keyStoredRows(bug string) {
	for _, row := range b.unkeyed[bug] {
		if key, err := keyOf(row.Diff); err == nil {
			b.changes[changeOfBug{bug, key}] = append(b.changes[changeOfBug{bug, key}], row)
		}
	}
	delete(b.unkeyed, bug)
}

func keyOf(diff string) (string, error) {
	parsed, err := patch.Parse([]byte(diff))
	if err != nil {
		return "", err
	}
	return change.Of(parsed).Key(), nil
}

// merge folds a row into the known one of the same change and label. Where a tool
// made the developer's change, the row is the tool's and keeps the developer's diff beside.
func merge(known, row *corpus.Patch) {
	known.Tools = union(union(known.Tools, known.Tool), row.Tools...)
	known.Origins = union(union(known.Origins, known.Origin), row.Origins...)
	known.Sources = union(union(known.Sources, known.Source), row.Sources...)
	known.QuatrainIDs = union(known.QuatrainIDs, row.QuatrainIDs...)
	known.NonCommercial = known.NonCommercial && row.NonCommercial
	fix := cmp.Or(known.DeveloperFix(), row.DeveloperFix())
	if row.SameAsDeveloper && known.DeveloperFix() == "" {
		known.Message = row.Message
	} else if row.SameAsDeveloper {
		known.Message = cmp.Or(known.Message, row.Message)
	}
	if known.Origin == corpus.Developer && row.Origin != corpus.Developer && !row.PeerOnly {
		known.Diff, known.DiffMade, known.Era, known.LabelBasis = row.Diff, row.DiffMade, row.Era, row.LabelBasis
		known.Tool, known.Origin, known.Source, known.SourcePath = row.Tool, row.Origin, row.Source, row.SourcePath
	}
	if fix != "" && known.Origin != corpus.Developer {
		known.DeveloperDiff, known.SameAsDeveloper, known.SameCodeAsDeveloper = fix, true, true
	}
}
