package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/sources"
	"metalready/probes/base/progress"
	"metalready/probes/drift"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

// RepairOptions says what to repair.
type RepairOptions struct {
	Env     string
	NoCheck bool
}

// repair is a planned repair. Any of its parts may be all that is needed.
type repair struct {
	*examined
	noCheck bool
	base    *basePlan
	rebuild *rebuild // nil if the environment's own files are sound
	before  []report.Finding
}

// PlanRepair hashes an environment's files and plans the way back to its lock.
func (e *Engine) PlanRepair(ctx context.Context, options RepairOptions) (*Change, error) {
	t, err := e.resolve(options.Env)
	if err != nil {
		return nil, err
	}
	if t.record == nil {
		return e.planBeside(ctx, t, options.NoCheck)
	}
	return e.planRepairOf(ctx, t.record, options.NoCheck)
}

func (e *Engine) planRepairOf(ctx context.Context, record *state.Record, noCheck bool) (*Change, error) {
	seen, err := e.examine(ctx, record, true)
	if err != nil {
		return nil, err
	}
	r := &repair{examined: seen, noCheck: noCheck}
	if r.base, err = e.planBase(ctx, seen.sealed.Lock.Platform, record.Base); err != nil {
		return nil, err
	}
	if r.base.installer != nil || r.base.Prefix != record.Base {
		r.before = append(r.before, brokenBase(record))
	}
	if bytecode := lastFailedWith(record, report.BytecodeCorrupt); bytecode != nil || !seen.drift.Healthy() {
		r.rebuild = planRebuild(seen, seen.sealed.Lock, "repair")
		r.rebuild.dropBytecode = bytecode != nil
		r.before = slices.Concat(r.before, seen.drift.Findings(), bytecode)
	}
	r.before = append(r.before, e.kernelFindings(record)...)
	switch {
	case len(r.before) == 0:
		return r.nothingToRepair(e), nil
	case r.rebuild != nil && seen.futile():
		result := report.New(report.Fail, "A repair of exactly this state was tried and did not help, so it is not offered again.")
		result.Env, result.Findings, result.Next = e.describe(record), r.before, e.waysOut(target{record.Path, record})
		return &Change{Report: result}, nil
	}
	return r.change(ctx, e), nil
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

func (r *repair) nothingToRepair(e *Engine) *Change {
	const healthy = "Nothing to repair: every pinned file is as it was installed."
	result := report.New(report.Pass, healthy)
	result.Env, result.Findings = e.describe(r.record), r.drift.Findings()
	result.Verdict = report.Judge(nil, result.Findings)
	change := &Change{Report: result, operation: "check of " + r.record.Name}
	if last := r.record.LastCheck; last == nil || last.Verdict != report.Fail {
		return change
	}
	result.Verdict, result.Next = report.Warn, e.waysOut(target{r.record.Path, r.record})
	result.Summary += " Its last check failed all the same, so a repair cannot help."
	if !r.noCheck {
		change.Stages = []string{progress.StageCheck}
		change.apply = func(ctx context.Context, j *job) (*report.Report, error) {
			record, err := j.current(r.record)
			if err != nil {
				return nil, err
			}
			return j.conclude(ctx, record, false, "", healthy)
		}
	}
	return change
}

func (r *repair) change(ctx context.Context, e *Engine) *Change {
	plan := &report.Plan{
		Title: "Repair " + r.record.Name, Stack: r.record.Stack, DownloadBytes: r.base.downloadBytes, DiskBytes: r.base.diskBytes(),
	}
	change := &Change{Report: report.New(report.Warn, ""), Ask: true, Stages: r.base.stages(), operation: "repair of " + r.record.Name, apply: r.apply}
	change.Report.Env, change.Report.Findings, change.Report.Plan, change.Report.Notes = e.describe(r.record), r.before, plan, r.base.leftAlone
	inUse := []string{r.record.Path}
	if r.base.installer != nil || r.base.Prefix != r.record.Base {
		plan.Steps, inUse = []string{r.base.step}, append(inUse, r.base.Prefix)
	}
	plan.InUseBy = procs.Using(ctx, inUse...)
	if r.rebuild != nil {
		r.describeRebuild(plan)
		missing := sources.MissingBytes(e.store(), r.rebuild.order.Files())
		plan.DownloadBytes, plan.DiskBytes = plan.DownloadBytes+missing, plan.DiskBytes+missing+r.rebuild.diskBytes()
		change.Stages = append(change.Stages, progress.StageDownload, progress.StageInstall, progress.StageVerify)
	}
	if e.kernelFindings(r.record) != nil {
		plan.Steps = append(plan.Steps, "Register its Jupyter kernel again")
	}
	if !r.noCheck {
		plan.Steps, change.Stages = append(plan.Steps, "Run the check again"), append(change.Stages, progress.StageCheck)
	}
	return change
}

func (r *repair) describeRebuild(plan *report.Plan) {
	var names []string
	for _, pkg := range r.drift.Unsound {
		names = append(names, strings.TrimSpace(pkg.String()))
		plan.Packages = append(plan.Packages, report.Package{Name: pkg.Name, Version: pkg.Version})
	}
	if !r.drift.Gone {
		plan.Steps = append(plan.Steps, "Keep the environment as it is now, for Undo")
	}
	if len(names) > 0 {
		plan.Steps = append(plan.Steps, "Install again from verified files: "+report.Few(names))
	}
	if r.rebuild.dropBytecode {
		plan.Steps = append(plan.Steps, "Leave out Python's cached bytecode, which it will make again")
	}
	if added := r.additions(); added != "" {
		plan.Steps = append(plan.Steps, "Keep what you added: "+added)
	}
	for _, pkg := range r.drift.Overlaid {
		plan.Warnings = append(plan.Warnings, pkg.String()+" overwrites pinned files, so it will remain only in the state kept for Undo.")
	}
	for _, conflict := range r.drift.Conflicts {
		plan.Warnings = append(plan.Warnings, conflict+". It stays, but may not work.")
	}
}

func (r *repair) apply(ctx context.Context, j *job) (*report.Report, error) {
	record, err := j.current(r.record)
	if err != nil {
		return nil, err
	}
	base, err := j.ensureBase(ctx, r.base)
	if err != nil {
		return nil, err
	}
	var notes []string
	if r.rebuild != nil {
		record, notes, err = r.rebuild.apply(ctx, j, base)
	} else {
		record.Base = base.Prefix
		err = j.saveRecord("repair of "+record.Name, record)
	}
	if errors.Is(err, errUnverified) {
		return r.didNotHelp(j, err)
	}
	if err != nil {
		return nil, err
	}
	result, err := j.conclude(ctx, record, r.noCheck, fmt.Sprintf("%s matches its lock again. It has not been checked since.", record.Name), notes...)
	if err == nil {
		result.Before = r.before
	}
	return result, err
}

func (r *repair) didNotHelp(j *job, cause error) (*report.Report, error) {
	result := report.New(report.Fail, "The repair was taken back: even with sound files the framework cannot be imported.")
	result.Env, result.Before, result.Findings = j.describe(r.record), r.before, causesOf(cause)
	result.Next = j.waysOut(target{r.record.Path, r.record})
	if added := r.additions(); added != "" {
		result.Notes = []string{"The cause may be something that you added: " + added + "."}
	}
	r.record.Futile = drift.Inventory(r.record.Path)
	return result, j.State.Save(r.record)
}
