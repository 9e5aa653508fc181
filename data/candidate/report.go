package candidate

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"qtr/data/patch"
)

// addReport adds the patches of a tool's JSON report.
func (g *gatherer) addReport(in input, data []byte) (err error) {
	diffs, isReport := patch.Split(data)
	if !isReport {
		return g.addUnreadable(in, errors.New(`"patches" must be a list of objects whose diffs are strings`))
	}
	if in.named && len(g.set.Candidates) == 0 {
		if g.set.report, err = g.set.spool.put(data); err != nil {
			return err
		}
		g.set.reportSize = len(diffs)
	}
	return g.addEntries(in, diffs)
}

// addEntries adds the patches of a tool's report, numbered from 1.
func (g *gatherer) addEntries(in input, diffs []string) error {
	whole := g.fileCandidate(in)
	g.reports[whole.path] = len(diffs) > 0
	for i, diff := range diffs {
		c := *whole
		c.Form, c.entry = Entry, i
		c.ID = fmt.Sprintf("%s#%d", in.path, i+1)
		c.Name = fmt.Sprintf("%s-%d.diff", strings.TrimSuffix(c.Name, filepath.Ext(c.Name)), i+1)
		if err := g.add(&c, []byte(diff)); err != nil {
			return err
		}
	}
	return nil
}

// IsOneReport reports whether the candidates are just those of one JSON report that the user named.
func (s *Set) IsOneReport() bool { return s.reportSize > 0 && s.reportSize == len(s.Candidates) }

// ReportOf returns the fields of that report, with only the given candidates as its patches.
func (s *Set) ReportOf(kept []*Candidate) (map[string]any, error) {
	data, err := s.spool.get(s.report)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	var list struct{ Patches []json.RawMessage }
	if json.Unmarshal(data, &fields) != nil || json.Unmarshal(data, &list) != nil || len(list.Patches) != s.reportSize {
		return nil, fmt.Errorf("cannot write the nested patches of %s again; ask for JSON Lines", s.Candidates[0].Source)
	}
	patches := make([]json.RawMessage, len(kept))
	for i, c := range kept {
		patches[i] = list.Patches[c.entry]
	}
	report := map[string]any{"patches": patches}
	for name, value := range fields {
		if !strings.EqualFold(name, "patches") {
			report[name] = value
		}
	}
	return report, nil
}
