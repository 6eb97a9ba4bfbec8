package scrollback

import (
	"image/color"

	"github.com/charmbracelet/x/ansi"
)

// Colour is the hue that a program asked for. The view picks a shade that can be read on its
// background, so backgrounds are not kept.
type Colour uint8

// The colours. From Grey on they are in the order of a terminal's own.
const (
	Plain Colour = iota
	Grey
	Red
	Green
	Yellow
	Blue
	Magenta
	Cyan
)

// after gives the colour that follows a "select graphic rendition" sequence.
func (c Colour) after(params ansi.Params) Colour {
	if len(params) == 0 {
		return Plain
	}
	for len(params) > 0 {
		code, used := params[0].Param(0), 1
		switch {
		case code == 0 || code == 39:
			c = Plain
		case 30 <= code && code <= 37, 90 <= code && code <= 97:
			c = hue(ansi.BasicColor(code % 10))
		case code == 38 || code == 48 || code == 58:
			var exact color.Color
			used = max(1, ansi.ReadStyleColor(params, &exact))
			if code == 38 && exact != nil {
				c = hue(ansi.Convert16(exact))
			}
		}
		params = params[min(used, len(params)):]
	}
	return c
}

// hue makes black and white grey, since each would vanish in one of the themes.
func hue(basic ansi.BasicColor) Colour {
	if basic%8 == ansi.White {
		return Grey
	}
	return Grey + Colour(basic%8)
}
