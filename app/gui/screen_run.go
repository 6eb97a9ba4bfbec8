package gui

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/runs"
	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

const (
	redirectLabel = "Send CUDA to the Mac's GPU"
	tf1Label      = "Run as TensorFlow 1"
	verifyLabel   = "Verify the GPU's numbers against the CPU"

	anyDevice, onlyCPU, onlyGPU = "Whichever the code chooses", "The CPU only", "The GPU, and fail if it goes unused"
)

var deviceOf = map[string]string{anyDevice: "", onlyCPU: report.CPU, onlyGPU: report.GPU}

func (u *ui) askWhatToRun(env string) { u.showRunForm(runs.Options{Env: env}) }

// showRunForm asks what to run and how, starting from some options.
func (u *ui) showRunForm(options runs.Options) {
	ours := lists.Find(u.shelf.envs, func(env report.Env) bool { return env.Managed })
	if options.Env == "" && ours != nil {
		options.Env = ours.Path
	}
	u.page.step = offPath
	u.wait("Opening…", func(context.Context) func() {
		options.Dir = cmp.Or(options.Dir, u.engine.Runs.FolderFor(options.Env))
		onCPU := u.engine.Runs.OnCPUFor(options)
		return func() { newRunForm(u, options, onCPU).show() }
	})
}

type runForm struct {
	ui              *ui
	options         runs.Options // as they came, but for Env
	command, folder *field
	device          *widget.Select

	redirect, asTF1, verify, traceNaN *widget.Check

	onCPU []string        // the project's operations
	stay  []*widget.Check // one for each of those
}

func newRunForm(u *ui, options runs.Options, onCPU []string) *runForm {
	f := &runForm{
		ui: u, options: options, onCPU: onCPU,
		command:  u.newField(commandLine(options), "train.py --epochs 3"),
		folder:   u.newField(options.Dir, ""),
		device:   &widget.Select{Options: []string{anyDevice, onlyCPU, onlyGPU}},
		redirect: &widget.Check{Text: redirectLabel, Checked: options.CUDAAsMPS},
		asTF1:    &widget.Check{Text: tf1Label, Checked: options.TF1},
		verify:   &widget.Check{Text: verifyLabel, Checked: !options.NoVerify},
		traceNaN: &widget.Check{Text: "Find where a NaN begins, which is slow", Checked: options.TraceNaN},
	}
	for label, device := range deviceOf {
		if device == options.Device {
			f.device.Selected = label
		}
	}
	for _, name := range onCPU {
		f.stay = append(f.stay, &widget.Check{Text: "Keep " + name + " on the CPU", Checked: true})
	}
	return f
}

func (f *runForm) show() {
	u := f.ui
	start := primary("Run", nil)
	start.OnTapped = func() { f.submit(start) }
	f.command.OnSubmitted = func(string) { press(start) }
	f.folder.OnSubmitted = f.command.OnSubmitted
	chooseFile := widget.NewButton("Choose File…", func() { u.pickFile(f.takeProgram) })
	chooseFolder := widget.NewButton("Choose…", func() { u.pickFolder(f.folder.SetText) })
	ticks := container.NewVBox(f.redirect, f.asTF1, f.verify, f.traceNaN)
	for _, box := range f.stay {
		ticks.Add(box)
	}
	form := widget.NewForm(
		widget.NewFormItem("Command", container.NewBorder(nil, nil, nil, chooseFile, f.command)),
		widget.NewFormItem("In the folder", container.NewBorder(nil, nil, nil, chooseFolder, f.folder)),
		widget.NewFormItem("Environment", envSelect(u.shelf.envs, "", f.options.Env, func(path string) { f.options.Env = path })),
		widget.NewFormItem("Device", f.device),
		widget.NewFormItem("", ticks),
	)
	about := muted("Give a script, a notebook or any command, as you would in a terminal. It goes on even if you quit MetalReady.")
	u.show(page{
		env: f.options.Env, title: "Run your code", body: scrolling(about, card(form)),
		back: widget.NewButton("Cancel", u.showHome), primary: start,
	})
	if f.command.Text != "" {
		f.command.Append(" ") // puts the cursor where the arguments go
		f.command.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	}
	u.window.Canvas().Focus(f.command)
}

func (f *runForm) takeProgram(path string) {
	f.folder.SetText(filepath.Dir(path))
	f.command.SetText(commandLine(runs.Options{Program: path, Dir: filepath.Dir(path)}))
}

// chosen gives the options of the form, but for the command.
func (f *runForm) chosen() runs.Options {
	options := runs.Options{
		Env: f.options.Env, Dir: strings.TrimSpace(f.folder.Text), Device: deviceOf[f.device.Selected],
		CUDAAsMPS: f.redirect.Checked, TF1: f.asTF1.Checked, NoVerify: !f.verify.Checked, TraceNaN: f.traceNaN.Checked,
	}
	if slices.ContainsFunc(f.stay, func(box *widget.Check) bool { return !box.Checked }) {
		options.OnCPU = []string{runs.NoneOnCPU}
		for i, box := range f.stay {
			if box.Checked {
				options.OnCPU = append(options.OnCPU, f.onCPU[i])
			}
		}
	}
	return options
}

func (f *runForm) submit(start *widget.Button) {
	u, options, line := f.ui, f.chosen(), f.command.Text
	u.startRun(start, func(ctx context.Context) (runs.Options, error) {
		if below, isInHome := strings.CutPrefix(options.Dir+"/", "~/"); isInHome {
			options.Dir = filepath.Join(u.engine.UserHome, below)
		}
		if !filepath.IsAbs(options.Dir) {
			return options, report.BadRequest("It needs a folder to run in", "Choose one, or type its whole path.")
		}
		words, err := parseCommand(ctx, line, options.Dir)
		if err == nil {
			options.Program, options.Args = words[0], words[1:]
		}
		return options, err
	})
}

// runButton starts a run in one click.
func (u *ui) runButton(label string, options func() runs.Options) *widget.Button {
	button := widget.NewButton(label, nil)
	button.OnTapped = func() {
		chosen := options()
		u.startRun(button, func(context.Context) (runs.Options, error) { return chosen, nil })
	}
	return button
}

// startRun leaves the page as it is until the run has begun, so that a refusal loses nothing that was
// typed. Its button is off meanwhile, so that a double click starts one run.
func (u *ui) startRun(button *widget.Button, prepare func(context.Context) (runs.Options, error)) {
	button.Disable()
	from := u.page.body
	u.aside(func(ctx context.Context) func() {
		options, err := prepare(ctx)
		var run report.KeptRun
		if err == nil {
			run, err = u.engine.Runs.Start(ctx, options)
		}
		return func() {
			button.Enable()
			u.showError(err)
			if err == nil && u.page.body == from {
				u.showRun(run.ID)
			}
		}
	})
}
