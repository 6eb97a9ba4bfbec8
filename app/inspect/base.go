package inspect

import (
	"slices"

	"metalready/app/home"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// whyNotRebuilt says why no working environment is offered beside one that has no record, or gives "".
func (e *Inspector) whyNotRebuilt(theirs *pyenv.Env) string {
	if e.OwnBase(theirs.Prefix) != "" {
		return home.BaseIsNoEnvironment + "."
	}
	frameworks, _ := workload.Frameworks()
	// A GPU plug-in alone shows that a framework is meant to be there.
	if headline(theirs.Distributions()) == nil && !slices.ContainsFunc(frameworks, func(f *workload.Framework) bool { return f.In(theirs) }) {
		return "It has no framework to train with."
	}
	return ""
}
