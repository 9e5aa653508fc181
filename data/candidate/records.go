package candidate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"qtr/internal/jsonl"
)

// A record is a candidate in qtr's own shape or in SWE-bench's.
type record struct {
	ID         label `json:"id"`
	Bug        label `json:"bug"`
	InstanceID label `json:"instance_id"`
	Model      label `json:"model_name_or_path"`

	Diff       json.RawMessage `json:"diff"`
	ModelPatch json.RawMessage `json:"model_patch"`
	Patch      json.RawMessage `json:"patch"`

	// Patches marks a tool's report, and ProblemStatement a SWE-bench bug.
	Patches          json.RawMessage `json:"patches"`
	ProblemStatement json.RawMessage `json:"problem_statement"`
}

// A label is a name, which lists made from tables often hold as a number.
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) != nil {
		name = string(data)
	}
	*l = label(strings.TrimSpace(name))
	return nil
}

// diffField returns the field that holds the diff, and its name.
func (r *record) diffField() (json.RawMessage, string) {
	switch {
	case r.ModelPatch != nil:
		return r.ModelPatch, "model_patch"
	case r.Diff != nil:
		return r.Diff, "diff"
	case r.ProblemStatement == nil: // Beside a problem statement, "patch" is the developer's fix.
		return r.Patch, "patch"
	}
	return nil, ""
}

func (r *record) checkDiff() error {
	switch field, name := r.diffField(); {
	case field == nil:
		return errors.New(`the record has no "diff" or "model_patch"`)
	case string(field) == "null":
		return fmt.Errorf("%q is null, so there is no diff", name)
	case field[0] != '"':
		return fmt.Errorf("%q must be a string", name)
	}
	return nil
}

func (r *record) diff() (diff string, err error) {
	field, _ := r.diffField()
	err = json.Unmarshal(field, &diff)
	return diff, err
}

// maxDiffless records without a diff, at the top of a file, show that it is something else.
const maxDiffless = 1000

// readRecords reads a JSON file. If it is optional, it counts only when some record has a diff.
func (g *gatherer) readRecords(in input, r io.Reader, isArray bool) error {
	form := Line
	if isArray {
		form = Element
	}
	first := len(g.set.Candidates)
	var anyJSON, anyDiff bool
	for row, err := range jsonl.Records(in.path, r) {
		if err != nil {
			if in.isList || anyDiff {
				return err
			}
			g.set.Candidates = g.set.Candidates[:first]
			return g.addUnreadable(in, err)
		}
		var fields record
		failure := row.Decode(&fields)
		field, _ := fields.diffField()
		members := map[string]record{}
		switch {
		case failure == nil && field == nil && fields.Patches != nil:
			anyDiff, err = true, g.addReport(in, row.Data)
		case failure == nil && field == nil && json.Unmarshal(row.Data, &members) == nil && anyHasDiff(members):
			anyDiff, err = true, g.addMembers(in, row, members)
		default:
			anyDiff = anyDiff || field != nil
			err = g.addRecord(in, row, form, &fields, failure)
		}
		if err != nil {
			return err
		}
		anyJSON = anyJSON || failure == nil || row.Data[0] == '{' || string(row.Data) == "null"
		if !anyDiff && len(g.set.Candidates)-first == maxDiffless {
			break
		}
	}
	switch found := len(g.set.Candidates) - first; {
	case in.optional && !anyDiff:
		g.set.Candidates = g.set.Candidates[:first]
	case !anyDiff && (found == maxDiffless || found > 0 && !anyJSON):
		return fmt.Errorf(`%s is not a list of candidates; write one {"id", "bug", "diff"} a line`, in.path)
	}
	return nil
}

func anyHasDiff(members map[string]record) bool {
	for _, member := range members {
		if member.ModelPatch != nil {
			return true
		}
	}
	return false
}

// addMembers adds SWE-bench predictions that are keyed by their instance.
func (g *gatherer) addMembers(in input, row jsonl.Record, members map[string]record) error {
	var raw map[string]json.RawMessage
	if err := row.Decode(&raw); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		fields := members[key]
		fields.InstanceID = cmp.Or(fields.InstanceID, label(key))
		if err := g.addRecord(in, jsonl.Record{Place: row.Place, Data: raw[key]}, Member, &fields, nil); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) addRecord(in input, row jsonl.Record, form Form, fields *record, failure error) error {
	c := &Candidate{ID: string(fields.ID), Bug: string(cmp.Or(fields.Bug, fields.InstanceID)), Form: form, Source: row.String()}
	if in.path != "-" && c.Bug == "" {
		c.path = absolute(in.path)
	}
	if c.ID == "" {
		c.ID = g.makeID(fields, row.Place)
	}
	c.Name = filepath.Join(pathElement(c.Bug), pathElement(c.ID)+".diff")
	if c.Err = cmp.Or(failure, fields.checkDiff()); c.Err != nil {
		return g.add(c, nil)
	}
	return g.add(c, row.Data)
}

// makeID names a prediction by its instance and model, and any other record by its place.
func (g *gatherer) makeID(fields *record, place jsonl.Place) string {
	id := place.String()
	if fields.InstanceID != "" {
		id = strings.TrimSuffix(string(fields.InstanceID+":"+fields.Model), ":")
	}
	if g.madeIDs[id]++; g.madeIDs[id] > 1 {
		return fmt.Sprintf("%s#%d", id, g.madeIDs[id])
	}
	return id
}

// pathElement makes any text one plain element of a path.
func pathElement(name string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r) {
			return r
		}
		return '_'
	}, name)
	return strings.ToValidUTF8(strings.TrimLeft(plain[:min(len(plain), 200)], ".-"), "")
}
