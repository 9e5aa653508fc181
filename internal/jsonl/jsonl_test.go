package jsonl

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qtr/internal/text"
)

type row struct {
	ID string `json:"id"`
}

// read returns "line id" for each good record, and the first error of any kind.
func read(r io.Reader) (rows []string, first error) {
	for record, err := range Records("f", r) {
		var value row
		if err == nil {
			err = record.Decode(&value)
		}
		if err == nil {
			rows = append(rows, record.String()+" "+value.ID)
		} else if first == nil {
			first = err
		}
	}
	return rows, first
}

func zipped(content string) string {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return buffer.String()
}

func TestEveryFormGivesTheSameRecords(t *testing.T) {
	const plain = "{\"id\":\"é\"}\n\n{\"id\":\"b\"}\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, content := range map[string]string{
		"plain":            plain,
		"no final end":     strings.TrimSpace(plain),
		"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(plain, "\n", "\r"),
		"joined, each BOM": "\ufeff{\"id\":\"é\"}\n\n\ufeff{\"id\":\"b\"}\n",
		"UTF-16":           utf16,
		"gzip":             zipped(plain),
		"array":            "[{\"id\":\"é\"},\n\n{\"ID\":\n\"b\"}]",
		"indented":         "{\n\"id\":\"é\"}\n{\n\"id\":\"b\"\n}\n",
		"wrapped by hand":  "{\"x\":1,\n\"id\":\"é\"}\n{\"id\":\"b\"}",
	} {
		if rows, err := read(strings.NewReader(content)); err != nil || !slices.Equal(rows, []string{"f:1 é", "f:3 b"}) {
			t.Errorf("%s: got %q, %v", name, rows, err)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	const good = "{\"id\":\"a\"}\n"
	for name, test := range map[string]struct {
		content, want string
		goodRows      int
	}{
		"cut line":       {good + "{\"id\":\"b\n" + good, "f:2: not valid JSON", 2},
		"cut first line": {"{\"id\":\"b\n" + good, "f:1: not valid JSON", 1},
		"wrong type":     {good + `{"id":[]}`, `f:2: "id" must be a string, not a JSON array`, 1},
		"open array":     {"[" + good, "not valid JSON", 1},
		"Latin-1":        {good + "{\"id\":\"\xe9\"}\n", "f:2: " + text.ErrEncoding.Error(), 1},
		"cut gzip":       {zipped(good)[:20], "cut short", 0},
		"deep array":     {strings.Repeat("[", 100_000), "max depth", 0},
		"deep line":      {strings.Repeat(`{"a":`, 100_000) + "\n" + good, "max depth", 1},
	} {
		rows, err := read(strings.NewReader(test.content))
		if err == nil || !strings.Contains(err.Error(), test.want) || len(rows) != test.goodRows {
			t.Errorf("%s: got %q, %v", name, rows, err)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestEndlessRecordIsRefused(t *testing.T) {
	if _, err := read(endless('a')); !errors.As(err, new(*text.LimitError)) {
		t.Errorf("got %v", err)
	}
}

func TestGzipBombIsRefused(t *testing.T) {
	bomb := strings.Repeat(zipped(strings.Repeat(" ", 1<<20)+"\n"), 2000)
	if _, err := read(strings.NewReader(bomb)); !errors.Is(err, ErrBomb) {
		t.Errorf("got %v", err)
	}
}

func TestWrittenRowsReadBack(t *testing.T) {
	want := []row{{"<é>"}, {"b\r\n"}}
	for _, name := range []string{"rows.jsonl", "rows.jsonl.gz"} {
		path := filepath.Join(t.TempDir(), name)
		if err := WriteFile(path, want); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadFile[row](path); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func FuzzRecords(f *testing.F) {
	for _, seed := range []string{"{}\n{}", "[{},\n1]", "{\n}", "\xff\xfe{\x00", zipped("{}\n")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		line := 1
		for record, err := range Records("f", strings.NewReader(content)) {
			if err == nil && (record.Line < line || len(record.Data) == 0) {
				t.Fatalf("record %q at line %d follows line %d", record.Data, record.Line, line)
			}
			line = record.Line
		}
	})
}
