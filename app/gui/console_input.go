package gui

import (
	"fmt"
	"regexp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/model/report"
)

// longestInput is what macOS's terminal takes in a line, less its end. It drops the rest.
const longestInput = 1023

var (
	promptsEnd   = regexp.MustCompile(`[:?>\])] ?$`)
	barsEnd      = regexp.MustCompile(`\[[\d:]+[<,][^\]]*\]? ?$`) // tqdm's, as in "[00:01<00:09, 3.2it/s]"
	secretPrompt = regexp.MustCompile(`(?i)(\b|_)(password|passphrase|secret|token|api[ _-]?key)(\b|_)`)
	yesNoPrompt  = regexp.MustCompile(`(?i)\by(es)?/no?\b`)
)

// consoleInput sends lines to the program. It shows none of them itself: the terminal echoes what
// is to be seen, and so not a password.
type consoleInput struct {
	console *console
	field   *consoleField
	content *fyne.Container
	prompt  string
}

func newConsoleInput(c *console) *consoleInput {
	in := &consoleInput{console: c, field: c.newField("Type to the program, then press Return")}
	in.field.OnSubmitted = func(text string) { in.send(text + "\n") }
	in.field.ActionItem = container.NewWithoutLayout() // or Fyne adds a button to a password, for good
	in.content = container.NewBorder(nil, nil, nil, widget.NewButton("End Input", in.end), in.field)
	in.content.Hide()
	return in
}

func (in *consoleInput) open() bool { return in.console.onInput != nil && !in.console.ended }

// end is Control-D, which ends the input only at the start of a line.
func (in *consoleInput) end() {
	if in.field.Text == "" {
		in.send("\x04")
	} else {
		in.send(in.field.Text + "\n\x04")
	}
}

func (in *consoleInput) send(text string) {
	if !in.open() {
		return
	}
	if len(in.field.Text) > longestInput {
		fix := fmt.Sprintf("A terminal takes %d bytes in a line. Give the program a file instead.", longestInput)
		in.console.ui.showError(report.BadRequest("That line is too long to type", fix))
		return
	}
	in.console.onInput(text)
	in.field.SetText("") // which also leaves nothing to undo
	in.console.view.follow()
}

// update follows the program's last, unfinished line.
func (in *consoleInput) update(prompt string) {
	window := in.console.ui.window.Canvas()
	if in.content.Visible() != in.open() {
		in.content.Hidden = !in.open()
		in.console.content.Refresh()
	}
	if !in.open() {
		if window.Focused() == in.field {
			window.Unfocus()
		}
		return
	}
	isNew := prompt != in.prompt
	in.prompt = prompt
	asks := promptsEnd.MatchString(prompt) && !barsEnd.MatchString(prompt)
	secret := asks && secretPrompt.MatchString(prompt) && !yesNoPrompt.MatchString(prompt)
	// Output from another thread must not uncover what is half typed.
	if secret != in.field.Password && (secret || in.field.Text == "") {
		in.field.Password = secret
		in.field.Refresh()
	}
	if isNew && asks && window.Focused() == nil && window.Overlays().Top() == nil {
		in.focus()
	}
}

// focus reports whether there is a field to type in.
func (in *consoleInput) focus() bool {
	window := in.console.ui.window.Canvas()
	if in.open() && in.console.ui.app.Driver().CanvasForObject(in.field) != nil {
		window.Focus(in.field)
	}
	return window.Focused() == in.field
}
