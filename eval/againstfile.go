package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"qtr/data/corpus"
	"qtr/data/report"
	"qtr/internal/filename"
	"qtr/internal/jsonl"
	"qtr/internal/sheet"
	"qtr/qa"
)

// An opinion is a line of a user's file: what their method made of one row. With neither score nor verdict, it abstains.
type opinion struct {
	ID      report.Name `json:"id"`
	Score   *float64    `json:"score"`
	Verdict *yesOrNo    `json:"verdict"`
	place   jsonl.Place
}

// yesOrNo is a verdict in any of its usual spellings.
type yesOrNo bool

func (v *yesOrNo) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	return v.set(fmt.Sprint(value))
}

func (v *yesOrNo) set(word string) error {
	label, err := corpus.ParseLabel(word)
	verdict := qa.Verdict(strings.ToLower(strings.TrimSpace(word)))
	if err != nil && verdict != qa.Keep && verdict != qa.Drop {
		return fmt.Errorf(`"verdict" is %.40q; use keep or drop, correct or incorrect, 1 or 0`, word)
	}
	*v = label == corpus.Correct || verdict == qa.Keep
	return nil
}

// readOpinions reads a table if the file's name says that it is one, and JSON otherwise.
func readOpinions(path string) ([]opinion, error) {
	if extension := filename.Extension(path); extension == ".csv" || extension == ".tsv" {
		return readOpinionTable(path)
	}
	var opinions []opinion
	for record, err := range jsonl.File(path) {
		o := opinion{place: record.Place}
		if err == nil {
			err = record.Decode(&o)
		}
		if err != nil {
			return nil, err
		}
		opinions = append(opinions, o)
	}
	return opinions, nil
}

func readOpinionTable(path string) ([]opinion, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var opinions []opinion
	for line, err := range sheet.Read(path, file, "id", "score", "verdict") {
		if err = errors.Join(err, line.Err); err != nil {
			return nil, err
		}
		if len(opinions) == jsonl.MaxRecords {
			return nil, line.Errorf("more than the limit of %d rows", jsonl.MaxRecords)
		}
		o := opinion{ID: report.Name(strings.TrimSpace(line.Cells["id"])), place: line.Place}
		if cell := line.Cells["score"]; !isBlank(cell) {
			o.Score = new(float64)
			*o.Score, err = parseScore(strings.TrimSpace(cell))
		}
		if cell := line.Cells["verdict"]; err == nil && !isBlank(cell) {
			o.Verdict = new(yesOrNo)
			err = o.Verdict.set(cell)
		}
		if err != nil {
			return nil, line.Errorf("%w", err)
		}
		opinions = append(opinions, o)
	}
	return opinions, nil
}

func isBlank(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "nan", "null", "none"}, strings.ToLower(strings.TrimSpace(cell)))
}

// parseScore takes a decimal comma too, unless it could part thousands.
func parseScore(cell string) (float64, error) {
	number := cell
	if whole, part, _ := strings.Cut(cell, ","); len(part) != 3 || strings.TrimPrefix(whole, "-") == "0" {
		number = strings.Replace(cell, ",", ".", 1)
	}
	score, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsInf(score, 0) || math.IsNaN(score) {
		return 0, fmt.Errorf(`"score" is %.40q; write a plain number, such as 0.75`, cell)
	}
	return score, nil
}
