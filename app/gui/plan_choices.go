package gui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/model/report"
)

// guessCards has a tick box for each package that is only guessed from an import, or else nothing.
// A tick plans the change again.
func (u *ui) guessCards(f flow, plan *report.Plan) []fyne.CanvasObject {
	if !f.takesGuesses || plan == nil {
		return nil
	}
	names := slices.Clone(f.choices.Guesses) // once ticked, the plan no longer calls them guesses
	for _, line := range plan.Requirements {
		if line.Guess {
			names = append(names, line.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	rows := []fyne.CanvasObject{tight(
		strong("Packages that the code imports and the project does not list"),
		muted("A package of the same name may be a stranger's. Tick only those that you know to be meant."),
	)}
	for _, name := range slices.Compact(names) {
		box := &widget.Check{Text: "Install " + name, Checked: slices.Contains(f.choices.Guesses, name)}
		box.OnChanged = func(ticked bool) {
			guesses := slices.DeleteFunc(slices.Clone(f.choices.Guesses), func(other string) bool { return other == name })
			if ticked {
				guesses = append(guesses, name)
			}
			f.choices.Guesses = guesses
			u.drive(f, f.plan)
		}
		rows = append(rows, box)
	}
	return []fyne.CanvasObject{card(rows...)}
}

// myIndexCard offers the user's own index in place of each that a plan asks to contact.
func (u *ui) myIndexCard(f flow, actions []report.Action) fyne.CanvasObject {
	rows := container.NewVBox(muted("If you know that an index is only a mirror, your own can take its place."))
	var hosts []string
	for _, action := range actions {
		if !slices.Contains(hosts, action.Host) { // one host can have several indexes
			hosts = append(hosts, action.Host)
			rows.Add(container.NewHBox(widget.NewButton(action.Label, u.perform(action, "", f))))
		}
	}
	return card(rows)
}

// withMyIndex gives what plans a change again with the user's own index for a host, or nil if it cannot take that.
func (u *ui) withMyIndex(f flow, host string) func() {
	if !f.takesIndex {
		return nil
	}
	f.choices.MyIndexFor = append(slices.Clone(f.choices.MyIndexFor), host)
	return func() { u.drive(f, f.plan) }
}
