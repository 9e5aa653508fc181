package document

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/plot/plotter"

	"qtr/internal/stats"
)

const awkward = `=<b>50% of a_b & \x</b>`

func example() *Document {
	table := NewTable("scores", "Scores", "method", "AUC", "lead")
	table.Add(awkward, Estimate(stats.Estimate{Value: 0.75, Low: 0.7, High: 0.8}), Number(math.NaN()))
	table.Add("plain", Count(3), Difference(stats.Estimate{Value: -0.01, Low: math.NaN(), High: math.NaN(), P: 0.4}))
	return &Document{Title: "Example", Sections: []Section{{Title: "Results", Tables: []*Table{table}, Figures: []Figure{
		{Name: "curve", Curves: []Curve{{Name: awkward, Points: plotter.XYs{{}, {X: 1, Y: 1}}, Marked: true}}},
		{Name: "boxes", Boxes: []Series{{"none", nil}, {"same", []float64{2, 2}}}},
		{Name: "nothing", Boxes: []Series{{"none", nil}}},
		{Name: "bars", Categories: []string{"a"}, Bars: []Series{{"low", []float64{1}}, {"high", []float64{2}}}},
	}}}}
}

func TestFolderKeepsTextAsText(t *testing.T) {
	dir := t.TempDir()
	if err := example().WriteFolder(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		PageName:              `=&lt;b&gt;50% of a_b &amp; \x&lt;/b&gt;</th><td>0.750<small>[0.700, 0.800]</small></td><td>-</td>`,
		"tables/scores.csv":   "method,AUC,AUC low,AUC high,lead\n'" + awkward + ",0.75,0.7,0.8,\nplain,3,,,-0.01\n",
		"tables/scores.tex":   `=\textless{}b\textgreater{}50\% of a\_b \& \textbackslash{}x`,
		"figures/curve.svg":   "&lt;b&gt;50%",
		"figures/boxes.svg":   "same",
		"figures/nothing.svg": "<svg",
		"figures/bars.svg":    "Arial",
	} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || !strings.Contains(string(data), want) || strings.Contains(string(data), "NaN") {
			t.Errorf("%s lacks %q, or has NaN (%v):\n%.2000s", name, want, err, data)
		}
		if strings.HasSuffix(name, ".svg") {
			if err := xml.Unmarshal(data, new(struct{})); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestTextAndJSON(t *testing.T) {
	var text bytes.Buffer
	if err := example().WriteText(&text, strings.ToUpper); err != nil {
		t.Fatal(err)
	}
	if want := "PLAIN                    3                     ~ -0.010\n"; !strings.HasSuffix(text.String(), want) {
		t.Errorf("text =\n%s", &text)
	}
	if data, err := json.Marshal(example()); err != nil || !bytes.Contains(data, []byte(`{"value":null}`)) {
		t.Errorf("JSON = %s, %v", data, err)
	}
}
