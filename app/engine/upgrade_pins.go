package engine

import (
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// ceiling matches the operators of pip and conda that keep later versions out, and conda's bare version.
var ceiling = regexp.MustCompile(`<|==|~=|(^|[^>!])=|^\s+\d`)

// hasCeiling reports whether a request keeps later versions out.
func hasCeiling(request spec.Request) bool {
	if request.Direct {
		return false
	}
	if request.Manager == pyenv.Conda {
		_, versions, _ := strings.Cut(request.Line, request.Name)
		return ceiling.MatchString(versions)
	}
	requirement, _ := pep508.Parse(request.Line)
	return ceiling.MatchString(requirement.Specifier)
}

// ownPins lists the requests that keep a package lower than the stack would.
func (goal *Goal) ownPins() []spec.Request {
	return slices.DeleteFunc(slices.Clone(goal.Edit.Spec.Asked), func(request spec.Request) bool {
		limit, _ := goal.Edit.Spec.Limit(request.Name)
		return !hasCeiling(request) || limit.Exact()
	})
}

// notesOnOwnPins names the user's own limits on the packages that are to be upgraded.
func (goal *Goal) notesOnOwnPins() (notes []string) {
	for _, pin := range goal.ownPins() {
		if slices.ContainsFunc(goal.Edit.Upgrade, pin.Same) {
			notes = append(notes, pin.Name+" goes no further than "+goal.wordPin(pin)+" allows. "+goal.howToLift(pin, pin.Name))
		}
	}
	return notes
}

// blameOwnPins changes the advice on a package that the resolver found held back by the user's pin of another.
func (goal *Goal) blameOwnPins(heldBack []report.Finding) []report.Finding {
	if goal.Edit == nil {
		return heldBack
	}
	heldBack = slices.Clone(heldBack)
	for i, finding := range heldBack {
		held, _, _ := strings.Cut(finding.Title, " ")
		facts := strings.Split(finding.Evidence, "; ")
		pin := lists.Find(goal.ownPins(), func(pin spec.Request) bool { return slices.Contains(facts, "you asked for "+pin.Line) })
		if pin != nil {
			heldBack[i].Fix = "It is held by " + goal.wordPin(*pin) + ". " + goal.howToLift(*pin, pin.Name, held)
		}
	}
	return heldBack
}

func (goal *Goal) wordPin(pin spec.Request) string {
	if goal.Edit.Spec.Project.AsksFor(pin) {
		return "the project's request for " + pin.String()
	}
	return "your own request for " + pin.String()
}

func (goal *Goal) howToLift(pin spec.Request, toUpgrade ...string) string {
	env := "--env " + shellescape.Quote(goal.Name) + " "
	upgrade := "`metalready upgrade " + env + strings.Join(toUpgrade, " ") + "`."
	if goal.Edit.Spec.Project.AsksFor(pin) {
		return "To lift it, change that line of the project and sync. Then run " + upgrade
	}
	unpinned := "--conda " + pin.Name
	if pin.Manager == pyenv.Pip {
		requirement, _ := pep508.Parse(pin.Line)
		unpinned = shellescape.Quote(spec.Request{Line: pin.Name, Extras: requirement.Extras}.String())
	}
	return "To lift it, add the package again with no version: `metalready add " + env + unpinned + "`. Then run " + upgrade
}
