package gui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/probes/model/report"
)

func (u *ui) askForName(env report.Env) {
	name := u.newField(env.Name, "")
	ahead := primary("Continue", func() {
		wanted := strings.TrimSpace(name.Text)
		u.drive(flow{verb: "Rename", title: "Renaming"}, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
			return u.engine.PlanRename(ctx, env.Path, wanted)
		})
	})
	name.OnSubmitted = func(string) { press(ahead) }
	u.show(page{title: "Rename " + env.Name, body: scrolling(card(labelled("New name", name))), back: widget.NewButton("Cancel", u.showHome), primary: ahead})
	u.window.Canvas().Focus(name)
	name.TypedShortcut(&fyne.ShortcutSelectAll{})
}
