package watch

import (
	"fmt"
	"slices"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/faults"
	"metalready/probes/model/report"
)

// verifiable is the one framework whose work can be repeated on the CPU.
const verifiable = "pytorch"

// nonBlocking is the name under which a copy is reported, and made to block.
const nonBlocking = "non_blocking"

// howWrong words each way of being wrong. %s is how far off it was.
var howWrong = map[string]string{
	"result":        "its result is off by %s",
	"gradient":      "its result is right, but its gradient is off by %s",
	"mask-gradient": "its gradient does not fit the dropout that it applied, by %s",
	"copy":          "what arrived is off by %s",
	"odds":          "its draws have other odds than the CPU's, by %s",
	"nan":           "it gives NaN or infinity where the CPU gives a number",
	"surroundings":  "it also changed numbers beside those that it was to write",
	"unchanged":     "the draw left its tensor as it was",
	"repeats":       "it draws the same numbers each time",
}

func wrongOf(e event) report.Wrong {
	return report.Wrong{Name: e.Name, Place: e.place(), Error: e.Error, How: e.Reason, GradientOf: e.Of}
}

// describe words a wrong result, to follow a colon.
func describe(w report.Wrong) string {
	name := w.Name
	if w.GradientOf != "" {
		name += ", in the gradient of " + w.GradientOf
	}
	amount := fmt.Sprintf("%.3g%%", 100*w.Error)
	switch {
	case w.Error >= 9.995:
		amount = fmt.Sprintf("%.0f times its size", w.Error)
	case w.Error == 0:
		amount = "an unknown amount"
	}
	return w.After(name) + ": " + strings.Replace(howWrong[w.How], "%s", amount, 1)
}

// alertOf words what has to be told while the program still runs, or gives "".
func alertOf(e event) string {
	switch e.Event {
	case "wrong":
		return "The GPU disagrees with the CPU on " + describe(wrongOf(e)) + "."
	case "nan":
		return lossLost(e) + "."
	case "no-operator":
		return "PyTorch has no operation " + e.Name + " to move to the CPU."
	}
	return ""
}

// judgeWrong puts one finding for each wrong operation before all others.
func (a *Account) judgeWrong(o *Observed, setting Setting) {
	release := faults.Setting{Framework: verifiable, Release: o.versionOf(verifiable), Machine: setting.Machine}
	var names []string
	var known []faults.Fault
	for _, e := range o.all("wrong") {
		wrong := wrongOf(e)
		documented := knownFaults(release, wrong)
		wrong.KnownFaults = lists.Map(documented, func(f faults.Fault) string { return f.ID })
		known = append(known, documented...)
		a.Run.Wrong, names = append(a.Run.Wrong, wrong), lists.AppendNew(names, wrong.Name)
	}
	a.MendedBy = release.Mending(slices.DeleteFunc(known, func(f faults.Fault) bool { return !release.Has(f) }))
	findings := lists.Map(names, func(name string) report.Finding { return a.wrongFinding(name, release) })
	a.Findings = append(findings, a.Findings...)
	for _, e := range o.all("no-operator") {
		a.NoOperations = append(a.NoOperations, e.Name)
		a.warn(report.NoSuchOperation, report.Code, "PyTorch has no operation "+e.Name+" to move to the CPU", "--on-cpu "+e.Name+" did nothing",
			"Use the name that a report gave, such as addcdiv_ or scaled_dot_product_attention.")
	}
}

func knownFaults(release faults.Setting, w report.Wrong) []faults.Fault {
	isOther := func(f faults.Fault) bool { return !f.Concerns(w.Name) && !f.Concerns(w.GradientOf) }
	if expected := slices.DeleteFunc(release.Faults(), isOther); len(expected) > 0 {
		return expected
	}
	return slices.DeleteFunc(faults.Of(verifiable), isOther) // this Mac has decided against the reports
}

func (a *Account) wrongFinding(name string, release faults.Setting) report.Finding {
	own := slices.DeleteFunc(slices.Clone(a.Run.Wrong), func(w report.Wrong) bool { return w.Name != name })
	finding := report.Finding{
		ID: report.SilentWrongResult, Kind: report.Limitation, Severity: report.Fail,
		Title:    "The GPU computes " + name + " wrongly",
		Evidence: strings.Join(lists.Map(own, describe), "\n"),
		Cause:    "No documented fault concerns it, so PyTorch's makers may not know of it.",
		Fix:      "Have the CPU compute it. That is remembered for this project, and verified in turn.",
	}
	if name == nonBlocking {
		finding.Title = "A copy with non_blocking=True delivers wrong numbers"
		finding.Fix = "Have such copies block. That is remembered for this project, and verified in turn."
	}
	known := knownFaults(release, own[0])
	if len(known) == 0 {
		return finding
	}
	finding.Cause = strings.Join(lists.Map(known, func(f faults.Fault) string {
		if !release.Has(f) {
			return "It may be a fault that is known from other releases or Macs. " + f.Title + ". " + f.Trigger
		}
		return "It may be a known fault. " + f.Title + ". " + f.Trigger
	}), "\n")
	finding.Source = known[0].Sources[0]
	if mending := release.Mending(known); mending != "" && release.Has(known[0]) {
		finding.Fix = "PyTorch " + mending + " mends that fault. Or " + strings.ToLower(finding.Fix[:1]) + finding.Fix[1:]
	}
	return finding
}

func (o *Observed) versionOf(framework string) string {
	imported := lists.Find(o.all("framework"), func(e event) bool { return e.Framework == framework })
	if imported == nil {
		return ""
	}
	release, _, _ := strings.Cut(imported.Version, "+")
	return release
}
