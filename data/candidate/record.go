package candidate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/data/patch"
	"qtr/internal/jsonl"
)

// A Record is a candidate that came as a JSON object, whichever tool wrote it.
type Record struct {
	ID, Bug string
	// Diff, DiffBase64 and Ref are three ways to give the change. A Ref is a branch, a commit or a worktree.
	Diff       string
	DiffBase64 []byte
	Ref        string
	// BaseCommit is the commit that the diff was made against, if the record says.
	BaseCommit string
	// InstanceID is the benchmarks' name for Bug. With Model it makes the id of a record that has none.
	InstanceID, Model string
	// Error says why the record holds no change.
	Error string
}

// diffFields are where tools put the diff. The first that a record has counts, even if it is null.
var diffFields = []string{
	"diff_base64",
	"model_patch", // SWE-bench
	"diff",
	"git_patch", "test_result.git_patch", // OpenHands
	"info.submission",                 // trajectories of SWE-agent, mini-SWE-agent and Moatless
	"generated_patch", "output_patch", // published sets of trajectories
	"fix_patch", // Multi-SWE-bench
	"patch",
	"prediction",
}

// DecodeRecord reads one JSON object. Whatever is wrong with it is in the result's Error.
func DecodeRecord(data []byte) Record {
	fields, err := decodeObject(data)
	if err != nil {
		return Record{Error: err.Error()}
	}
	return fields.record()
}

// An object is a JSON object, with its keys in lower case.
type object map[string]json.RawMessage

func decodeObject(data []byte) (object, error) {
	var fields object
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, jsonl.Explain(err)
	}
	for key, value := range fields {
		if lower := strings.ToLower(key); fields[lower] == nil {
			fields[lower] = value
		}
	}
	return fields, nil
}

// at returns the value at a path such as "info.submission", or nil.
func (o object) at(path string) json.RawMessage {
	key, rest, nested := strings.Cut(path, ".")
	if !nested || o[key] == nil {
		return o[key]
	}
	inner, _ := decodeObject(o[key]) // Any other value has no fields.
	return inner.at(rest)
}

// name returns the first name at any of the paths. Lists made from tables often hold one as a number, even as 7.0.
func (o object) name(paths ...string) string {
	for _, path := range paths {
		value, name := o.at(path), ""
		if len(value) > 0 && json.Unmarshal(value, &name) != nil && !strings.ContainsRune("[{", rune(value[0])) {
			name = strings.TrimSuffix(string(value), ".0")
		}
		if name = strings.TrimSpace(name); name != "" {
			return name
		}
	}
	return ""
}

// isBenchmarkRow recognises a bug of SWE-bench or Multi-SWE-bench, whose patch is the developer's fix.
func (o object) isBenchmarkRow() bool {
	return o["problem_statement"] != nil || o["resolved_issues"] != nil
}

// diffField names the field that holds the candidate's diff, or is "".
func (o object) diffField() string {
	at := slices.IndexFunc(diffFields, func(path string) bool {
		switch path {
		case "diff_base64":
			return len(o[path]) > len(`null`)
		case "patch", "fix_patch":
			return o[path] != nil && !o.isBenchmarkRow()
		case "prediction":
			return o[path] != nil && o["instance_id"] != nil
		}
		return o.at(path) != nil
	})
	if at < 0 {
		return ""
	}
	return diffFields[at]
}

func (o object) record() Record {
	r := Record{
		ID: o.name("id"), Bug: o.name("bug"), BaseCommit: o.name("base_commit"),
		InstanceID: o.name("instance_id", "info.instance_id", "ds.instance_id"),
		Model:      o.name("model_name_or_path", "model_name", "metadata.llm_config.model"),
	}
	if org, repo, number := o.name("org"), o.name("repo"), o.name("number"); r.InstanceID == "" && org != "" && repo != "" && number != "" {
		r.InstanceID = org + "__" + repo + "-" + number
	}
	// SWE-agent names its environment for the instance, or else "main".
	if environment := o.name("environment"); r.InstanceID == "" && o["trajectory"] != nil && strings.Contains(environment, "__") {
		r.InstanceID = environment
	}
	if err := o.readDiff(&r); err != nil {
		if r.Ref = o.name("ref"); r.Ref == "" {
			// An agent that gave up says why.
			r.Error = cmp.Or(o.name("error"), err.Error())
		}
	}
	return r
}

func (o object) readDiff(r *Record) error {
	field := o.diffField()
	switch value := o.at(field); {
	case field == "" && o.isBenchmarkRow():
		return errors.New(`the record is a bug, not a candidate: it has no "diff" or "model_patch", and its patch is the developer's fix`)
	case field == "":
		return errors.New(`the record has no "diff" or "model_patch"`)
	case string(value) == "null":
		return fmt.Errorf("%q is null, so there is no diff", field)
	case field == "diff_base64":
		if json.Unmarshal(value, &r.DiffBase64) != nil {
			r.DiffBase64 = nil
			return errors.New(`"diff_base64" must be a string in base64`)
		}
	case json.Unmarshal(value, &r.Diff) != nil:
		return fmt.Errorf("%q must be a string", field)
	case r.Diff == "":
		return patch.ErrEmpty
	}
	return nil
}

// diff returns the bytes of the record's diff.
func (r *Record) diff() []byte {
	if len(r.DiffBase64) > 0 {
		return r.DiffBase64
	}
	return []byte(r.Diff)
}
