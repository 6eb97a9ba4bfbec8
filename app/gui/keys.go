package gui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// typedKey gives Return to the default button and Escape to the way back.
func (u *ui) typedKey(key *fyne.KeyEvent) {
	overlay := u.window.Canvas().Overlays().Top()
	isReturn := key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter
	switch {
	case key.Name == fyne.KeyEscape:
		u.escape()
	case key.Name == fyne.KeyPageUp:
		turnPage(u.scrollable(), -1)
	case key.Name == fyne.KeyPageDown:
		turnPage(u.scrollable(), 1)
	case isReturn && u.sheet != nil && u.dialog == u.sheet.dialog:
		press(u.sheet.ahead)
	case overlay != nil:
	case isReturn:
		press(u.page.primary)
	case u.page.arrows != nil:
		u.page.arrows(key.Name)
	}
}

func (u *ui) escape() {
	switch {
	case u.window.Canvas().Overlays().Top() == nil:
		u.window.Canvas().Unfocus()
		press(u.page.back)
	case u.dialog != nil:
		u.dialog.Hide()
		if u.sheet != nil { // it lay beneath
			u.dialog = u.sheet.dialog
		}
	}
}

// scrollable is the part of the window that the paging keys act in.
func (u *ui) scrollable() fyne.CanvasObject {
	if overlay := u.window.Canvas().Overlays().Top(); overlay != nil {
		return overlay
	}
	return u.page.body
}

// keyRelay holds the focus for the control that seems to have it. Fyne gives every key to the focused
// control alone, and has no hook before that, so a tick box or a radio button would swallow Return
// and Escape. The relay passes those to the page, and the rest to the control.
type keyRelay struct {
	widget.BaseWidget
	ui      *ui
	control fyne.Focusable
	seen    fyne.Focusable // what last had the focus
	offered bool           // Tab passes it by unless it is being given the focus
}

func newKeyRelay(u *ui) *keyRelay {
	r := &keyRelay{ui: u}
	r.ExtendBaseWidget(r)
	return r
}

// join puts the relay into a dialog, which has a focus of its own.
func (r *keyRelay) join(overlay fyne.CanvasObject) {
	popUp, _ := overlay.(*widget.PopUp)
	if popUp == nil {
		return
	}
	if content, ok := popUp.Content.(*fyne.Container); ok {
		own := newKeyRelay(r.ui)
		content.Objects = append(content.Objects, own)
	}
}

// followFocus runs before each frame, since Fyne tells nobody when the focus moves.
func (r *keyRelay) followFocus() {
	canvas := r.ui.window.Canvas()
	focused := canvas.Focused()
	if focused == r.seen {
		return
	}
	r.seen = focused
	control, isObject := focused.(fyne.CanvasObject)
	if _, isRelay := focused.(*keyRelay); isRelay || !isObject {
		return
	}
	layer := canvas.Overlays().Top()
	if layer == nil {
		layer = canvas.Content()
	}
	scrollIntoView(layer, control)
	if swallowsKeys(focused) {
		walk(layer, nil, func(object fyne.CanvasObject, _ []*container.Scroll) {
			if relay, ok := object.(*keyRelay); ok {
				relay.standIn(focused)
				r.seen = relay
			}
		})
	}
}

func swallowsKeys(control fyne.Focusable) bool {
	switch control.(type) {
	case *widget.Button, *widget.Check, *widget.Select, *widget.List, *widget.Hyperlink:
		return true
	}
	// A radio button and a label's selection have no exported type.
	return slices.Contains([]string{"*widget.radioItem", "*widget.focusSelectable"}, fmt.Sprintf("%T", control))
}

func (r *keyRelay) standIn(control fyne.Focusable) {
	r.control, r.offered = control, true
	r.ui.window.Canvas().Focus(r)
	r.offered = false
}

func (r *keyRelay) TypedKey(key *fyne.KeyEvent) {
	button, isButton := r.control.(*widget.Button)
	switch key.Name {
	case fyne.KeyTab:
		r.moveOn()
	case fyne.KeyReturn, fyne.KeyEnter:
		if isButton { // whoever has tabbed to Cancel does not mean Install
			press(button)
		} else {
			r.ui.typedKey(key)
		}
	case fyne.KeyEscape, fyne.KeyPageUp, fyne.KeyPageDown:
		r.ui.typedKey(key)
	default:
		r.control.TypedKey(key)
	}
}

func (r *keyRelay) moveOn() {
	canvas := r.ui.window.Canvas()
	canvas.Focus(r.control)
	keyboard, isDesktop := r.ui.app.Driver().(desktop.Driver)
	if isDesktop && keyboard.CurrentKeyModifiers()&fyne.KeyModifierShift != 0 {
		canvas.FocusPrevious()
	} else {
		canvas.FocusNext()
	}
	r.ui.keys.followFocus()
}

func (r *keyRelay) TypedShortcut(shortcut fyne.Shortcut) {
	taker, ok := r.control.(fyne.Shortcutable)
	if !ok {
		taker, ok = r.ui.window.Canvas().(fyne.Shortcutable)
	}
	if ok {
		taker.TypedShortcut(shortcut)
	}
}

func (r *keyRelay) TypedRune(char rune) { r.control.TypedRune(char) }
func (r *keyRelay) FocusGained()        { r.control.FocusGained() }
func (r *keyRelay) FocusLost()          { r.control.FocusLost() }
func (r *keyRelay) AcceptsTab() bool    { return true }
func (r *keyRelay) Disabled() bool      { return !r.offered }
func (r *keyRelay) Disable()            {}
func (r *keyRelay) Enable()             {}

func (r *keyRelay) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(&fyne.Container{})
}
