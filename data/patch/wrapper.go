package patch

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// Split returns the rival diffs in a repair tool's report: the JSON of Astor,
// RepairThemAll or SWE-bench, or Astor's KEY=value text. A candidate without a
// diff is an empty string. For any other file, isReport is false.
func Split(data []byte) (diffs []string, isReport bool) {
	source, err := decode(data)
	if err != nil {
		return nil, false
	}
	return unwrap(source)
}

func unwrap(source string) ([]string, bool) {
	if start := strings.TrimSpace(source); start != "" && strings.ContainsRune(`{["`, rune(start[0])) {
		if diffs, ok := unwrapJSON(start); ok {
			return diffs, true
		}
	}
	if plain := unescape(source); plain != source {
		return []string{plain}, true
	}
	return unwrapAstorText(source)
}

// A wrapper is any JSON object that tools put diffs in.
type wrapper struct {
	Patches       *[]wrapper `json:"patches"`
	AstorOriginal *string    `json:"PATCH_DIFF_ORIG"`
	AstorPrinted  *string    `json:"PATCH_DIFF"`
	ModelPatch    *string    `json:"model_patch"`
	Diff          *string    `json:"diff"`
	Patch         *string    `json:"patch"`
	// Problem marks a benchmark's row, whose Patch is the developer's fix and no candidate.
	Problem json.RawMessage `json:"problem_statement"`
}

func (w wrapper) diffs() []string {
	if w.Patches != nil {
		return diffsOfAll(*w.Patches)
	}
	if w.Problem != nil {
		w.Patch = nil
	}
	for _, diff := range []*string{w.AstorOriginal, w.AstorPrinted, w.ModelPatch, w.Diff, w.Patch} {
		if diff != nil && *diff != "" {
			return []string{unescape(*diff)}
		}
	}
	return nil
}

func diffsOfAll(wrappers []wrapper) []string {
	var diffs []string
	for _, each := range wrappers {
		found := each.diffs()
		if found == nil && each.Patches == nil {
			found = []string{""}
		}
		diffs = append(diffs, found...)
	}
	return diffs
}

func unwrapJSON(source string) (diffs []string, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(source))
	for {
		var err error
		switch source[0] {
		case '{':
			var object wrapper
			err = decoder.Decode(&object)
			diffs = append(diffs, object.diffs()...)
		case '[':
			var objects []wrapper
			err = decoder.Decode(&objects)
			diffs = append(diffs, diffsOfAll(objects)...)
		default:
			var diff string
			if err = decoder.Decode(&diff); err == nil {
				diffs = append(diffs, unescape(diff))
			}
		}
		if err != nil {
			return diffs, errors.Is(err, io.EOF)
		}
	}
}

// resemblesJSON recognises a damaged report by its opening, or by a diff inside a string.
func resemblesJSON(source string) bool {
	return strings.Contains(source, `":`) && (strings.HasPrefix(source, "{") || strings.Contains(source, `\n@@`))
}

// unescape undoes Astor's second JSON escaping, which leaves a diff on one line.
func unescape(diff string) string {
	var plain string
	if line := strings.TrimSpace(diff); !strings.Contains(line, "\n") && strings.Contains(line, `\n`) &&
		json.Unmarshal([]byte(`"`+line+`"`), &plain) == nil {
		return plain
	}
	return diff
}

// unwrapAstorText prefers the diffs against the original source to those
// against Spoon's reprint of it.
func unwrapAstorText(source string) ([]string, bool) {
	for _, key := range []string{"PATCH_DIFF_ORIG=", "PATCH_DIFF="} {
		if !strings.Contains(source, key) {
			continue
		}
		var diffs []string
		for _, value := range strings.Split("\n"+source, "\n"+key)[1:] {
			diffs = append(diffs, unescape(untilNextKey(value)))
		}
		if diffs != nil {
			return diffs, true
		}
	}
	return nil, false
}

func untilNextKey(value string) string {
	end := 0
	for line := range strings.Lines(value) {
		key, _, found := strings.Cut(line, "=")
		if end > 0 && found && len(key) > 1 && strings.Trim(key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" {
			break
		}
		end += len(line)
	}
	return value[:end]
}
