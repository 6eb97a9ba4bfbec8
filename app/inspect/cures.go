package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"metalready/app/home"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// clinic turns the cures that rules name into what can be done in one environment.
type clinic struct {
	*Inspector
	target home.Target    // its Path is "" if none was chosen
	seen   *home.Examined // nil unless it is the app's own
}

func (e *Inspector) clinicFor(ctx context.Context, t home.Target) clinic {
	c := clinic{Inspector: e, target: t}
	if t.Record != nil {
		c.seen, _ = e.Compare(ctx, t.Record, false) // without it, fewer cures are ruled out
	}
	return c
}

// prescribe completes the findings' cures, and gives them all, best first.
func (c clinic) prescribe(findings []report.Finding) (all []report.Action) {
	once := func(list []report.Action, action report.Action) []report.Action {
		if slices.ContainsFunc(list, func(other report.Action) bool { return other.Command == action.Command }) {
			return list
		}
		return append(list, action)
	}
	for i, finding := range findings {
		findings[i].Cures = nil
		for _, named := range finding.Cures {
			for _, action := range c.fit(named) {
				findings[i].Cures, all = once(findings[i].Cures, action), once(all, action)
			}
		}
	}
	return all
}

// fit gives nothing for a cure that cannot work here.
func (c clinic) fit(action report.Action) []report.Action {
	chosen := c.target.Path != ""
	switch action.ID {
	case report.ActionAdd, report.ActionUpgrade:
		return c.changePackages(action)
	case report.ActionSetup:
		choice, err := c.Stacks.Choose(action.Stack, c.Machine())
		if err != nil || c.target.Record != nil && c.target.Record.Stack == choice.ID {
			return nil
		}
		return []report.Action{setupAction(choice)}
	case report.ActionRepair:
		if !chosen || c.target.Record == nil && c.whyNotRebuilt(pyenv.Read(c.target.Path)) != "" {
			return nil
		}
		return []report.Action{RepairAction(c.target.Path)}
	case report.ActionProject:
		if c.target.Record != nil && c.target.Record.Project != nil { // it was built that way already
			return nil
		}
	case report.ActionDoctor:
		if !chosen {
			return nil
		}
	case report.ActionJupyter:
		if c.target.Record == nil {
			return nil
		}
	}
	return []report.Action{action.In(c.target.Argument())}
}

func (c clinic) changePackages(action report.Action) []report.Action {
	if c.target.Record == nil {
		return []report.Action{c.byHand(action)}
	}
	for _, line := range action.Packages {
		if instead, held := c.aroundThePin(action, line); held {
			return instead
		}
	}
	return []report.Action{c.pastOwnPins(action).In(c.target.Argument())}
}

// aroundThePin gives other cures where a stack holds a package to versions that will not do,
// and none where the change would change nothing.
func (c clinic) aroundThePin(action report.Action, line string) (instead []report.Action, held bool) {
	wanted, err := pep508.Parse(line)
	if c.seen == nil || err != nil {
		return nil, false
	}
	limit, _ := c.seen.Sealed.Spec.Limit(wanted.Name)
	installed := c.seen.Env.Version(wanted.Name)
	switch {
	case action.ID == report.ActionUpgrade && installed == "", wanted.Specifier != "" && pep508.Meets(installed, wanted.Specifier):
		return nil, true
	case c.isTooOldForAPin(wanted):
		return c.fit(report.Action{ID: report.ActionProject}), true
	case !limit.Exact():
		return nil, false
	case !pep508.Meets(installed, limit.Specifier):
		return []report.Action{RepairAction(c.target.Path)}, true
	case action.ID == report.ActionUpgrade || strings.HasPrefix(wanted.Specifier, ">"):
		pins := report.Action{ID: report.ActionUpgrade, Label: "Upgrade to the Latest Tested Versions"}
		return []report.Action{pins.In(c.target.Argument(), "--pins")}, true
	case c.target.Record.Project != nil:
		return nil, false // an addition moves the framework, and building again would not
	}
	return c.fit(report.Action{ID: report.ActionProject}), true
}

// pastOwnPins turns an upgrade into a request for later releases, if the user has pinned one of
// its packages. An upgrade keeps to such a pin, and a new request replaces it.
func (c clinic) pastOwnPins(action report.Action) report.Action {
	isPinned := func(asked spec.Request) bool {
		line, err := pep508.Parse(asked.Line)
		isExact := err == nil && strings.HasPrefix(line.Specifier, "==")
		return isExact && asked.Manager == pyenv.Pip && slices.Contains(action.Packages, asked.Name)
	}
	if action.ID != report.ActionUpgrade || c.seen == nil || !slices.ContainsFunc(c.seen.Sealed.Spec.Asked, isPinned) {
		return action
	}
	later := report.Action{ID: report.ActionAdd}
	for _, name := range action.Packages {
		later.Packages = append(later.Packages, name+">"+c.seen.Env.Version(name))
	}
	return later
}

// isTooOldForAPin reports whether a pinned package needs a later release than any that is wanted.
func (c clinic) isTooOldForAPin(wanted pep508.Requirement) bool {
	target := pep508.NewTarget(c.Machine().Platform(), c.seen.Env.Python)
	for _, limit := range c.seen.Sealed.Spec.Protected {
		pinned := c.seen.Env.Find(pyenv.Pip, limit.Name)
		if pinned == nil || !limit.Exact() {
			continue
		}
		for _, line := range pinned.Requires {
			need, err := pep508.Parse(line)
			if err != nil || need.Name != wanted.Name {
				continue
			}
			if applies, _ := target.Applies(need.Marker, ""); applies && pep508.EndsBelow(wanted.Specifier, need.Specifier) {
				return true
			}
		}
	}
	return false
}

// byHand is the command for an environment that the app never changes, or does not know.
func (c clinic) byHand(action report.Action) report.Action {
	words := []string{"python", "-m", "pip", "install"}
	if c.target.Path != "" {
		words[0] = pyenv.Interpreter(c.target.Path)
	}
	switch {
	case action.Conda && c.target.Path != "":
		words = []string{"conda", "install", "--prefix", c.target.Path, "-c", "conda-forge"}
	case action.Conda:
		words = []string{"conda", "install", "-c", "conda-forge"}
	case action.ID == report.ActionUpgrade:
		words = append(words, "--upgrade")
	}
	if action.Conda && c.target.Path != "" && !plainfile.Present(c.target.Path+"/conda-meta") {
		words, action.Packages = []string{"brew", "install"}, []string{cmp.Or(map[string]string{"llvm-openmp": "libomp"}[action.Packages[0]], action.Packages[0])}
	}
	command := shellescape.QuoteCommand(append(words, action.Packages...))
	return report.Action{ID: report.ActionCommand, Packages: action.Packages, Command: command}.In("")
}
