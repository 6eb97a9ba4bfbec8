package gui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/inspect"
	"metalready/probes/model/report"
)

// reader explains one log, as from the environment that the options name.
type reader func(context.Context, inspect.ExplainOptions) (*report.Report, error)

func (u *ui) showExplain() { u.showExplainFrom("") }

// showExplainFrom takes a log from the clipboard or a file, as of a recorded machine or else this
// one. It has no text field, because one takes seconds for each thousand lines.
func (u *ui) showExplainFrom(recording string) {
	options := inspect.ExplainOptions{From: recording}
	paste, open := func() { u.explainClipboard(options) }, func(path string) { u.explainFile(path, options) }
	title := "Explain an error"
	if recording != "" {
		title += " of the other Mac"
	}
	centred := func(text *widget.RichText) fyne.CanvasObject { return container.NewCenter(unwrapped(text)) }
	target := container.NewStack(newPanel(colorCard, 0xff, 10), container.NewCenter(container.NewVBox(
		sized(widget.NewIcon(theme.NewColoredResource(theme.FileTextIcon(), colorMuted)), 64, 64),
		centred(strong("Copy the whole error and paste it here, or drop a file on this window")),
		centred(muted("Logs, notebooks and crash reports all work. The log stays on this machine.")),
	)))
	choose := widget.NewButton("Choose File…", func() { u.pickFile(open) })
	u.show(page{
		place: explainPlace, title: title, body: target, back: widget.NewButton("Back", u.showHome), others: []*widget.Button{choose},
		primary: primary("Paste", paste), paste: paste, drop: open,
	})
}

func (u *ui) explainClipboard(options inspect.ExplainOptions) {
	log := u.app.Clipboard().Content()
	u.explain(options, func(ctx context.Context, options inspect.ExplainOptions) (*report.Report, error) {
		return u.engine.Inspect.Explain(ctx, strings.NewReader(log), options)
	})
}

func (u *ui) explainFile(path string, options inspect.ExplainOptions) {
	u.explain(options, func(ctx context.Context, options inspect.ExplainOptions) (*report.Report, error) {
		return u.engine.Inspect.ExplainFile(ctx, path, options)
	})
}

// explain shows the answer under a list of environments. Picking one reads the log again.
func (u *ui) explain(options inspect.ExplainOptions, read reader) {
	u.page.step, u.page.env, u.page.place = offPath, "", explainPlace
	u.wait("Reading…", func(ctx context.Context) func() {
		result, err := read(ctx, options)
		if err != nil {
			return u.thenShow(nil, err)
		}
		envs := u.engine.Inspect.Envs().Envs
		return func() {
			u.log = nil
			lead := envPicker(envs, cmp.Or(pathOf(result.Env), options.Env), func(picked string) {
				options.Env, options.NoEnv = picked, picked == ""
				u.explain(options, read)
			})
			if len(result.AskOnline) > 0 {
				lead = append(lead, indexOffer(result.AskOnline, func() {
					options.Online = true
					u.explain(options, read)
				}))
			}
			u.showResult(result, flow{}, lead...)
		}
	})
}

// indexOffer says what would leave this machine, beside the button that allows it.
func indexOffer(packages []string, ask func()) fyne.CanvasObject {
	words := tight(strong("Your package index may settle this"), muted("It is asked about "+report.Few(packages)+". The log is not sent."))
	return card(container.NewBorder(nil, nil, nil, container.NewCenter(widget.NewButton("Ask the Index", ask)), words))
}

// envPicker gives nothing where there is no environment to pick.
func envPicker(envs []report.Env, chosen string, pick func(path string)) []fyne.CanvasObject {
	if len(envs) == 0 {
		return nil
	}
	picker := envSelect(envs, "I do not know", chosen, pick)
	words := tight(strong("Which environment did it come from?"), muted("Knowing that makes the answer surer, and lets MetalReady apply the cure."))
	return []fyne.CanvasObject{card(container.NewBorder(nil, nil, nil, container.NewCenter(sized(picker, 190, 0)), words))}
}

// envSelect lists environments by name, after the choice of none if that has a label.
func envSelect(envs []report.Env, none, chosen string, pick func(path string)) *widget.Select {
	picker := &widget.Select{PlaceHolder: cmp.Or(none, "Choose one")}
	var paths []string
	if none != "" {
		envs = append([]report.Env{{Name: none}}, envs...)
	}
	for _, env := range envs {
		label := env.Name
		if slices.Contains(picker.Options, label) {
			label = env.Path
		}
		if picker.Options, paths = append(picker.Options, label), append(paths, env.Path); env.Path == chosen {
			picker.Selected = label
		}
	}
	picker.OnChanged = func(string) { pick(paths[picker.SelectedIndex()]) }
	return picker
}
