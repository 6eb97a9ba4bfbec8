package inspect

import (
	"os"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/installer/stack"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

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
	g := GuardState{record: record, Installed: sealed.GuardEdition}
	if framework, err := workload.LoadFramework(sealed.Framework); err == nil {
		g.Guard = framework.Guard
	}
	byVariable := slices.Contains([]string{"0", "off", "false", "no"}, strings.ToLower(os.Getenv("METALREADY_GUARD")))
	g.on = sealed.Guard && !byVariable && !plainfile.Present(home.GuardSwitch(record))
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
	return g.working() > 1 && !home.HasFullCure(g.record.Path) && !strings.EqualFold(os.Getenv("METALREADY_GUARD"), "full")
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
			finding.Fix = "Repair builds an environment beside this one that corrects this. " + byHand
		case g.Installed > 0 && !g.on:
			finding.Fix = "The guard, which corrects this, is off. Turn it on with `metalready guard on`, unset METALREADY_GUARD, and check again."
		case g.Outdated:
			finding.Fix = "Update the guard, which corrects such faults, with `metalready guard update`, which checks again."
		case g.on:
			finding.Fix = "It is wrong even with the guard, which corrects the known faults. " + finding.Fix
		}
	}
}

// offer proposes to switch the guard on where that would help, and the newest guard to an
// environment that has an older one, or none.
func (g GuardState) offer(result *report.Report) {
	curable := g.Guard != nil && slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return slices.Contains(g.Cures, f.ID) })
	var action report.Action
	switch {
	case curable && g.Installed > 0 && plainfile.Present(home.GuardSwitch(g.record)):
		action = report.Offer(report.ActionGuardOn, g.record.Name)
	case g.Outdated:
		action = report.Offer(report.ActionUpdateGuard, g.record.Name)
		result.Notes = append(result.Notes, "A better guard against wrong results is available. Nothing changes until you update it.")
	default:
		return
	}
	at := len(result.Next)
	if curable { // then only a repair comes before it
		at = slices.IndexFunc(result.Next, func(a report.Action) bool { return a.ID == report.ActionRepair }) + 1
	}
	result.Next = slices.Insert(result.Next, at, action)
}
