package gui

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2/dialog"
)

const lastEnvironmentKey = "environment"

// start shows the first screen at once; recovery and probes follow in the background.
func (u *ui) start() {
	u.running.Go(u.engine.Inspect.Tidy)
	u.watchRuns()
	u.aside(func(context.Context) func() {
		installs := u.engine.Inspect.State.Installs()
		return func() {
			for _, install := range installs {
				u.offerToResume(install)
			}
		}
	})
	if !u.engine.Inspect.Interrupted() {
		u.showLastUsed()
		return
	}
	u.wait("Tidying up after an interrupted change…", func(ctx context.Context) func() {
		note, err := u.engine.Inspect.Recover(ctx)
		if err != nil {
			note = "An interrupted change could not be recovered: " + err.Error()
		}
		return func() {
			if note != "" {
				u.notices = append(u.notices, note)
			}
			u.showLastUsed()
		}
	})
}

// showLastUsed opens on the environment that was last in view, if that is still there.
func (u *ui) showLastUsed() {
	last, ours := u.app.Preferences().String(lastEnvironmentKey), u.engine.Inspect.Named()
	if last == "" || len(ours) > 0 && ours[0].Path == last { // only that one is known without a search
		u.showFirst()
		return
	}
	u.shelf.envs = ours
	u.wait("Looking at the environments…", func(context.Context) func() {
		envs := u.engine.Inspect.Envs().Envs
		return func() {
			u.shelf.set(envs)
			if u.shelf.find(last) < 0 {
				u.showFirst()
				return
			}
			u.shelf.chosen = last
			u.showChosen()
			u.oncePainted(u.refresh)
		}
	})
}

// rememberPlace passes over a Python with no framework, in which nobody works.
func (u *ui) rememberPlace() {
	at := u.shelf.find(u.page.env)
	if at >= 0 && !isBare(u.shelf.envs[at]) {
		u.app.Preferences().SetString(lastEnvironmentKey, u.page.env)
	}
}

// quit asks only about changes. A run does not need the app, and a check can simply be run again.
func (u *ui) quit() {
	var lines []string
	for _, t := range u.tasks {
		if !t.changes || t.checking() || !slices.Contains([]phase{queued, working, replanning}, t.phase) {
			continue
		}
		line := "“" + t.heading() + "” is not finished."
		if t.resumable {
			line += " You can resume it when you next open MetalReady."
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		u.stopAndClose()
		return
	}
	lines = append(lines, "Quitting stops that. No environment is left half changed, and finished downloads are kept.")
	if len(u.runsIn("")) > 0 {
		lines = append(lines, "Your runs go on without the app.")
	}
	text := sized(paragraph(strings.Join(lines, "\n")), 440, 40*float32(len(lines)))
	u.open(dialog.NewCustomConfirm("Stop and quit?", "Stop and Quit", "Keep Working", text, func(stop bool) {
		if stop {
			u.stopAndClose()
		}
	}, u.window))
}

// stopAndClose keeps the window until the tasks have taken their changes back.
func (u *ui) stopAndClose() {
	u.stopAll()
	if !slices.ContainsFunc(u.tasks, func(t *task) bool { return t.phase == working }) {
		u.window.Close()
		return
	}
	stopping, _ := u.waitingPage(offPath, "Stopping…")
	stopping.back = nil
	u.show(stopping)
	go func() {
		u.running.Wait()
		u.post(u.window.Close)
	}()
}

func (u *ui) stopAll() {
	u.abandon()
	u.stopRefresh()
	u.stop()
}

func (u *ui) stopAndWait() {
	u.stopAll()
	u.running.Wait()
}
