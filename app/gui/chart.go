package gui

import (
	"math"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/workload"
)

// lossChart draws the loss of each step, against the loss of guessing.
type lossChart struct {
	widget.BaseWidget
	losses []float64
	steps  int
}

func newLossChart(losses []float64) *lossChart {
	chart := &lossChart{losses: losses, steps: len(losses)}
	chart.ExtendBaseWidget(chart)
	return chart
}

func (c *lossChart) add(loss float64, steps int) {
	if !math.IsNaN(loss) {
		c.losses, c.steps = append(c.losses, loss), steps
	}
	c.Refresh()
}

func (c *lossChart) reset() { c.losses = nil }

func (c *lossChart) CreateRenderer() fyne.WidgetRenderer {
	return &drawing{of: c, least: fyne.NewSize(240, 96), draw: c.draw}
}

func (c *lossChart) draw(r *drawing, size fyne.Size) {
	const left, margin, mostPoints = 34, 10, 200
	// A long run is drawn as the means of equal groups of steps.
	group := max(1, c.steps/mostPoints)
	var means []float64
	top := 8.0
	for losses := range slices.Chunk(c.losses, group) {
		sum := 0.0
		for _, loss := range losses {
			sum += loss
		}
		means = append(means, sum/float64(len(losses)))
		top = max(top, math.Ceil(means[len(means)-1]))
	}
	at := func(share, loss float64) fyne.Position {
		return fyne.NewPos(left+float32(share)*(size.Width-left-margin), margin+float32(1-loss/top)*(size.Height-2*margin))
	}
	for _, loss := range []float64{0, workload.ChanceLoss, top} {
		r.line(at(0, loss), at(1, loss), theme.ColorNameSeparator, 1)
		r.label(strconv.FormatFloat(loss, 'g', 3, 64), at(0, loss).SubtractXY(left-6, 8))
	}
	r.label("nothing learned", at(1, workload.ChanceLoss).SubtractXY(92, 17))
	share := func(i int) float64 { return min(1, float64(i*group)/float64(max(1, c.steps-1))) }
	for i, mean := range means {
		if i > 0 {
			r.line(at(share(i-1), means[i-1]), at(share(i), mean), theme.ColorNamePrimary, 2.5)
		}
		if i == len(means)-1 {
			dot := canvas.NewCircle(theme.Color(theme.ColorNamePrimary))
			dot.Resize(fyne.NewSquareSize(8))
			dot.Move(at(share(i), mean).SubtractXY(4, 4))
			r.objects = append(r.objects, dot)
		}
	}
}

// drawing is a renderer that draws its objects afresh at each layout.
type drawing struct {
	of      fyne.Widget
	least   fyne.Size
	draw    func(*drawing, fyne.Size)
	objects []fyne.CanvasObject
}

func (r *drawing) Layout(size fyne.Size) {
	r.objects = nil
	r.draw(r, size)
}

func (r *drawing) Refresh() {
	r.Layout(r.of.Size())
	canvas.Refresh(r.of)
}

func (r *drawing) MinSize() fyne.Size           { return r.least }
func (r *drawing) Objects() []fyne.CanvasObject { return r.objects }
func (r *drawing) Destroy()                     {}

func (r *drawing) line(from, to fyne.Position, name fyne.ThemeColorName, width float32) {
	r.objects = append(r.objects, &canvas.Line{Position1: from, Position2: to, StrokeColor: theme.Color(name), StrokeWidth: width})
}

func (r *drawing) label(text string, at fyne.Position) {
	label := &canvas.Text{Text: text, Color: theme.Color(colorMuted), TextSize: theme.CaptionTextSize()}
	label.Move(at)
	r.objects = append(r.objects, label)
}
