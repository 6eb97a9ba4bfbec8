package engine

import (
	"context"
	"fmt"
	"strings"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/conda"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// steps lists all that is done to reach a goal, in order.
func (e *Engine) steps(r *revision, plan *report.Plan) []Step {
	steps := []Step{e.stillAsPlanned(r, plan)}
	if r.Pack != nil {
		steps = append(steps, e.unloadPack(r))
	}
	steps = append(steps, e.provideBase(r, plan))
	if len(r.Carry) > 0 {
		steps = append(steps, e.carryOver(r))
	}
	if r.Undamaged {
		steps = append(steps, Step{work: r.rebase})
	} else {
		steps = append(steps, e.build(r), e.install(r))
	}
	return append(steps, e.register(r), e.check(r))
}

// stillAsPlanned refuses a plan that was made for another state of things.
func (e *Engine) stillAsPlanned(r *revision, plan *report.Plan) Step {
	return Step{work: func(ctx context.Context, j *job.Job) (err error) {
		if r.Seen == nil {
			r.saved = r.record
			if err := e.requireFreeName(r.Name, r.record.Path); err != nil {
				return err
			}
			return requireRoom(r.record.Path, plan.DiskBytes)
		}
		if r.saved, err = e.current(j, r.record); err != nil || r.Undamaged {
			return err
		}
		if pyenv.Fingerprint(r.record.Path) != r.Seen.Fingerprint {
			return errPlanStale // pip or conda has been at work since
		}
		if len(r.plan.Remove) > 0 || r.Manifest.GuardEdition != r.Seen.Sealed.GuardEdition || r.Kind == state.Repair {
			r.note(restartAdvice(ctx, r.record.Path)...)
		}
		return nil
	}}
}

func (e *Engine) provideBase(r *revision, plan *report.Plan) Step {
	step := e.installBase(r.Base)
	switch {
	case r.Elsewhere:
		step.Words = []string{"Use that machine's Miniforge, or install it"}
	case r.Seen != nil && !r.changesBase():
		step.Words = nil
	case r.Seen == nil && r.Pack != nil && r.Base.installer != nil && plan.DownloadBytes == 0:
		step.Words = []string{"Build Miniforge in " + r.Base.Prefix + ", from the pack"}
	}
	return step
}

func (e *Engine) build(r *revision) Step {
	step := Step{work: func(ctx context.Context, j *job.Job) error { return e.buildSources(ctx, j, r) }}
	var fromIndex []string
	for _, request := range e.unbuilt(r) {
		if request.Direct {
			step.Words = append(step.Words, "Build "+request.String()+", and install it with whatever it turns out to need. Nothing protected will move")
		} else {
			fromIndex = append(fromIndex, request.Line)
		}
	}
	if fromIndex != nil {
		step.Words = append(step.Words, "Build from source, once, and keep the wheel for Repair: "+strings.Join(fromIndex, ", "))
	}
	if step.Words != nil {
		step.Stages = []string{progress.StageBuild}
	}
	return step
}

func (e *Engine) install(r *revision) Step {
	step := Step{work: func(ctx context.Context, j *job.Job) error { return e.commit(ctx, j, r) }}
	if len(r.plan.Archives()) > 0 {
		step.Stages = []string{progress.StageDownload}
	}
	step.Stages = append(step.Stages, progress.StageInstall, progress.StageVerify)
	if !r.plan.Fresh {
		step.Words = []string{"Keep what is replaced, for Undo"}
	}
	if r.Seen != nil {
		step.Words = append(step.Words, report.DescribeMoves(r.plan.Moves)...)
	} else {
		packages := strings.TrimSpace(fmt.Sprint(len(r.plan.Lock.Packages()), " packages ", r.Versions))
		step.Words = []string{"Install " + packages + ", each checked by SHA-256, as the conda environment " + r.Name}
		if framework, err := workload.LoadFramework(r.Manifest.Framework); err == nil && r.Manifest.Guard {
			step.Words = append(step.Words, framework.Guard.Step)
		}
	}
	step.Words = append(step.Words, r.Details...)
	if r.mends() {
		step.Words = append(step.Words, mendStep)
		if back := r.frameworkToMend(); back != nil && len(back.Releases) > 1 {
			step.Words = append(step.Words, goBackStep)
		}
		step.work = func(ctx context.Context, j *job.Job) error { return e.commitMended(ctx, j, r) }
	}
	return step
}

// register makes the environment known to other programs. Failing to does not undo the change.
func (e *Engine) register(r *revision) Step {
	step := Step{work: func(context.Context, *job.Job) error {
		r.made = true
		if err := conda.Register(e.UserHome, r.saved.Path); err != nil {
			r.note(fmt.Sprintf("The environment could not be added to conda's list: %v", err))
		}
		if err := e.registerKernel(r.saved); err != nil {
			r.note(fmt.Sprintf("Its Jupyter kernel could not be registered: %v", err))
		}
		return nil
	}}
	if r.Seen == nil {
		step.Words = []string{"Register it as a Jupyter kernel"}
	} else if e.Inspect.KernelFindings(r.record) != nil {
		step.Words = []string{"Register its Jupyter kernel again"}
	}
	return step
}

func (e *Engine) check(r *revision) Step {
	if r.Check == "" {
		return Step{}
	}
	return Step{Words: []string{r.Check}, Stages: []string{progress.StageCheck}, work: func(ctx context.Context, j *job.Job) (err error) {
		r.checked, err = e.Tools.Verifier(j).Check(ctx, r.saved, r.proof)
		return err
	}}
}
