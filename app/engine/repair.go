package engine

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/pack"
	"metalready/probes/base/progress"
	"metalready/probes/diagnose"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// RepairOptions says what to repair.
type RepairOptions struct {
	Env     string
	NoCheck bool
}

// PlanRepair hashes an environment's files and plans the way back to its lock.
func (e *Engine) PlanRepair(ctx context.Context, options RepairOptions) (*Change, error) {
	t, err := e.Find(options.Env)
	if err != nil {
		return nil, err
	}
	if err := e.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	if base := e.OwnBase(t.Path); base != "" {
		return e.planRepairOfBase(ctx, base)
	}
	if t.Record == nil {
		return e.planBeside(ctx, t, options.NoCheck)
	}
	return e.planRepairOf(ctx, t.Record, options.NoCheck, nil)
}

// planRepairOf takes the files from a pack, if one is given.
func (e *Engine) planRepairOf(ctx context.Context, record *state.Record, noCheck bool, from *pack.Pack) (*Change, error) {
	var base *basePlan
	var meanwhile errgroup.Group
	meanwhile.Go(func() (err error) { // quietly, or it would talk over the other
		base, err = e.planBase(progress.With(ctx, progress.Discard), e.Machine().Platform(), record.Base)
		return err
	})
	seen, err := e.Examine(ctx, record, true)
	done := job.Busy(ctx, tryingMiniforge)
	err = cmp.Or(err, meanwhile.Wait())
	if done(); err != nil {
		return nil, err
	}
	var before []report.Finding
	if base.installer != nil || base.Prefix != record.Base {
		before = append(before, brokenBase(record))
	}
	// Hashes cannot show that damage, since Python writes those files.
	bytecode := lastFailedWith(record, report.BytecodeCorrupt)
	damaged := bytecode != nil || !seen.Drift.Healthy()
	if damaged {
		before = slices.Concat(before, seen.Drift.Findings(), bytecode)
	}
	before = append(before, e.Inspect.KernelFindings(record)...)
	switch {
	case len(before) == 0:
		return e.nothingToRepair(seen, noCheck), nil
	case damaged && seen.Futile():
		change := e.answer(record, report.Fail, "The same repair was already tried and did not help, so it is not offered again.", before...)
		change.Report.Next = e.waysOut(record)
		return change, nil
	}
	goal := goalOf(state.Repair, seen)
	goal.Lock, goal.Base, goal.Pack = seen.Sealed.Lock, base, from
	goal.Before, goal.Undamaged, goal.DropBytecode = before, !damaged, bytecode != nil
	goal.Words = Words{
		Title: "Repair " + record.Name, Check: unlessSkipped(noCheck, "Run the check again"),
		History: "Repaired", Done: record.Name + " is as it was installed again. It has not been checked since.",
	}
	if damaged {
		goal.describeRepair()
		if guard := e.Inspect.GuardOf(record, seen.Sealed); guard.Installed > 0 && guard.Outdated {
			goal.Manifest.GuardEdition = guard.Edition
			goal.Details = append(goal.Details, "Update the guard. "+guard.News)
		}
	}
	return e.plan(ctx, goal)
}

func (e *Engine) waysOut(record *state.Record) []report.Action {
	return e.Inspect.WaysOut(home.Target{Path: record.Path, Record: record})
}

func brokenBase(record *state.Record) report.Finding {
	return report.Broken(report.MiniforgeBroken, "The environment's Miniforge is gone or does not work", record.Base, "Repair the environment.")
}

func lastFailedWith(record *state.Record, id string) []report.Finding {
	if record.LastCheck == nil {
		return nil
	}
	if at := slices.IndexFunc(record.LastCheck.Findings, func(f report.Finding) bool { return f.ID == id }); at >= 0 {
		return record.LastCheck.Findings[at : at+1]
	}
	return nil
}

// remaining gives the conflicts that no repair touches, since they are of the user's own packages.
func remaining(seen *home.Examined) []report.Finding {
	if len(seen.Drift.Conflicts) > 0 {
		return seen.Drift.Findings()
	}
	return diagnose.Unmet(seen.Env, seen.Sealed.Lock.Platform)
}

func (e *Engine) nothingToRepair(seen *home.Examined, noCheck bool) *Change {
	healthy := "Nothing to repair: every file is as it was installed."
	if len(seen.Drift.ByHand)+len(seen.Drift.Edits) > 0 {
		healthy = "Nothing to repair: no file is damaged."
	}
	conflicts := remaining(seen)
	change := e.answer(seen.Record, report.Judge(nil, conflicts), healthy, conflicts...)
	if len(seen.Drift.ByHand) > 0 {
		change.Report.Notes = []string{seen.Drift.DescribeByHand()}
	}
	if last := seen.Record.LastCheck; last == nil || last.Verdict != report.Fail {
		return change
	}
	change.Report.Verdict, change.Report.Next = report.Warn, e.waysOut(seen.Record)
	change.Report.Summary += " Its last check failed all the same, so a repair cannot help."
	if noCheck {
		return change
	}
	r := &revision{Goal: Goal{Seen: seen}, record: seen.Record, conflicts: conflicts}
	r.Done, r.Check, r.Notes = healthy, "Run the check again", []string{healthy}
	return e.checkOnly(r, change.Report, Step{work: func(_ context.Context, j *job.Job) (err error) {
		r.saved, err = e.current(j, seen.Record)
		return err
	}})
}

func (g *Goal) describeRepair() {
	if slices.ContainsFunc(g.Seen.Drift.Unsound, func(pkg pyenv.Package) bool { return pkg.Manager == manifest.App }) {
		g.Details = append(g.Details, "Write MetalReady's own files in it again")
	}
	if g.DropBytecode {
		g.Details = append(g.Details, "Leave out Python's cached bytecode, which it will make again")
	}
	if added := g.Seen.Additions(); added != "" {
		g.Details = append(g.Details, "Keep what you added: "+added)
	}
	for _, pkg := range g.Seen.Drift.Overlaid {
		g.Warnings = append(g.Warnings, pkg.String()+" overwrites files that MetalReady installed, so it will remain only in the copy kept for Undo.")
	}
	for _, conflict := range g.Seen.Drift.Conflicts {
		g.Warnings = append(g.Warnings, conflict+mayNotWork)
	}
}

// rebase gives an undamaged environment the Miniforge that works.
func (r *revision) rebase(_ context.Context, j *job.Job) error {
	r.saved.Base, r.conflicts = r.Base.Prefix, remaining(r.Seen)
	return j.Save(r.saved)
}

func (e *Engine) didNotHelp(j *job.Job, r *revision, causes []report.Finding) (*report.Report, error) {
	record, err := e.current(j, r.record)
	if err != nil {
		return nil, err
	}
	result := e.answer(record, report.Fail, "The repair was taken back: even with sound files the framework cannot be imported.", causes...).Report
	result.Before, result.Next = r.Before, e.waysOut(record)
	if added := r.Seen.Additions(); added != "" {
		result.Notes = []string{"The cause may be something that you added: " + added + "."}
	}
	record.Futile = drift.Inventory(record.Path)
	if err := j.Save(record); err != nil {
		return nil, err
	}
	return result, nil
}
