package gui

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2/widget"

	"metalready/app/job"
	"metalready/probes/model/report"
)

// phase is how far a task has come. The sidebar lists it in all but the first and the last.
type phase int

const (
	unbegun     phase = iota // it is being planned or read, and ends when its page is left
	queued                   // other work is in its way
	working                  // it holds locks
	replanning               // after a wait, or after the change that prepared for it
	questioning              // that plan waits for the user
	finished                 // its result waits for the user
	interrupted              // the app quit during it, and it can be resumed
	over
)

// task is a change or a check, which goes on while the user is elsewhere. It has a page of its own,
// and never puts that in front of another. Its fields belong to the UI thread.
type task struct {
	ui        *ui
	title     string // such as Installing
	name, env string // of the environment or the project, and the former's path, once they are known
	changes   bool
	phase     phase
	cancel    context.CancelFunc

	page    page
	sheet   *sheet // stands in for the page while a small change is planned
	screen  *workingScreen
	log     *logView
	outcome func() // shows the result

	status   string // for the sidebar
	verdict  string
	fraction float64

	recheck   func()   // looks again at what it is queued behind
	agreed    []string // the terms of the plans that the user has said yes to
	installID string   // of what is stored for resuming it
	resumable bool
	resume    func()
}

func (u *ui) newTask(title string) *task { return &task{ui: u, title: title, cancel: func() {}} }

// start runs work off the UI thread, then the function that it returns on it, unless the task was dropped.
func (t *task) start(work func(context.Context) (then func())) {
	u := t.ui
	ctx, cancel := context.WithCancel(u.lasting)
	t.cancel = cancel
	u.running.Go(func() {
		defer cancel()
		then := work(ctx)
		u.post(func() {
			if t.phase != over {
				then()
			}
		})
	})
}

// onUIThread waits for the UI thread to do something, and reports false if ctx ended first.
func onUIThread(ctx context.Context, u *ui, do func()) bool {
	done := make(chan struct{})
	u.post(func() {
		if ctx.Err() == nil {
			do()
			close(done)
		}
	})
	select {
	case <-done:
		return true
	case <-ctx.Done():
		return false
	}
}

// concern notes which environment or project a plan is for.
func (t *task) concern(proposal *report.Report) {
	if env := proposal.Env; env != nil {
		t.name, t.env = env.Name, env.Path
	} else if plan := proposal.Plan; plan != nil && plan.Project != nil {
		t.name = filepath.Base(plan.Project.Folder)
	}
}

func (t *task) heading() string {
	if t.name != "" && strings.Contains(t.title, " ") {
		return t.title + ": " + t.name
	}
	return strings.TrimSpace(t.title + " " + t.name)
}

func (t *task) inView() bool { return t.ui.page.task == t || t.sheet != nil }

func (t *task) checking() bool { return t.screen != nil && t.screen.checking }

func (t *task) enter(next phase) {
	u := t.ui
	t.phase = next
	if next == over {
		u.tasks = slices.DeleteFunc(u.tasks, func(other *task) bool { return other == t })
	} else if !slices.Contains(u.tasks, t) {
		// Good news of an environment is outdated by the next work in it.
		u.tasks = slices.DeleteFunc(u.tasks, func(other *task) bool {
			return other.phase == finished && other.verdict == string(report.Pass) && other.env != "" && other.env == t.env
		})
		u.tasks = append(u.tasks, t)
	}
	u.tasksChanged()
}

func (u *ui) tasksChanged() {
	u.shelf.changing = nil
	for _, t := range slices.Clone(u.tasks) {
		if t.phase == working && t.changes {
			u.shelf.changing = append(u.shelf.changing, t.env)
		}
		if t.recheck != nil {
			t.recheck()
		}
	}
	u.sidebar.refresh()
}

// present makes a page the task's, and shows it only if the user is looking at the task.
func (t *task) present(p page) {
	t.page = p
	if t.inView() {
		t.open()
	}
}

// open brings the task into view. A finished one then leaves the sidebar.
func (t *task) open() {
	u := t.ui
	t.leaveSheet()
	u.log = t.log
	known := u.shelf.find(t.env) >= 0
	if known {
		u.shelf.chosen = t.env
	}
	if t.phase == finished {
		t.enter(over)
		t.outcome()
		return
	}
	p := t.page
	p.task = t
	if known {
		p.env = t.env
	}
	u.show(p)
}

func (t *task) leaveSheet() {
	if s := t.sheet; s != nil {
		t.sheet, s.task = nil, nil
		s.close()
	}
}

// finish shows the outcome if the user is looking, and otherwise keeps it in the sidebar.
func (t *task) finish(result *report.Report, err error, outcome func()) {
	u := t.ui
	quitting := u.lasting.Err() != nil
	if !quitting || err == nil || t.checking() {
		t.forgetResuming()
	}
	if quitting {
		return
	}
	if result == nil {
		result = job.Failure(err)
	}
	t.endWork()
	t.outcome, t.verdict, t.status = outcome, string(result.Verdict), endings[result.Verdict]
	if errors.Is(err, context.Canceled) {
		t.verdict, t.status = "note", "cancelled"
	}
	if t.phase != unbegun {
		t.outdateShelf()
	}
	t.enter(finished)
	if t.inView() {
		t.open()
	}
}

var endings = map[report.Verdict]string{report.Pass: "finished", report.Warn: "finished with a warning", report.Fail: "failed"}

// outdateShelf has the environments read again, and with them the page of the one that was worked in.
func (t *task) outdateShelf() {
	u := t.ui
	delete(u.shelf.doctor, t.env)
	u.shelf.fresh = false
	u.refresh()
	if u.page.shelfChanged != nil && u.page.env == t.env && u.window.Canvas().Overlays().Top() == nil {
		u.showChosen()
	}
}

// drop ends a task that the user has turned down. Nothing more is heard of it.
func (t *task) drop() {
	u := t.ui
	t.cancel()
	t.forgetResuming()
	if t.phase != unbegun && t.phase != interrupted { // a first change may have been made
		u.shelf.fresh = false
	}
	if t.sheet != nil {
		t.sheet.task, t.sheet = nil, nil
	}
	t.enter(over)
}

func (t *task) leaveBy(way func()) {
	t.drop()
	way()
}

// takeOver takes the place of an earlier task whose plan the user has changed.
func (t *task) takeOver(earlier *task) {
	if earlier == nil || earlier.phase != questioning && earlier.phase != interrupted {
		return
	}
	t.name, t.env = earlier.name, earlier.env
	t.installID, t.resumable, earlier.installID = earlier.installID, earlier.resumable, ""
	earlier.drop()
	t.enter(replanning)
}

// goOnButton leaves a task's page, and the task at work.
func (u *ui) goOnButton() *widget.Button { return widget.NewButton("Hide", u.showHome) }
