package gui

import (
	"strconv"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

func TestReturnAndEscapeWorkAfterATickOrARadioButton(t *testing.T) {
	box, radio := widget.NewCheck("tick", nil), widget.NewRadioGroup([]string{"one"}, nil)
	for _, control := range []fyne.CanvasObject{box, radio} {
		d := newDriver(t, nil)
		pressed := ""
		d.show(page{
			body: scrolling(control), primary: primary("Go", func() { pressed += "go " }), back: widget.NewButton("Back", func() { pressed += "back" }),
		})
		for !box.Checked && control == box || radio.Selected == "" && control == radio {
			d.key(fyne.KeyTab)
			if d.keys.control != nil && !isButtonOrList(d.keys.control) {
				d.window.Canvas().Focused().TypedRune(' ')
			}
		}
		d.key(fyne.KeyReturn)
		d.key(fyne.KeyEscape)
		if pressed != "go back" {
			t.Errorf("after %T, the keys pressed %q", control, pressed)
		}
	}
}

func isButtonOrList(control fyne.Focusable) bool {
	switch control.(type) {
	case *widget.Button, *widget.List:
		return true
	}
	return false
}

func TestFocusScrollsIntoViewAndPageDownPages(t *testing.T) {
	d := newDriver(t, nil)
	var boxes []fyne.CanvasObject
	for n := range 60 {
		boxes = append(boxes, widget.NewCheck(strconv.Itoa(n), nil))
	}
	scroll := container.NewVScroll(container.NewVBox(boxes...))
	d.show(page{body: scroll})
	height := scroll.Size().Height

	d.key(fyne.KeyPageDown)
	if at := scroll.Offset.Y; at < height/2 || at > height {
		t.Errorf("a page of %v moved by %v", height, at)
	}
	d.key(fyne.KeyPageUp)
	d.window.Canvas().Focus(boxes[49].(fyne.Focusable))
	d.key(fyne.KeyTab)
	if top := boxes[50].Position().Y - scroll.Offset.Y; top < 0 || top+boxes[50].Size().Height > height {
		t.Errorf("the focused box is at %v of %v", top, height)
	}
}
