package gui

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/progress"
)

var stageTitles = map[string]string{
	progress.StageMiniforge: "Install Miniforge",
	progress.StageBuild:     "Build what comes only as source",
	progress.StageDownload:  "Download the packages and check their hashes",
	progress.StageInstall:   "Install the packages",
	progress.StageVerify:    "Verify the environment",
	progress.StageRestore:   "Put the earlier state back",
	progress.StageDelete:    "Delete the files",
	progress.StagePack:      "Write the pack",
	progress.StageUnpack:    "Check and copy the pack's files",
	progress.StageCheck:     "Train ResNet50 and compare the numbers",
}

// showWork shows the screens of a task's work, which its events then fill.
func (t *task) showWork(f flow, stages []string) *workingScreen {
	t.log = newLogView(t.ui)
	screen := newWorkingScreen(t, f, stages)
	t.screen = screen
	screen.markStage("")
	if len(stages) == 0 {
		screen.meter.Hide()
	}
	t.enter(working)
	screen.show(stepInstall, t.heading(), card(screen.stageRows, screen.meter))
	return screen
}

func (t *task) endWork() {
	if t.screen != nil {
		t.screen.events.flush()
		t.screen.ended = true
		t.screen = nil
	}
}

// relay hands events to the UI thread in batches, so that a flood cannot swamp it.
type relay struct {
	post    func(func())
	deliver func([]progress.Event)
	limit   int // of the events that wait, beyond which the oldest are dropped; 0 is none

	mu      sync.Mutex
	pending []progress.Event
}

func (r *relay) send(event progress.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending = append(r.pending, event); len(r.pending) == 1 {
		time.AfterFunc(80*time.Millisecond, func() { r.post(r.flush) })
	} else if r.limit > 0 && len(r.pending) > 2*r.limit {
		r.pending = slices.Delete(r.pending, 0, r.limit)
	}
}

func (r *relay) flush() {
	r.mu.Lock()
	events := r.pending
	r.pending = nil
	r.mu.Unlock()
	if len(events) > 0 {
		r.deliver(events)
	}
}

// workingScreen is the Install screen and then the Check screen of one job.
type workingScreen struct {
	ui       *ui
	task     *task
	log      *logView
	flow     flow
	stages   []string
	events   *relay
	cancel   *widget.Button
	checking bool
	ended    bool

	stageRows *fyne.Container
	bar       *widget.ProgressBar
	status    *widget.RichText
	meter     *fyne.Container // the bar beside its status

	workload, activity, clock *widget.RichText
	chart                     *lossChart
	loss, speed, device       *widget.RichText
}

func newWorkingScreen(t *task, f flow, stages []string) *workingScreen {
	u := t.ui
	s := &workingScreen{ui: u, task: t, log: t.log, flow: f, stages: stages, stageRows: tight(), bar: widget.NewProgressBar()}
	s.events = &relay{post: u.post, deliver: s.handle}
	s.bar.TextFormatter, s.status = func() string { return "" }, unwrapped(muted(""))
	s.meter = container.NewBorder(nil, nil, nil, sized(s.status, 200, 0), container.New(thinLine{}, s.bar))
	s.cancel = widget.NewButton("Cancel", func() {
		s.cancel.SetText("Stopping…")
		s.cancel.Disable()
		t.cancel()
	})
	return s
}

func (s *workingScreen) show(at step, title string, top fyne.CanvasObject) {
	body := container.NewBorder(container.NewVBox(top, sized(&fyne.Container{}, 0, 2)), nil, nil, nil, s.log.content)
	// Cancel is not the way back, so that a stray Escape cannot stop a long download.
	s.task.present(page{step: s.flow.at(at), title: title, body: body, back: s.ui.goOnButton(), others: []*widget.Button{s.cancel}})
}

func (s *workingScreen) markStage(current string) {
	now := slices.Index(s.stages, current)
	s.stageRows.RemoveAll()
	for i, id := range s.stages {
		label, mark := muted(stageTitles[id]), fyne.CanvasObject(widget.NewIcon(theme.NewDisabledResource(theme.RadioButtonIcon())))
		if i < now {
			_, done := look("pass")
			label, mark = paragraph(stageTitles[id]), widget.NewIcon(done)
		} else if i == now {
			label, mark = strong(stageTitles[id]), widget.NewIcon(theme.NewPrimaryThemedResource(theme.NavigateNextIcon()))
		}
		s.stageRows.Add(container.NewBorder(nil, nil, inset(mark, 7, 0), nil, label))
	}
	s.setBar(float64(max(0, now))/float64(max(1, len(s.stages))), fmt.Sprintf("Step %d of %d", max(0, now)+1, len(s.stages)))
}

