package gui

import (
	"math"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/losses"
)

// printedLossChart draws the losses that a program prints. It stays hidden until there is one.
type printedLossChart struct {
	widget.BaseWidget
	lines  int // that gave a loss
	curves []colouredCurve
}

type colouredCurve struct {
	*losses.Curve
	colour fyne.ThemeColorName
}

func newPrintedLossChart() *printedLossChart {
	c := &printedLossChart{}
	c.Hidden = true
	c.ExtendBaseWidget(c)
	return c
}

func (c *printedLossChart) set(lines int, training, heldOut *losses.Curve) {
	if lines == c.lines {
		return
	}
	c.lines, c.curves = lines, nil
	for _, curve := range []colouredCurve{{training, theme.ColorNamePrimary}, {heldOut, theme.ColorNameWarning}} {
		if curve.Curve != nil {
			c.curves = append(c.curves, curve)
		}
	}
	c.Hidden = len(c.curves) == 0
	c.Refresh()
}

func (c *printedLossChart) CreateRenderer() fyne.WidgetRenderer {
	return &drawing{of: c, least: fyne.NewSize(240, 96), draw: c.draw}
}

func (c *printedLossChart) draw(r *drawing, size fyne.Size) {
	const left, top, margin, fewPoints = 60, 32, 12, 20
	background := &canvas.Rectangle{FillColor: theme.Color(colorCard), CornerRadius: 10}
	background.Resize(size)
	r.objects = append(r.objects, background)
	axis := newLossAxis(c.curves)
	c.drawLegend(r, axis)
	if axis.low > axis.high {
		return // no reading was finite
	}
	at := func(p losses.Point) fyne.Position {
		across := float32(p.At-1) / float32(max(1, c.lines-1))
		return fyne.NewPos(left+across*(size.Width-left-margin), top+float32(1-axis.share(p.Value))*(size.Height-top-margin))
	}
	for _, value := range []float64{axis.low, axis.high} {
		y := at(losses.Point{Value: value}).Y
		r.line(fyne.NewPos(left, y), fyne.NewPos(size.Width-margin, y), theme.ColorNameSeparator, 1)
		r.label(strconv.FormatFloat(value, 'g', 3, 64), fyne.NewPos(margin, y-8))
	}
	for _, curve := range c.curves {
		for i, point := range curve.Points {
			if i > 0 {
				r.line(at(curve.Points[i-1]), at(point), curve.colour, 1.5)
			}
			if len(curve.Points) <= fewPoints {
				dot := canvas.NewCircle(theme.Color(curve.colour))
				dot.Resize(fyne.NewSquareSize(5))
				dot.Move(at(point).SubtractXY(2.5, 2.5))
				r.objects = append(r.objects, dot)
			}
		}
	}
}

func (c *printedLossChart) drawLegend(r *drawing, axis lossAxis) {
	const gap = 14
	at := fyne.NewPos(12, 6)
	for _, curve := range c.curves {
		colour := curve.colour
		if math.IsNaN(curve.Latest) || math.IsInf(curve.Latest, 0) {
			colour = theme.ColorNameError
		}
		words := curve.Name + " " + strconv.FormatFloat(curve.Latest, 'g', 4, 64)
		legend := &canvas.Text{Text: words, Color: theme.Color(colour), TextSize: theme.CaptionTextSize(), TextStyle: fyne.TextStyle{Bold: true}}
		legend.Move(at)
		r.objects = append(r.objects, legend)
		at.X += legend.MinSize().Width + gap
	}
	if axis.logarithmic() {
		r.label("log scale", at)
	}
}

// lossAxis spans the values of all curves.
type lossAxis struct{ low, high float64 }

func newLossAxis(curves []colouredCurve) lossAxis {
	axis := lossAxis{math.Inf(1), math.Inf(-1)}
	for _, curve := range curves {
		for _, point := range curve.Points {
			axis = lossAxis{min(axis.low, point.Value), max(axis.high, point.Value)}
		}
	}
	return axis
}

// logarithmic holds where the first steps would press all later ones flat.
func (a lossAxis) logarithmic() bool { return a.low > 0 && a.high > 30*a.low }

// share is how far up a value lies, from 0 to 1.
func (a lossAxis) share(value float64) float64 {
	switch {
	case a.low == a.high:
		return 0.5
	case a.logarithmic():
		return (math.Log(value) - math.Log(a.low)) / (math.Log(a.high) - math.Log(a.low))
	}
	return (value - a.low) / (a.high - a.low)
}
