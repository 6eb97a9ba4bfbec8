package inspect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/stack"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// GuardSwitch is the file whose presence turns an environment's guard off.
func GuardSwitch(record *state.Record) string { return filepath.Join(record.Path, manifest.GuardOff) }

func hasFullCure(prefix string) bool { return present(filepath.Join(prefix, manifest.GuardFull)) }

// GuardState is how an environment stands to its framework's guard.
type GuardState struct {
	*workload.Guard               // nil if the framework has none
	record          *state.Record // nil for someone else's environment
	Installed       int           // its edition, or 0
	on              bool          // a Python started from here would be guarded
	Outdated        bool          // its stack now has a later edition
}

// GuardOf gives the state of the guard in an environment of ours.
func (e *Inspector) GuardOf(record *state.Record, sealed *manifest.Manifest) GuardState {
	g := GuardState{record: record, Installed: sealed.Edition()}
	if framework, err := workload.LoadFramework(sealed.Framework); err == nil {
		g.Guard = framework.Guard
	}
	byVariable := slices.Contains([]string{"0", "off", "false", "no"}, strings.ToLower(os.Getenv("METALREADY_GUARD")))
	g.on = sealed.Guard && !byVariable && !present(GuardSwitch(record))
	wanted := sealed.Guard || slices.ContainsFunc(e.Stacks.Choices(), func(c stack.Choice) bool {
		return c.ID == record.Stack && c.Platform == sealed.Lock.Platform && c.Guard
	})
	g.Outdated = wanted && g.Guard != nil && g.Installed < g.Edition
	return g
}

// working gives the edition that is at work, or 0.
func (g GuardState) working() int {
	if !g.on {
		return 0
	}
	return g.Installed
}

// canStrengthen reports whether the narrow cure is at work. The first edition has only the full one.
func (g GuardState) canStrengthen() bool {
	return g.working() > 1 && !hasFullCure(g.record.Path) && !strings.EqualFold(os.Getenv("METALREADY_GUARD"), "full")
}

// advise leads the fix of each fault that the guard is meant to cure with what to do about the guard.
func (g GuardState) advise(findings []report.Finding) {
	for i := range findings {
		finding := &findings[i]
		switch {
		case g.Guard == nil || !slices.Contains(g.Cures, finding.ID):
		case g.record == nil:
			byHand := finding.Fix
			if finding.Severity == report.Fail {
				byHand = "Or begin your code with the reported cure: " + g.ByHand
			}
			finding.Fix = "Repair builds a guarded environment beside this one. " + byHand
		case g.Installed > 0 && !g.on:
			finding.Fix = "The guard is off. Turn it on with `metalready guard on`, unset METALREADY_GUARD, and check again."
		case g.Outdated:
			finding.Fix = "Update the guard with `metalready guard update`, which checks again."
		case g.on:
			finding.Fix = "It is wrong even with the guard. " + finding.Fix
		}
	}
}

// offer proposes the newest guard to an environment that has an older one, or none.
func (g GuardState) offer(result *report.Report) {
	if !g.Outdated {
		return
	}
	action := report.Action{ID: report.ActionUpdateGuard, Label: "Update the Guard", Command: "metalready guard update --env " + g.record.Name}
	at := len(result.Next)
	if slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return slices.Contains(g.Cures, f.ID) }) {
		at = 0
		if len(result.Next) > 0 && result.Next[0].ID == report.ActionRepair {
			at = 1
		}
	}
	result.Next = slices.Insert(result.Next, at, action)
	result.Notes = append(result.Notes, "A better guard against wrong results is available. Nothing changes until you update it.")
}

// tryFullCure repeats a quick check that went wrong with all of the framework's optimizer
// off. If that cures something and breaks nothing, the environment keeps it.
func (c checker) tryFullCure(ctx context.Context, subject workload.Subject, archive string, narrow quick) (quick, []string, error) {
	trainingWrong := narrow.training.Check.Failed() && !narrow.training.Has(report.GPUNotUsed)
	if !narrow.training.Imported || !trainingWrong && (len(narrow.numerics.Findings) == 0 || narrow.numerics.Has(report.GPUNotUsed)) {
		return narrow, nil, nil
	}
	subject = subject.With("METALREADY_GUARD=full")
	c.Sink(progress.Stage{ID: progress.StageCheck, Title: "Try the guard's full cure"})
	if !trainingWrong { // the comparison alone shows whether it is worth training again
		numerics, err := subject.Numerics(ctx)
		if err != nil || len(numerics.Cured(narrow.numerics)) == 0 {
			return narrow, nil, err
		}
	}
	full, err := c.runQuick(ctx, subject, archive)
	cured := slices.Concat(full.training.Cured(narrow.training), full.numerics.Cured(narrow.numerics))
	broken := slices.Concat(narrow.training.Cured(full.training), narrow.numerics.Cured(full.numerics))
	if err != nil || len(cured) == 0 || len(broken) > 0 {
		return narrow, nil, err
	}
	note := fmt.Sprintf("The guard's narrow cure was not enough here (%s). From now on it turns off all of %s's graph optimizer, which costs about 10%% of speed.",
		strings.Join(cured, "; "), subject.Framework.Title)
	return full, []string{note}, stored.WriteBytes(filepath.Join(subject.Prefix, manifest.GuardFull), nil)
}
