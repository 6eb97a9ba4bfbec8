package gui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// gauge shows a figure above its recent course. It stays hidden until there is one.
type gauge struct {
	widget.BaseWidget
	value   *widget.RichText
	words   func(float64) string
	course  *courseLine
	content fyne.CanvasObject
}

// newGauge scales its course to at least floor.
func newGauge(caption string, floor float64, words func(float64) string) *gauge {
	g := &gauge{words: words, course: &courseLine{floor: floor}, value: unwrapped(styled("", theme.SizeNameSubHeadingText, theme.ColorNameForeground, true))}
	g.course.ExtendBaseWidget(g.course)
	g.content, g.Hidden = card(tight(clipped(muted(caption)), g.value, g.course)), true
	g.ExtendBaseWidget(g)
	return g
}

func (g *gauge) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(g.content) }

// set takes the readings, oldest first, of which some may be missing.
func (g *gauge) set(readings []*float64) {
	var values []float64
	for _, reading := range readings {
		if reading != nil {
			values = append(values, *reading)
		}
	}
	if values == nil {
		return
	}
	g.course.values = values
	setText(g.value, g.words(values[len(values)-1]))
	g.course.Refresh()
	g.Show()
}

type courseLine struct {
	widget.BaseWidget
	values []float64
	floor  float64
}

func (c *courseLine) CreateRenderer() fyne.WidgetRenderer {
	return &drawing{of: c, least: fyne.NewSize(80, 32), draw: c.draw}
}

func (c *courseLine) draw(r *drawing, size fyne.Size) {
	const margin, fewestSeconds = 6, 20
	values := c.values
	top := slices.Max(append([]float64{c.floor}, values...))
	at := func(second int, value float64) fyne.Position {
		share := float32(second) / float32(max(fewestSeconds, len(values)-1))
		return fyne.NewPos(margin+share*(size.Width-2*margin), float32(1-value/top)*(size.Height-margin)+margin/2)
	}
	r.line(at(0, 0), fyne.NewPos(size.Width-margin, at(0, 0).Y), theme.ColorNameSeparator, 1)
	for i := 1; i < len(values); i++ {
		r.line(at(i-1, values[i-1]), at(i, values[i]), theme.ColorNamePrimary, 2)
	}
}
