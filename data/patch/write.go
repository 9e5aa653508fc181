package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Reverse returns the patch that undoes p. It has no message, since p's tells of the opposite change.
func (p *Patch) Reverse() *Patch {
	reversed := &Patch{Files: slices.Clone(p.Files)}
	for i := range reversed.Files {
		file := &reversed.Files[i]
		file.OldPath, file.NewPath = file.NewPath, file.OldPath
		file.Created, file.Deleted = file.Deleted, file.Created
		file.OldMode, file.NewMode, file.Digest = file.NewMode, file.OldMode, ""
		file.Hunks = slices.Clone(file.Hunks)
		for j, hunk := range file.Hunks {
			file.Hunks[j] = hunk.reverse()
		}
	}
	return reversed
}

// reverse puts removed lines before added ones, as a diff made the other way round would.
func (h Hunk) reverse() Hunk {
	lines := make([]Line, 0, len(h.Lines))
	var added []Line
	for _, line := range h.Lines {
		switch line.Op {
		case Added:
			lines = append(lines, line.as(Removed))
		case Removed:
			added = append(added, line.as(Added))
		default:
			lines, added = append(append(lines, added...), line), added[:0]
		}
	}
	return Hunk{OldStart: h.NewStart, NewStart: h.OldStart, Section: h.Section, Lines: append(lines, added...)}
}

// sizes counts the hunk's lines before and after the change.
func (h Hunk) sizes() (oldCount, newCount int) {
	for _, line := range h.Lines {
		if line.Op != Added {
			oldCount++
		}
		if line.Op != Removed {
			newCount++
		}
	}
	return oldCount, newCount
}

// String returns the patch as a unified diff with true counts, without its message.
func (p *Patch) String() string {
	var out strings.Builder
	for _, file := range p.Files {
		file.writeHeader(&out)
		for _, hunk := range file.Hunks {
			oldCount, newCount := hunk.sizes()
			header := fmt.Sprintf("@@ -%s +%s @@ %s", formatSpan(hunk.OldStart, oldCount), formatSpan(hunk.NewStart, newCount), hunk.Section)
			out.WriteString(strings.TrimSpace(header) + "\n")
			for _, line := range hunk.Lines {
				out.WriteByte(byte(line.Op))
				out.WriteString(line.raw())
				if line.NoNewline {
					out.WriteString("\n\\ No newline at end of file\n")
				}
			}
		}
	}
	return out.String()
}

func formatSpan(start, count int) string {
	if count == 0 {
		start = max(start-1, 0)
	}
	return fmt.Sprintf("%d,%d", start, count)
}

const plainMode = "100644"

func (f File) writeHeader(out *strings.Builder) {
	if f.Path() == "" {
		// Without a header, its hunks would pass for those of the file before.
		if out.Len() > 0 {
			out.WriteString("diff --git \n")
		}
		return
	}
	oldName, newName := quote("a/"+cmp.Or(f.OldPath, f.NewPath)), quote("b/"+f.Path())
	fmt.Fprintf(out, "diff --git %s %s\n", oldName, newName)
	if f.OldMode != f.NewMode && f.OldMode != "" && f.NewMode != "" {
		fmt.Fprintf(out, "old mode %s\nnew mode %s\n", f.OldMode, f.NewMode)
	}
	switch {
	case f.Created:
		fmt.Fprintf(out, "new file mode %s\n", cmp.Or(f.NewMode, plainMode))
		oldName = noFile
	case f.Deleted:
		fmt.Fprintf(out, "deleted file mode %s\n", cmp.Or(f.OldMode, plainMode))
		newName = noFile
	case f.Renamed:
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quote(f.OldPath), quote(f.NewPath))
	case f.Copied:
		fmt.Fprintf(out, "copy from %s\ncopy to %s\n", quote(f.OldPath), quote(f.NewPath))
	}
	if f.Binary {
		fmt.Fprintf(out, "Binary files %s and %s differ\n", oldName, newName)
	} else if len(f.Hunks) > 0 {
		fmt.Fprintf(out, "--- %s\n+++ %s\n", oldName, newName)
	}
}

func quote(name string) string {
	if quoted := strconv.Quote(name); len(quoted) != len(name)+2 {
		return quoted
	}
	return name
}
