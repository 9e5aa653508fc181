package advisory

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"qtr/data/report"
	"qtr/internal/filename"
	"qtr/internal/jsonl"
	"qtr/internal/text"
)

// MaxText is the limit of a text or YAML file, and of one advisory's description.
const MaxText = 4 << 20

var (
	jsonStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(\[\s*)?(\{\s*["}]|\]\s*$)`) })
	yamlKeys  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(---\s*)?(schema_version|id|modified): (?s:.*)^(details|summary|affected):`)
	})
	anyID = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(CVE-\d{4}-\d{4,}|GHSA(-[a-z0-9]{4}){3}|[A-Z]{2,12}(-[A-Z]+)?-[A-Za-z0-9-]*\d{4}[-:][A-Za-z0-9:-]+)$`)
	})
)

// IsID reports whether a name has the form of a CVE, GHSA or other OSV id.
func IsID(name string) bool { return anyID().MatchString(name) }

// IDIn returns the id that a name is, or that the address of an advisory's page ends in, or "".
func IDIn(name string) string {
	if strings.HasPrefix(name, "https://") {
		name = strings.TrimRight(name, "/")
		name = strings.TrimSuffix(name[strings.LastIndexAny(name, "/=")+1:], ".html")
	}
	if !IsID(name) {
		return ""
	}
	return name
}

// Read reads the advisories of one file, which errors call name. It may be gzipped, and hold JSON
// records of any known kind, OSV in YAML, or text. A text that only lists ids gives advisories with
// nothing but an ID, for the caller to fetch.
func Read(name string, r io.Reader) ([]*Advisory, error) {
	unpacked, err := jsonl.Unpack(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	buffered := bufio.NewReader(unpacked)
	start, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var all []*Advisory
	if jsonStart().Match(start) || filename.Extension(name) == ".json" && len(start) > 0 {
		all, err = readJSON(name, buffered)
	} else if all, err = readText(name, buffered); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	if err == nil && len(all) == 0 {
		err = fmt.Errorf("%s holds no advisory", name)
	}
	return all, err
}

func readJSON(name string, r io.Reader) ([]*Advisory, error) {
	var all []*Advisory
	for record, err := range jsonl.Records(name, r) {
		if err != nil {
			return nil, err
		}
		found, err := Decode(record.Data)
		if err != nil {
			return nil, record.Errorf("%w", err)
		}
		all = append(all, found...)
	}
	return all, nil
}

func readText(name string, r io.Reader) ([]*Advisory, error) {
	data, err := text.ReadAll(r, MaxText)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, err
	}
	if extension := filename.Extension(name); extension == ".yaml" || extension == ".yml" || extension != ".txt" && extension != ".md" && yamlKeys().Match(data) {
		return decodeYAML(data)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, text.ErrEncoding
	}
	if records := pastedRecords(name, data); records != nil {
		return records, nil
	}
	var listed []*Advisory
	for word := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return strings.ContainsRune(" \t\r\n,;\"", r) }) {
		if !IsID(word) {
			return []*Advisory{FromText(strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), string(data))}, nil
		}
		listed = append(listed, &Advisory{ID: word})
	}
	return listed, nil
}

// pastedRecords reads advisories' JSON from inside a Markdown fence or from under comment lines. For other text it returns nil.
func pastedRecords(name string, data []byte) []*Advisory {
	var rest []byte
	for line := range bytes.Lines(data) {
		if !bytes.HasPrefix(line, []byte("```")) && !bytes.HasPrefix(line, []byte("//")) && !bytes.HasPrefix(line, []byte("#")) {
			rest = append(rest, line...)
		}
	}
	if all, err := readJSON(name, bytes.NewReader(rest)); err == nil && len(all) > 0 && IsID(all[0].ID) {
		return all
	}
	return nil
}

// FromText makes an advisory of any prose, such as a bug report. The first CVE or GHSA id in it becomes an alias.
func FromText(id, prose string) *Advisory {
	a := &Advisory{ID: id, Description: prose}
	for word := range strings.FieldsFuncSeq(strings.ToUpper(prose), func(r rune) bool { return r != '-' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') }) {
		if (strings.HasPrefix(word, "CVE-") || strings.HasPrefix(word, "GHSA-")) && IsID(word) && !IsID(id) {
			a.Aliases = []string{CanonicalID(word)}
			break
		}
	}
	return a.tidy()
}

// Decode reads one JSON value: an OSV, GitHub, CVE or NVD record, an answer of OSV or NVD, an Advisory or a bug report.
func Decode(data []byte) ([]*Advisory, error) {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, jsonl.Explain(err)
	}
	var record interface{ advisories() []*Advisory }
	switch {
	case keys["cveMetadata"] != nil:
		record = new(cveRecord)
	case keys["CVE_data_meta"] != nil:
		record = new(cve4Record)
	case keys["ghsa_id"] != nil:
		record = new(githubRecord)
	case keys["security_advisory"] != nil:
		record = new(githubAlert)
	case keys["vulns"] != nil || keys["results"] != nil && len(keys) == 1:
		record = new(osvAnswer)
	case keys["vulnerabilities"] != nil || keys["CVE_Items"] != nil || keys["cve"] != nil:
		record = new(nvdRecord)
	case keys["descriptions"] != nil:
		record = new(nvdCVE)
	case keys["details"] != nil || keys["modified"] != nil || keys["summary"] != nil && keys["affected"] != nil:
		record = new(osvRecord)
	case keys["description"] != nil && keys["title"] == nil && keys["summary"] == nil:
		record = new(Advisory)
	default:
		record = new(bugReport)
	}
	if err := json.Unmarshal(data, record); err != nil {
		return nil, jsonl.Explain(err)
	}
	all := record.advisories()
	for _, a := range all {
		if a.tidy(); len(a.Description) > MaxText {
			return nil, fmt.Errorf("the description is %w", &text.LimitError{Limit: MaxText})
		} else if a.Description == "" && a.ID == "" {
			return nil, errors.New("not an advisory; give an OSV, GitHub, CVE or NVD record, or plain text")
		}
	}
	return all, nil
}

func (a *Advisory) advisories() []*Advisory { return []*Advisory{a} }
func (c *nvdCVE) advisories() []*Advisory   { return (&nvdRecord{CVE: *c}).advisories() }

type bugReport struct{ report.Record }

func (b *bugReport) advisories() []*Advisory { return []*Advisory{FromReport(b.Report())} }

// FromReport makes an advisory of a bug report.
func FromReport(bug *report.Report) *Advisory {
	return FromText(bug.ID, bug.Title+"\n\n"+bug.Description)
}

func decodeYAML(data []byte) ([]*Advisory, error) {
	var all []*Advisory
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		keepSpelling(&document)
		var value map[string]any
		if err := document.Decode(&value); err != nil {
			return nil, err
		}
		if value == nil {
			continue
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		found, err := Decode(encoded)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
}

// keepSpelling makes scalars strings, so that the version 1.10 does not become 1.1.
func keepSpelling(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" && node.Tag != "!!bool" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepSpelling(child)
	}
}
