package gui

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"metalready/app/scrollback"
)

// consoleDrawing paints the rows into one image. As texts they would fill the memory: Fyne keeps
// a texture of each text that it has drawn for a minute, and a busy program gives hundreds a second.
type consoleDrawing struct {
	view    *consoleView
	raster  *canvas.Raster
	picture *image.RGBA
	glyphs  *glyphs
	thumb   *canvas.Rectangle
	objects []fyne.CanvasObject
}

func (v *consoleView) CreateRenderer() fyne.WidgetRenderer {
	d := &consoleDrawing{view: v, thumb: &canvas.Rectangle{CornerRadius: 3}}
	d.raster = canvas.NewRaster(d.paint)
	d.raster.ScaleMode = canvas.ImageScalePixels
	d.Layout(v.Size())
	return d
}

func (d *consoleDrawing) MinSize() fyne.Size           { return fyne.NewSize(420, 72) }
func (d *consoleDrawing) Objects() []fyne.CanvasObject { return d.objects }
func (d *consoleDrawing) Destroy()                     {}

func (d *consoleDrawing) Refresh() {
	d.Layout(d.view.Size())
	d.raster.Refresh()
	d.thumb.Refresh()
	d.view.toEnd.Refresh()
}

func (d *consoleDrawing) Layout(size fyne.Size) {
	v := d.view
	d.raster.Resize(size)

	top, height := v.thumb()
	d.thumb.FillColor = theme.Color(theme.ColorNameInputBorder)
	d.thumb.Move(fyne.NewPos(size.Width-consoleScrollBar+4, top))
	d.thumb.Resize(fyne.NewSize(consoleScrollBar-5, height))
	d.thumb.Hidden = height == 0

	button := v.toEnd.MinSize()
	v.toEnd.Hidden = v.top >= v.lastTop()
	v.toEnd.Resize(button)
	v.toEnd.Move(fyne.NewPos(size.Width-consoleScrollBar-button.Width, size.Height-button.Height))

	d.objects = append(d.foreignLetters(), d.thumb, v.toEnd)
}

// foreignLetters gives the image, and over it what its font lacks. Fyne finds those in the system's fonts.
func (d *consoleDrawing) foreignLetters() []fyne.CanvasObject {
	objects := []fyne.CanvasObject{d.raster}
	cell, shades := d.view.grid().cell, consoleShades()
	d.eachLetter(func(r rune, row, column int, colour scrollback.Colour) {
		if !hasGlyph(r) {
			letter := &canvas.Text{Text: string(r), Color: shades[colour], TextSize: cell.Width / glyphWidth, Alignment: fyne.TextAlignCenter}
			letter.Move(fyne.NewPos(float32(column)*cell.Width, float32(row)*cell.Height))
			letter.Resize(fyne.NewSize(float32(scrollback.Width(r))*cell.Width, cell.Height))
			objects = append(objects, letter)
		}
	})
	return objects
}

func (d *consoleDrawing) eachLetter(visit func(r rune, row, column int, colour scrollback.Colour)) {
	for number, row := range d.view.rows {
		start, next := 0, 0
		for i, r := range []rune(row.Text) {
			width := scrollback.Width(r)
			if width > 0 { // an accent is drawn on the letter before it
				start, next = next, next+width
			}
			colour := scrollback.Plain
			if row.Colours != nil {
				colour = row.Colours[i]
			}
			if r != ' ' {
				visit(r, number, start, colour)
			}
		}
	}
}

func (d *consoleDrawing) paint(width, height int) image.Image {
	v, bounds := d.view, image.Rect(0, 0, width, height)
	if d.picture == nil || d.picture.Rect != bounds {
		d.picture = image.NewRGBA(bounds)
	}
	draw.Draw(d.picture, bounds, image.NewUniform(theme.Color(colorCard)), image.Point{}, draw.Src)
	scale := float32(width) / max(1, v.Size().Width)
	cell := fyne.NewSize(v.grid().cell.Width*scale, float32(math.Round(float64(v.grid().cell.Height*scale))))
	if d.glyphs == nil || d.glyphs.cell != cell {
		d.glyphs = newGlyphs(cell)
	}

	for _, match := range v.matches {
		d.highlight(match, color.NRGBA{R: 0xff, G: 0xc8, A: 0x48})
	}
	d.highlight(v.console.search.current, color.NRGBA{R: 0xff, G: 0x78, A: 0x90})
	d.highlight(v.selection(), color.NRGBA{R: 0x40, G: 0x80, B: 0xff, A: 0x58})

	var inks []*image.Uniform
	for _, shade := range consoleShades() {
		inks = append(inks, image.NewUniform(shade))
	}
	d.eachLetter(func(r rune, row, column int, colour scrollback.Colour) {
		d.glyphs.draw(d.picture, r, row, column, inks[colour])
	})
	return d.picture
}

func (d *consoleDrawing) highlight(span scrollback.Span, tint color.Color) {
	v, cell := d.view, d.glyphs.cell
	for number := max(span.From.Row, v.top); number <= span.To.Row && number < v.top+len(v.rows); number++ {
		row := number - v.top
		runes := []rune(v.rows[row].Text)
		from, to := span.In(number, len(runes))
		left, right := columnsOf(runes[:from]), columnsOf(runes[:to])
		if number < span.To.Row {
			right = scrollback.Columns
		}
		area := image.Rect(int(float32(left)*cell.Width), row*int(cell.Height), int(float32(right)*cell.Width), (row+1)*int(cell.Height))
		draw.Draw(d.picture, area, image.NewUniform(tint), image.Point{}, draw.Over)
	}
}

func columnsOf(runes []rune) (columns int) {
	for _, r := range runes {
		columns += scrollback.Width(r)
	}
	return columns
}

// consoleShades gives each of a program's colours in a shade that can be read in the present theme.
func consoleShades() []color.Color {
	magenta, cyan := color.NRGBA{R: 0xa6, G: 0x26, B: 0xa4, A: 0xff}, color.NRGBA{G: 0x70, B: 0x80, A: 0xff}
	if color.GrayModel.Convert(theme.Color(colorCard)).(color.Gray).Y < 0x80 {
		magenta, cyan = color.NRGBA{R: 0xe5, G: 0x8f, B: 0xe8, A: 0xff}, color.NRGBA{R: 0x56, G: 0xcc, B: 0xd8, A: 0xff}
	}
	return []color.Color{
		scrollback.Plain:   theme.Color(theme.ColorNameForeground),
		scrollback.Grey:    theme.Color(colorMuted),
		scrollback.Red:     theme.Color(theme.ColorNameError),
		scrollback.Green:   theme.Color(theme.ColorNameSuccess),
		scrollback.Yellow:  theme.Color(theme.ColorNameWarning),
		scrollback.Blue:    theme.Color(theme.ColorNamePrimary),
		scrollback.Magenta: magenta,
		scrollback.Cyan:    cyan,
	}
}
