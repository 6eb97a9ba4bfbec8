package inspect

import (
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// FrameworkOf gives the first framework that an environment has, else the first of all.
func FrameworkOf(env *pyenv.Env) (*workload.Framework, error) {
	frameworks, err := workload.Standalone()
	if err != nil {
		return nil, err
	}
	return frameworks[max(0, slices.IndexFunc(frameworks, func(f *workload.Framework) bool { return f.In(env) }))], nil
}

// SubjectsOf gives an environment's frameworks, each with its own device, the main one first.
// A further one that has been uninstalled no longer counts.
func SubjectsOf(sealed *manifest.Manifest, common workload.Subject) (subjects []workload.Subject, err error) {
	for i, one := range sealed.Frameworks() {
		if common.Framework, err = workload.FrameworkFor(one.Framework, sealed.Lock.Stack); err != nil {
			return nil, err
		}
		if common.Device = one.Device; i == 0 || common.Framework.LockedIn(sealed.Lock) {
			subjects = append(subjects, common)
		}
	}
	return subjects, nil
}

// withoutFramework is the result of a check that has nothing to train with.
func (e *Inspector) withoutFramework(t home.Target) *report.Report {
	frameworks, _ := workload.Standalone()
	var titles []string
	for _, framework := range frameworks {
		titles = append(titles, framework.Title)
	}
	last := len(titles) - 1
	finding := report.Broken(report.FrameworkMissing, "This environment has no framework to check",
		t.Path+" has no "+strings.Join(titles[:last], ", ")+" or "+titles[last],
		"Install one in it, name another environment with --env, or make one with `metalready setup`.")
	result := report.New(report.Fail, finding.Title)
	result.Env, result.Findings = e.DescribeTarget(t), []report.Finding{finding}
	return result
}
