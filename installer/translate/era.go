package translate

import (
	"slices"
	"time"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

const (
	year       = 365 * 24 * time.Hour
	datedShare = 4                    // pins date a project if one line in so many refuses the newest release
	eraSlack   = 180 * 24 * time.Hour // authors pin what they installed, and go on working
)

// settleEra takes the project's own date, unless its pins are far older: then a late commit has not moved its packages.
func (t *Translation) settleEra() {
	t.asOf = t.in.AsOf
	own, pinned := t.asOf.End(), t.timeOfPins()
	if !t.asOf.Chosen && !pinned.IsZero() && (own.IsZero() || own.Sub(pinned) > 2*year) {
		t.asOf = spec.AsOf{Date: pinned.Format(time.DateOnly), From: "the time of the versions that it pins"}
	}
	t.Era = t.asOf.End()
}

// timeOfPins gives the time of the latest release that a line pins or needs, if that is long ago.
func (t *Translation) timeOfPins() (era time.Time) {
	lines, outdated := 0, 0
	for _, r := range t.rows {
		all := t.in.Offers(r.name)
		admitted := sources.Admitted(all, r.wanted)
		if r.role != asked && r.role != ofFramework || r.request.Manager != pyenv.Pip || r.request.Direct || len(admitted) == 0 {
			continue
		}
		// Neither an import nor a bare ceiling, such as numpy<2, tells when it was written.
		if r.Kind == project.Import || r.wanted != "" && pep508.Meets("0", r.wanted) {
			continue
		}
		telling := admitted[len(admitted)-1]
		lines++
		if admitted[0].Version != sources.Admitted(all, "")[0].Version {
			outdated, telling = outdated+1, admitted[0]
		}
		if r.wanted != "" && telling.Uploaded.After(era) {
			era = telling.Uploaded
		}
	}
	if era.IsZero() || outdated == 0 || outdated*datedShare < lines || t.in.Now.Sub(era) < year {
		return time.Time{}
	}
	return era.Add(eraSlack)
}

// AsOf tells the day whose versions the plan has, and why.
func (t *Translation) AsOf() *report.AsOf {
	today := t.in.Now.Format(time.DateOnly)
	switch {
	case t.asOf.From == "":
		return nil
	case t.Era.IsZero():
		return &report.AsOf{Date: today, From: "today, since " + t.asOf.From}
	case !t.indexHasDates():
		return &report.AsOf{Date: today, From: "today, since your package index gives no dates by which to find the versions of " + t.asOf.Date}
	}
	return &report.AsOf{Date: t.asOf.Date, From: t.asOf.From}
}

func (t *Translation) indexHasDates() bool {
	return slices.ContainsFunc(t.Frameworks, func(f Framework) bool { return !f.Version.Uploaded.IsZero() })
}

// undated lists the packages that do not go by the project's date: those that are built for one
// release of a framework, and the kernel, which has to suit today's Jupyter.
func (in Input) undated() []string { return append(stack.Companions(), "ipykernel") }
