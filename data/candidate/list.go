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
	"strconv"
	"strings"
	"unicode"

	"qtr/internal/jsonl"
)

// maxDiffless records without a diff, at the top of a file, show that it is something else.
const maxDiffless = 1000

// readList reads a JSON file. If it is optional, it counts only when some record has a diff.
func (g *gatherer) readList(in input, r io.Reader, isArray bool) error {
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
		hasDiff, err := g.addRow(in, row, form)
		if err != nil {
			return err
		}
		anyDiff = anyDiff || hasDiff
		anyJSON = anyJSON || row.Data[0] == '{' || string(row.Data) == "null"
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

// addRow adds one JSON value of a file: a record, a tool's report, or predictions keyed by their bugs.
func (g *gatherer) addRow(in input, row jsonl.Record, form Form) (hasDiff bool, err error) {
	fields, err := decodeObject(row.Data)
	if err != nil {
		return false, g.addListed(in, row, form, Record{Error: row.Errorf("%w", err).Error()})
	}
	record := fields.record()
	switch {
	case fields.diffField() != "" || record.Ref != "" && !in.optional:
		return true, g.addListed(in, row, form, record)
	case fields["patches"] != nil:
		return true, g.addReport(in, row.Data)
	case record.InstanceID == "":
		if members := membersOf(row.Data, in.optional); members != nil {
			return true, g.addMembers(in, row.Place, members)
		}
	}
	record.Ref, record.Error = "", cmp.Or(record.Error, "the record has no diff")
	return false, g.addListed(in, row, form, record)
}

// membersOf returns the values of an object if they are all records, and nil otherwise.
// In a file that may be anything, a field as common as "diff" or "patch" does not make a record.
func membersOf(data []byte, optional bool) map[string]json.RawMessage {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(data, &members) // It has been decoded once.
	anyDiff := false
	for _, member := range members {
		fields, err := decodeObject(member)
		if err != nil {
			return nil
		}
		field := fields.diffField()
		anyDiff = anyDiff || field != "" && (!optional || field != "diff" && field != "patch")
	}
	if !anyDiff {
		return nil
	}
	return members
}

func (g *gatherer) addMembers(in input, place jsonl.Place, members map[string]json.RawMessage) error {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		record := DecodeRecord(members[key])
		record.InstanceID = cmp.Or(record.InstanceID, key)
		if err := g.addListed(in, jsonl.Record{Place: place, Data: members[key]}, Member, record); err != nil {
			return err
		}
	}
	return nil
}

// addListed adds a record of a file. It keeps the record's JSON, which a filter writes again.
func (g *gatherer) addListed(in input, row jsonl.Record, form Form, record Record) error {
	if in.isCopy(cmp.Or(record.InstanceID, instanceOf(in.path)), record.diff()) {
		return nil
	}
	if isTrajectory(in.path) {
		c := g.fileCandidate(in)
		c.Bug, c.Name = cmp.Or(record.InstanceID, c.Bug), filepath.Join(filepath.Dir(c.Name), instanceOf(in.path)+".diff")
		return g.addRecord(c, record, record.diff())
	}
	c := g.recordCandidate(record, form, row.String())
	if c.Source = row.String(); !in.isStdin && c.Bug == "" {
		c.path = g.set.disk.absolute(in.path)
	}
	return g.addRecord(c, record, row.Data)
}

// addGiven adds the records that the caller has decoded.
func (g *gatherer) addGiven(records []Record) error {
	for i, record := range records {
		if err := g.addRecord(g.recordCandidate(record, Given, strconv.Itoa(i+1)), record, record.diff()); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) addRecord(c *Candidate, record Record, content []byte) error {
	c.Base = record.BaseCommit
	switch {
	case record.Ref != "":
		return g.addRef(c, record.Ref)
	case record.Error != "":
		c.Err, content = errors.New(record.Error), nil
	}
	return g.add(c, content)
}

// recordCandidate names a record that has no id by its ref, by its instance and model, or else by its place.
func (g *gatherer) recordCandidate(record Record, form Form, place string) *Candidate {
	c := &Candidate{ID: record.ID, Bug: strings.TrimSpace(cmp.Or(record.Bug, record.InstanceID)), Form: form}
	if c.ID == "" {
		c.ID = cmp.Or(record.Ref, place)
		if record.InstanceID != "" {
			c.ID = strings.TrimSuffix(record.InstanceID+":"+record.Model, ":")
		}
		if g.madeIDs[c.ID]++; g.madeIDs[c.ID] > 1 {
			c.ID = fmt.Sprintf("%s#%d", c.ID, g.madeIDs[c.ID])
		}
	}
	c.Name = filepath.Join(pathElement(c.Bug), pathElement(c.ID)+".diff")
	return c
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
