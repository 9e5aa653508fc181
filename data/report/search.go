package report

import (
	"bytes"
	"iter"
	"os"

	"qtr/internal/cache"
	"qtr/internal/jsonl"
)

// Unpacking a benchmark's reports takes as long as scoring a patch, and hashing them a twentieth
// of that. So the rows that a search finds in a file of this size are kept, under the file's content.
const (
	searches                       = cache.Store("report-searches")
	minCachedBytes, maxCachedBytes = 256 << 10, 64 << 20
	maxCachedRows                  = 200
)

// rowsWith yields the rows that hold a text, and always the first, which shows a file of the wrong kind.
func rowsWith(path, text string) iter.Seq2[jsonl.Record, error] {
	return func(yield func(jsonl.Record, error) bool) {
		rows, key := jsonl.File(path), ""
		if info, err := os.Stat(path); err == nil && info.Size() >= minCachedBytes && info.Size() <= maxCachedBytes {
			if content, err := os.ReadFile(path); err == nil {
				rows, key = jsonl.Records(path, bytes.NewReader(content)), cache.Key(path, text, string(content))
			}
		}
		var found []jsonl.Record
		if key != "" && searches.GetJSON(key, &found) {
			for _, row := range found {
				if !yield(row, nil) {
					return
				}
			}
			return
		}
		for row, err := range rows {
			if err == nil && len(found) > 0 && !bytes.Contains(row.Data, []byte(text)) {
				continue
			}
			if !yield(row, err) || err != nil {
				return
			}
			if len(found) <= maxCachedRows {
				found = append(found, row)
			}
		}
		if key != "" && len(found) <= maxCachedRows {
			searches.PutJSON(key, found)
		}
	}
}
