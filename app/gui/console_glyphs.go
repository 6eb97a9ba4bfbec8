package gui

import (
	"image"
	"image/draw"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// consoleFont is Fyne's own, which unlike the theme's has the blocks and lines of progress bars.
var consoleFont = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(theme.DefaultTextMonospaceFont().Content())
	if err != nil {
		panic(err) // it is part of the program
	}
	return parsed
})

// glyphWidth is that font's advance, as a share of its size.
const glyphWidth = 0.602

func hasGlyph(r rune) bool {
	if r <= '~' {
		return true
	}
	index, err := consoleFont().GlyphIndex(nil, r)
	return err == nil && index != 0
}

// glyphs draws letters into cells of one size, in pixels.
type glyphs struct {
	cell  fyne.Size
	face  font.Face
	masks map[glyphKey]*image.Alpha // relative to the cell's corner
}

// glyphKey has the quarter of a pixel at which the cell starts, which keeps the spacing even.
type glyphKey struct {
	r       rune
	quarter int
}

func newGlyphs(cell fyne.Size) *glyphs {
	face, _ := opentype.NewFace(consoleFont(), &opentype.FaceOptions{Size: float64(cell.Width / glyphWidth), DPI: 72}) // never fails
	return &glyphs{cell: cell, face: face, masks: map[glyphKey]*image.Alpha{}}
}

func (g *glyphs) draw(picture *image.RGBA, r rune, row, column int, ink *image.Uniform) {
	left, height := float32(column)*g.cell.Width, int(g.cell.Height)
	corner := image.Pt(int(left), row*height)
	if '█' <= r && r <= '▏' { // eight eighths down to one; the font's would leave seams in a bar
		right := left + g.cell.Width*float32('▏'-r+1)/8
		draw.Draw(picture, image.Rect(corner.X, corner.Y+1, int(right+0.01), corner.Y+height-1), ink, image.Point{}, draw.Src)
		return
	}
	mask := g.mask(glyphKey{r, int(left*4) % 4})
	draw.DrawMask(picture, mask.Rect.Add(corner), ink, image.Point{}, mask, mask.Rect.Min, draw.Over)
}

func (g *glyphs) mask(key glyphKey) *image.Alpha {
	mask := g.masks[key]
	if mask != nil {
		return mask
	}
	mask = &image.Alpha{}
	if hasGlyph(key.r) {
		baseline := fixed.Point26_6{X: fixed.I(key.quarter) / 4, Y: fixed.I(int(g.cell.Height*0.78 + 0.5))}
		area, shape, origin, _, ok := g.face.Glyph(baseline, key.r)
		if ok {
			mask = image.NewAlpha(area)
			draw.Draw(mask, area, shape, origin, draw.Src)
		}
		g.masks[key] = mask
	}
	return mask
}
