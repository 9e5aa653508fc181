package eval

import (
	"gonum.org/v1/plot/plotter"

	"qtr/eval/document"
	"qtr/internal/stats"
)

// curvePoints is about as many points as a printed curve can show.
const curvePoints = 400

// curves draws the first seed's ROC, precision-recall and calibration curves.
func (v *view) curves(suffix, title string, columns []*column) []document.Figure {
	if !bothLabels(v.labels) {
		return nil
	}
	roc := document.Figure{Name: "roc" + suffix, Title: title + ": ROC", X: "Incorrect patches kept", Y: "Correct patches kept"}
	precision := document.Figure{Name: "precision-recall" + suffix, Title: title + ": precision and recall", X: "Recall", Y: "Precision"}
	calibration := document.Figure{Name: "calibration" + suffix, Title: title + ": calibration", X: "Mean score", Y: "Share that is correct"}
	for _, c := range columns {
		if c.coin {
			continue
		}
		kept, precise, bins := plotter.XYs{{}}, plotter.XYs{}, plotter.XYs{}
		cuts := stats.Cuts(v.scores(c, 0), v.labels)
		for i, cut := range cuts {
			if i%(len(cuts)/curvePoints+1) == 0 || i == len(cuts)-1 {
				kept = append(kept, plotter.XY{X: 1 - cut.Specificity(), Y: cut.Recall()})
				precise = append(precise, plotter.XY{X: cut.Recall(), Y: cut.Precision()})
			}
		}
		for _, bin := range stats.Calibration(v.scores(c, 0), v.labels, nil) {
			bins = append(bins, plotter.XY{X: bin.Score, Y: bin.Rate})
		}
		roc.Curves = append(roc.Curves, document.Curve{Name: c.name, Points: kept})
		precision.Curves = append(precision.Curves, document.Curve{Name: c.name, Points: precise})
		calibration.Curves = append(calibration.Curves, document.Curve{Name: c.name, Points: bins, Marked: true})
	}
	rate, diagonal := baseRate(v.labels), plotter.XYs{{}, {X: 1, Y: 1}}
	roc.Curves = append(roc.Curves, document.Curve{Name: "random", Points: diagonal, Reference: true})
	precision.Curves = append(precision.Curves, document.Curve{Name: "random", Points: plotter.XYs{{Y: rate}, {X: 1, Y: rate}}, Reference: true})
	calibration.Curves = append(calibration.Curves, document.Curve{Name: "perfect", Points: diagonal, Reference: true})
	return []document.Figure{roc, precision, calibration}
}
