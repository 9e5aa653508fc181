package document

import (
	"bytes"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Figure shows curves in the unit square, box plots or stacked bars, whichever is set.
type Figure struct {
	// Name is unique in a document, and names the figure's file.
	Name, Title string
	X, Y        string
	// UnitY makes the Y axis of box plots run from 0 to 1.
	UnitY bool

	Curves []Curve
	Boxes  []Series
	// Bars are stacked; each has a value for every one of Categories.
	Bars       []Series
	Categories []string
}

// A Curve is a line through points.
type Curve struct {
	Name   string
	Points plotter.XYs
	// Reference makes it a grey dashed line, and Marked puts a dot on each point.
	Reference, Marked bool
}

// A Series is named values.
type Series struct {
	Name   string
	Values []float64
}

const (
	figureWidth  = 340
	figureHeight = 270
	legendRow    = 14
)

// colour picks from Okabe and Ito's palette, which colour-blind readers can tell apart.
func colour(i int) color.NRGBA {
	palette := [...]color.NRGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255},
		{204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}}
	return palette[i%len(palette)]
}

// SVG draws the figure, with its legend below the axes so that it hides no data.
func (f Figure) SVG() ([]byte, error) {
	p, legend := plot.New(), plot.NewLegend()
	p.X.Label.Text, p.Y.Label.Text = f.X, f.Y
	for _, style := range []*font.Font{&p.X.Label.TextStyle.Font, &p.Y.Label.TextStyle.Font,
		&p.X.Tick.Label.Font, &p.Y.Tick.Label.Font, &legend.TextStyle.Font} {
		style.Variant, style.Size = "Sans", 10
	}
	for _, add := range []func(*plot.Plot, *plot.Legend) error{f.addCurves, f.addBoxes, f.addBars} {
		if err := add(p, &legend); err != nil {
			return nil, err
		}
	}
	legendHeight := vg.Length(legendRow * (len(f.Curves) + len(f.Bars)))
	canvas := vgsvg.New(figureWidth, figureHeight+legendHeight)
	whole := draw.New(canvas)
	p.Draw(draw.Crop(whole, 4, -8, legendHeight+4, -4))
	legend.Left, legend.Padding = true, 2
	legend.Draw(draw.Crop(whole, 44, 0, 2, 0))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	// The text was measured in Liberation Sans. Few readers have it, but Arial has the same widths.
	return bytes.ReplaceAll(svg.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif")), err
}

func (f Figure) addCurves(p *plot.Plot, legend *plot.Legend) error {
	for i, curve := range f.Curves {
		line, dots, err := plotter.NewLinePoints(curve.Points)
		if err != nil {
			return err
		}
		line.Color, line.Width = colour(i), 1.5
		if curve.Reference {
			line.Color, line.Width, line.Dashes = color.Gray{Y: 130}, 1, []vg.Length{4, 3}
		}
		p.Add(line)
		if curve.Marked {
			dots.Color, dots.Shape = line.Color, draw.CircleGlyph{}
			p.Add(dots)
		}
		legend.Add(curve.Name, line)
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, 0, 1
	}
	return nil
}

func (f Figure) addBoxes(p *plot.Plot, _ *plot.Legend) error {
	var names []string
	for _, series := range f.Boxes {
		if len(series.Values) == 0 {
			continue
		}
		box, err := plotter.NewBoxPlot(48, float64(len(names)), plotter.Values(series.Values))
		if err != nil {
			return err
		}
		fill := colour(len(names))
		box.FillColor = color.NRGBA{fill.R, fill.G, fill.B, 110}
		// Outliers would flatten the boxes, so the axis ends at the whiskers.
		box.Outside, box.Min, box.Max = nil, box.AdjLow, box.AdjHigh
		p.Add(box)
		names = append(names, series.Name)
	}
	if f.UnitY {
		p.Y.Min, p.Y.Max = 0, 1
	}
	if len(names) > 0 {
		p.NominalX(names...)
		p.X.Min, p.X.Max = -0.5, float64(len(names))-0.5
	}
	return nil
}

func (f Figure) addBars(p *plot.Plot, legend *plot.Legend) error {
	var below *plotter.BarChart
	for i, series := range f.Bars {
		bars, err := plotter.NewBarChart(plotter.Values(series.Values), 200/vg.Length(len(f.Categories)))
		if err != nil {
			return err
		}
		bars.Color, bars.LineStyle.Width = colour(i), 0
		if below != nil {
			bars.StackOn(below)
		}
		p.Add(bars)
		p.NominalX(f.Categories...)
		legend.Add(series.Name, bars)
		below = bars
	}
	return nil
}