func (s *workingScreen) setBar(value float64, status string) {
	setText(s.status, status)
	s.bar.SetValue(value)
	if !s.ended {
		s.task.status, s.task.fraction = s.briefly(status), value
		s.ui.sidebar.activity.refresh()
	}
}

// briefly words the progress for the sidebar.
func (s *workingScreen) briefly(status string) string {
	doing := s.task.title
	if s.checking {
		doing = "Checking"
	} else if s.task.name == "" { // the row is headed by that word
		return status
	}
	return strings.TrimSuffix(doing+" · "+status, " · ")
}

func (s *workingScreen) showCheck() {
	s.checking, s.chart, s.workload, s.activity = true, newLossChart(nil), strong(""), clipped(muted(""))
	figure := func(caption string) (*widget.RichText, fyne.CanvasObject) {
		value := unwrapped(styled("–", theme.SizeNameHeadingText, theme.ColorNameForeground, true))
		return value, card(tight(unwrapped(muted(caption)), value))
	}
	var tiles [4]fyne.CanvasObject
	s.loss, tiles[0] = figure("Loss")
	s.speed, tiles[1] = figure("Images a second")
	s.device, tiles[2] = figure("Device")
	s.clock, tiles[3] = figure("Time gone")
	s.setBar(0, "")
	s.ui.tasksChanged() // a check leaves the turn to others
	s.show(stepCheck, strings.TrimSpace("Checking "+s.task.name), column(container.NewGridWithColumns(len(tiles), tiles[:]...), card(tight(s.workload, s.activity), s.chart, s.meter)))
	s.tick(time.Now())
}

// tick keeps the clock going for as long as the job runs.
func (s *workingScreen) tick(began time.Time) {
	if s.ended {
		return
	}
	gone := time.Since(began)
	setText(s.clock, progress.Clock(gone))
	time.AfterFunc(time.Second-gone%time.Second, func() { s.ui.post(func() { s.tick(began) }) })
}

func (s *workingScreen) showActivity(text string) {
	if s.checking {
		first, size := utf8.DecodeRuneInString(text)
		if text != "" {
			text = string(unicode.ToUpper(first)) + text[size:] + "…"
		}
		setText(s.activity, text)
	}
}

func (s *workingScreen) handle(events []progress.Event) {
	var lines []string
	var transfer *progress.Transfer
	for _, event := range events {
		switch event := event.(type) {
		case progress.Line:
			lines = append(lines, string(event))
		case progress.Transfer:
			transfer = &event
		case progress.Stage:
			transfer = nil
			s.stage(event)
		case progress.Activity:
			s.showActivity(string(event))
		case progress.Training:
			s.training(event)
		}
	}
	if transfer != nil {
		s.setBar(float64(transfer.Done)/float64(max(1, transfer.Total)), transfer.String())
	}
	s.log.append(lines...)
}

func (s *workingScreen) stage(stage progress.Stage) {
	if stage.ID != progress.StageCheck {
		if slices.Contains(s.stages, stage.ID) { // a plan cannot foresee every one
			s.markStage(stage.ID)
		}
		return
	}
	if !s.checking {
		s.showCheck()
	} else {
		s.setBar(1, "Running…")
	}
	setText(s.workload, stage.Title)
}

func (s *workingScreen) training(step progress.Training) {
	if !s.checking {
		s.showCheck()
	}
	if step.Step == 1 {
		s.chart.reset() // a check may train a second time
	}
	s.chart.add(step.Loss, step.Steps)
	setText(s.loss, fmt.Sprintf("%.3f", step.Loss))
	setText(s.device, step.Device)
	status := fmt.Sprintf("Step %d of %d", step.Step, step.Steps)
	if step.ImagesPerSecond > 0 {
		setText(s.speed, fmt.Sprintf("%.0f", step.ImagesPerSecond))
	}
	if step.Left >= time.Second {
		status += fmt.Sprintf(", %s left", step.Left.Round(time.Second))
	}
	s.setBar(float64(step.Step)/float64(step.Steps), status)
}

// thinLine lays a progress bar out as a line across the middle of its space.
type thinLine struct{}

func (thinLine) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(80, 8) }

func (l thinLine) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	height := l.MinSize(nil).Height
	objects[0].Move(fyne.NewPos(theme.InnerPadding(), (size.Height-height)/2))
	objects[0].Resize(fyne.NewSize(size.Width-theme.InnerPadding(), height))
}
