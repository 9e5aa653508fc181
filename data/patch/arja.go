package patch

import (
	"slices"
	"strings"
)

// arjaEdits reads the list of edits that Arja writes unless it is asked for a diff:
//
//	1 Replace /src/Solver.java 72
//	Faulty:
//	return solve(min,max);
//	Seed:
//	return solve(f,min,max);
//	**************************************************
//
// It returns nothing unless it understands every edit.
func arjaEdits(lines []string) []File {
	var files []File
	for lines = trimBlank(lines); len(lines) > 0 && !strings.HasPrefix(lines[0], "Evaluations:"); {
		words := strings.Fields(lines[0])
		end := slices.Index(lines, strings.Repeat("*", 50))
		seedMark := slices.Index(lines[:max(end, 0)], "Seed:")
		if len(words) < 4 || seedMark < 2 || lines[1] != "Faulty:" {
			return nil
		}
		start, ok := lineNumber(words[len(words)-1])
		if !ok {
			return nil
		}
		faulty, seed := lines[2:seedMark], lines[seedMark+1:end]
		hunk := Hunk{OldStart: start, NewStart: start}
		switch words[1] {
		case "Delete":
			hunk.add(Removed, faulty)
		case "Replace":
			hunk.add(Removed, faulty)
			hunk.add(Added, seed)
		case "InsertBefore":
			hunk.add(Added, seed)
			hunk.add(Context, faulty)
		case "InsertAfter":
			hunk.add(Context, faulty)
			hunk.add(Added, seed)
		default:
			return nil
		}
		if path := strings.Join(words[2:len(words)-1], " "); len(files) == 0 || files[len(files)-1].OldPath != path {
			files = append(files, File{OldPath: path, NewPath: path})
		}
		last := &files[len(files)-1]
		last.Hunks = append(last.Hunks, hunk)
		lines = lines[end+1:]
	}
	return files
}
