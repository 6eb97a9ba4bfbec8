package gui

import (
	"context"
	"slices"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/probes/model/report"
)

// shelf is what the window knows of the environments. It belongs to the UI thread.
type shelf struct {
	envs     []report.Env                 // ours, then others' with a framework, then the rest
	dropped  []report.Env                 // from outside the usual places
	listed   bool                         // envs holds more than names
	fresh    bool                         // and no job has run since
	doctor   map[string]*report.Report    // by path
	checked  map[string]*report.LastCheck // others' environments have no record to keep that in
	chosen   string                       // a path
	tab      int
	changing []string        // the folders that tasks are at work in
	lasting  context.Context // of the looking that goes on in the background
	stop     context.CancelFunc
}

func (s *shelf) find(path string) int {
	return slices.IndexFunc(s.envs, func(env report.Env) bool { return env.Path == path })
}

// current gives the chosen environment, or nil if there is none to choose.
func (s *shelf) current() *report.Env {
	if len(s.envs) == 0 {
		return nil
	}
	return &s.envs[max(0, s.find(s.chosen))]
}

func (s *shelf) hasOurs() bool {
	return slices.ContainsFunc(s.envs, func(env report.Env) bool { return env.Managed })
}

// choose makes one of ours the current one, even if it is so new that no list has had it yet.
func (s *shelf) choose(env report.Env) {
	if !s.fresh && s.find(env.Path) < 0 {
		s.envs = slices.Insert(s.envs, 0, env)
	}
	s.chosen = env.Path
}

// isBare reports whether an environment is someone else's Python with no framework. One whose
// folder macOS guards has not been read, and may have one.
func isBare(env report.Env) bool { return !env.Managed && len(env.Packages) == 0 && env.Python != "" }

func (s *shelf) set(envs []report.Env) {
	// One that is being built has no record yet, and would pass for someone else's.
	halfMade := func(env report.Env) bool { return !env.Managed && slices.Contains(s.changing, env.Path) }
	s.envs, s.listed, s.fresh = slices.DeleteFunc(envs, halfMade), true, true
	for _, env := range s.dropped {
		if s.find(env.Path) < 0 {
			s.envs = append(s.envs, env)
		}
	}
	rank := func(env report.Env) int { return slices.Index([]bool{env.Managed, !isBare(env), true}, true) }
	slices.SortStableFunc(s.envs, func(a, b report.Env) int { return rank(a) - rank(b) })
}

// refresh lists the environments again in the background, and reads the files of each of ours,
// the chosen one first.
func (u *ui) refresh() {
	u.stopRefresh()
	ctx, stop := context.WithCancel(context.Background())
	chosen := u.shelf.chosen
	u.shelf.stop, u.shelf.lasting = stop, ctx
	u.running.Go(func() {
		found := u.engine.Inspect.Envs()
		due := slices.DeleteFunc(slices.Clone(found.Envs), func(env report.Env) bool { return !env.Managed && env.Path != chosen })
		if at := slices.IndexFunc(due, func(env report.Env) bool { return env.Path == chosen }); at > 0 {
			due[0], due[at] = due[at], due[0]
		}
		u.tellShelf(ctx, func() {
			if found.Verdict != report.Pass && !u.shelf.listed {
				u.notices = append(u.notices, found.Notes...)
			}
			u.shelf.set(found.Envs)
		})
		for _, env := range due {
			u.examine(ctx, env)
		}
	})
}

func (u *ui) examineChosen() {
	if u.shelf.lasting == nil || u.shelf.lasting.Err() != nil {
		u.shelf.lasting, u.shelf.stop = context.WithCancel(context.Background())
	}
	if env := u.shelf.current(); env != nil {
		ctx, env := u.shelf.lasting, *env
		u.running.Go(func() { u.examine(ctx, env) })
	}
}

func (u *ui) examine(ctx context.Context, env report.Env) {
	if ctx.Err() == nil && !isBare(env) {
		result, _ := u.engine.Inspect.Doctor(ctx, inspect.DoctorOptions{Env: env.Path}) // nil while it is being changed
		u.tellShelf(ctx, func() { u.shelf.doctor[env.Path] = result })
	}
}

func (u *ui) tellShelf(ctx context.Context, change func()) {
	u.post(func() {
		if ctx.Err() != nil {
			return
		}
		change()
		if u.sidebar.refresh(); u.page.shelfChanged != nil {
			u.page.shelfChanged()
		}
	})
}

func (u *ui) stopRefresh() {
	if u.shelf.stop != nil {
		u.shelf.stop()
	}
}

// cameBack notices what was done to the environments while the user was in another app.
func (u *ui) cameBack() {
	if u.shelf.listed {
		u.refresh()
	}
}

// standing is how an environment is doing, and the one thing to do next.
type standing struct {
	status, word, sentence string
	next                   report.Action
}

func (s *shelf) standingOf(env report.Env) standing {
	action := func(id string) report.Action { return report.Offer(id, env.Path) }
	check, doctor, last := action(report.ActionCheck), s.doctor[env.Path], env.LastCheck
	if !env.Managed {
		last = s.checked[env.Path]
	}
	troubled := func() standing {
		next := report.Action{ID: report.ActionDoctor, Label: "See What Is Wrong"}
		if len(doctor.Next) > 0 && doctor.Verdict == report.Fail && doctor.Next[0].ID == report.ActionRepair {
			next = doctor.Next[0]
		}
		return standing{string(doctor.Verdict), map[report.Verdict]string{report.Fail: "Broken", report.Warn: "Needs a look"}[doctor.Verdict], doctor.Findings[0].Title + ".", next}
	}
	switch {
	case env.Source == home.SourceOwnBase:
		return standing{"note", "Miniforge", "MetalReady installed this to build environments with. It is not one to work in.", action(report.ActionNew)}
	case isBare(env):
		return standing{"note", "No framework", "This Python has no machine-learning framework, so there is nothing in it to check.", action(report.ActionNew)}
	case doctor != nil && doctor.Verdict == report.Fail:
		return troubled()
	case last != nil && last.OutOfDate == "" && last.Verdict == report.Fail:
		return standing{"fail", "Failed its check", last.Summary, action(report.ActionRepair)}
	case env.Project != nil && env.Project.Changed:
		return standing{"warn", "Project changed", "What its project needs has changed since it was built.", action(report.ActionSync)}
	case doctor != nil && doctor.Verdict == report.Warn:
		return troubled()
	case !env.Managed && last == nil:
		return standing{"note", "Not checked", "MetalReady never changes this environment. A check shows whether it trains.", check}
	case last == nil:
		return standing{"note", "Not checked", "A check trains a small model, and compares its numbers with the right ones.", check}
	case last.OutOfDate != "":
		return standing{"warn", "Check again", env.Standing() + ".", check}
	}
	return standing{string(last.Verdict), map[report.Verdict]string{report.Pass: "Ready", report.Warn: "Ready, with a warning"}[last.Verdict], last.Summary, action(report.ActionRun)}
}
