package gui

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"

	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/state"
	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

// termsOf gives a digest of each thing that the user accepts with a plan. A later plan with no other
// terms needs no second yes. Sizes and steps are not among them, since finished downloads shrink those.
func termsOf(change *engine.Change) []string {
	proposal, plan := change.Report, change.Report.Plan
	terms := []string{fmt.Sprint(plan.Title, pathOf(proposal.Env), plan.Packages, plan.Moves, plan.Deletes)}
	if len(plan.Packages)+len(plan.Moves) == 0 { // its steps are all that it says
		terms = append(terms, plan.Steps...)
	}
	terms = append(terms, plan.Warnings...)
	for _, finding := range proposal.Findings {
		terms = append(terms, finding.Title)
	}
	for _, process := range plan.InUseBy {
		terms = append(terms, process.String())
	}
	return lists.Map(terms, func(term string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(term))) })
}

// toResume gives what would start the task again, or nil.
func (t *task) toResume(f flow) *state.Install {
	if f.request == nil {
		return nil
	}
	request := *f.request
	request.Guesses, request.MyIndexFor = f.choices.Guesses, f.choices.MyIndexFor
	if t.env != "" && request.Env == "" && request.Project == nil {
		request.Name = t.name // a free name would be another one, had the install come far enough
	}
	t.installID = cmp.Or(t.installID, rand.Text())
	return &state.Install{ID: t.installID, Title: t.title, Name: t.name, Request: request, Agreed: slices.Clone(t.agreed)}
}

func (t *task) keepForResuming(_ context.Context, install state.Install) {
	err := t.ui.engine.Inspect.State.SaveInstall(install) // the install works without it
	t.ui.post(func() { t.resumable = err == nil })
}

func (t *task) forgetResuming() {
	u, id := t.ui, t.installID
	if id == "" {
		return
	}
	t.installID = ""
	u.aside(func(context.Context) func() {
		err := u.engine.Inspect.State.ForgetInstall(id)
		return func() { u.showError(err) }
	})
}

// offerToResume lists an install of an earlier launch in the sidebar.
func (u *ui) offerToResume(install state.Install) {
	stopped := u.newTask(install.Title)
	stopped.name, stopped.env, stopped.installID, stopped.resumable = install.Name, install.Request.Env, install.ID, true
	stopped.resume = func() {
		u.startAgain(install.Request)
		resumed := u.page.task
		resumed.agreed = install.Agreed
		resumed.takeOver(stopped)
	}
	about := paragraph("MetalReady quit before this was done. Resume goes on with the plan that you agreed to, and fetches no finished download again.")
	stopped.page = page{
		title: stopped.heading(), body: scrolling(card(marked("note", about))), back: widget.NewButton("Not Now", u.showHome),
		others: []*widget.Button{widget.NewButton("Discard", func() { stopped.leaveBy(u.showHome) })}, primary: primary("Resume", stopped.resume),
	}
	stopped.enter(interrupted)
}

func (u *ui) startAgain(r state.Request) {
	setup := engine.SetupOptions{Stack: r.Stack, Name: r.Name}
	asChosen := func(f flow) flow {
		f.choices.Guesses, f.choices.MyIndexFor = r.Guesses, r.MyIndexFor
		return f
	}
	switch {
	case r.Action == report.ActionSync:
		u.driveSync(asChosen(flowOf(r.Action)), r.Env, r.KeepFramework)
	case r.Action != "":
		u.drive(u.acting(asChosen(flowOf(r.Action)), report.Action{ID: r.Action, Packages: r.Packages, Conda: r.Conda}, r.Env))
	case r.Env != "":
		f, plan := u.adding(r.Env, engine.AddOptions{Requirements: r.Packages, Conda: r.Conda, Files: r.Files, Editable: r.Editable})
		u.drive(asChosen(f), plan)
	case r.Project != nil:
		chosen := engine.ProjectChoices{AsOf: r.AsOf, Python: r.Python, Part: r.Part, KeepFramework: r.KeepFramework}
		u.driveProject(asChosen(projectFlow), engine.ProjectOptions{SetupOptions: setup, Paths: r.Project, ProjectChoices: chosen})
	case r.Lock != "" || r.Pack != "":
		u.planRebuild(engine.RebuildOptions{SetupOptions: setup, Lock: r.Lock, Pack: r.Pack})
	default:
		u.planSetup(setup)
	}
}
