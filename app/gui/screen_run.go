package gui

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"
	"github.com/kballard/go-shellquote"

	"metalready/app/runs"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// runLines is how many of a program's lines the window holds.
const runLines = 20_000

func (u *ui) chooseProgram(env string) {
	u.pickFile(func(path string) { u.showRunForm(runs.Options{Env: env, Program: path}) })
}

// showRunForm asks how to run a script or a notebook.
func (u *ui) showRunForm(options runs.Options) {
	envs := u.shelf.envs
	if at := slices.IndexFunc(envs, func(env report.Env) bool { return env.Managed }); options.Env == "" && at >= 0 {
		options.Env = envs[at].Path
	}
	picker := envSelect(envs, "", options.Env, func(path string) { options.Env = path })
	program, arguments := u.newField(options.Program, ""), u.newField(shellquote.Join(options.Args...), "--epochs 3")
	module := &widget.Check{Text: "It is a module's name, as after python -m", Checked: options.Module}
	redirect := &widget.Check{Text: "Send code for NVIDIA GPUs (CUDA) to the Mac's GPU", Checked: options.CUDAAsMPS}
	asTF1 := &widget.Check{Text: "It was written for TensorFlow 1", Checked: options.TF1}
	devices := map[string]string{"Whichever the code chooses": "", "The CPU only": report.CPU, "The GPU, and fail if it goes unused": report.GPU}
	device := &widget.Select{Options: []string{"Whichever the code chooses", "The CPU only", "The GPU, and fail if it goes unused"}}
	for label, value := range devices {
		if value == options.Device {
			device.Selected = label
		}
	}
	start := primary("Run", func() {
		var err error
		if options.Args, err = shellquote.Split(arguments.Text); err != nil {
			u.showError(report.BadRequest("A quote in the arguments is not closed", "Write them as you would in a terminal."))
			return
		}
		options.Program, options.Module, options.CUDAAsMPS, options.Device = program.Text, module.Checked, redirect.Checked, devices[device.Selected]
		options.TF1 = asTF1.Checked
		u.run(options)
	})
	program.OnSubmitted, arguments.OnSubmitted = func(string) { press(start) }, func(string) { press(start) }
	form := widget.NewForm(
		widget.NewFormItem("Program", program), widget.NewFormItem("", module), widget.NewFormItem("Arguments", arguments),
		widget.NewFormItem("Environment", picker), widget.NewFormItem("Device", device), widget.NewFormItem("", redirect),
		widget.NewFormItem("", asTF1),
	)
	about := muted("It runs in its own folder, as Python would run it. A notebook is run into a copy. Afterwards you learn whether it used the GPU, and what held it back.")
	u.show(page{title: "Run your code", body: scrolling(about, card(form)), back: widget.NewButton("Cancel", u.showHome), primary: start})
}

// run shows a program's output and the machine's load, and then its report.
func (u *ui) run(options runs.Options) {
	u.beginJob()
	u.log.limit = runLines
	screen := newRunScreen(u, filepath.Base(options.Program))
	events := &relay{post: u.post, deliver: screen.handle, limit: runLines}
	options.Ahead = func(findings []report.Finding) { u.post(func() { screen.showAhead(findings) }) }
	options.Alert = func(sentence string) { u.post(func() { screen.show(notice("fail", sentence)) }) }
	u.background(func(ctx context.Context) func() {
		options.Dir = filepath.Dir(options.Program)
		if options.Module {
			options.Dir = u.engine.Runs.FolderFor(options.Env)
		}
		output := child.Lines(func(line string) { events.send(progress.Line(line)) })
		options.Out, options.Err = output, output
		result, _ := u.engine.Runs.Watch(ctx, options, events.send) // the report tells of any error
		output.Close()
		return func() {
			events.flush()
			u.lastRun = options
			u.refresh()
			u.showResult(result, flow{again: func() { u.showRunForm(options) }})
		}
	})
	u.working = true
}

// runCard gives the facts of a finished run, and saves its report as `run --report` does.
func (u *ui) runCard(result *report.Report) fyne.CanvasObject {
	save := widget.NewButton("Save Report…", func() { u.saveAs("run.json", result.WriteJSON, nil) })
	return card(container.NewBorder(nil, nil, nil, container.NewVBox(save), facts(result.Run.Facts()...)))
}

func (u *ui) runAgainOnMPS() {
	u.lastRun.CUDAAsMPS = true
	u.run(u.lastRun)
}

func (u *ui) runAgainAsTF1() {
	u.lastRun.TF1 = true
	u.run(u.lastRun)
}

func (u *ui) runAgainOnCPU(operations []string) {
	u.lastRun.OnCPU = operations
	u.run(u.lastRun)
}

func (u *ui) runAgainTracingNaN() {
	u.lastRun.TraceNaN = true
	u.run(u.lastRun)
}

// runScreen is shown while the user's program runs.
type runScreen struct {
	ui                          *ui
	gpu, gpuMemory, cpu, memory *gauge
	top                         *fyne.Container
}

func newRunScreen(u *ui, name string) *runScreen {
	percent := func(value float64) string { return fmt.Sprintf("%.0f%%", value) }
	bytes := func(value float64) string { return humanize.Bytes(uint64(value)) }
	s := &runScreen{
		ui: u, gpu: newGauge("GPU", 100, percent), gpuMemory: newGauge("GPU memory (whole Mac)", 1e9, bytes),
		cpu: newGauge("CPU", 100, percent), memory: newGauge("Memory", 1e9, bytes),
	}
	s.top = container.NewVBox(container.NewGridWithRows(1, s.gpu, s.gpuMemory, s.cpu, s.memory))
	stop := widget.NewButton("Stop", nil)
	stop.OnTapped = func() {
		stop.SetText("Stopping…")
		stop.Disable()
		u.abandon()
	}
	u.show(page{title: "Running " + name, body: container.NewBorder(s.top, nil, nil, nil, u.log.content), others: []*widget.Button{stop}})
	return s
}

func (s *runScreen) showAhead(findings []report.Finding) {
	s.show(notice("warn", findings[0].Title+". "+findings[0].Evidence))
}

func (s *runScreen) show(notice fyne.CanvasObject) {
	s.top.Add(notice)
	s.ui.window.Content().Refresh()
}

func (s *runScreen) hiddenGauges() [4]bool {
	return [4]bool{s.gpu.Hidden, s.gpuMemory.Hidden, s.cpu.Hidden, s.memory.Hidden}
}

func (s *runScreen) handle(events []progress.Event) {
	var lines []string
	for _, event := range events {
		switch event := event.(type) {
		case progress.Line:
			lines = append(lines, string(event))
		case progress.Load:
			before := s.hiddenGauges()
			s.gpu.add(event.GPUPercent)
			s.gpuMemory.add(event.GPUBytes)
			s.cpu.add(event.CPUPercent)
			s.memory.add(event.Bytes)
			if s.hiddenGauges() != before {
				s.ui.window.Content().Refresh() // the log and the other gauges must make room
			}
		}
	}
	s.ui.log.append(lines...)
}
