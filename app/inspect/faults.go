package inspect

import (
	"metalready/app/home"
	"metalready/probes/faults"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

func (t *trial) faultsShown() (shown []faults.Fault) {
	for _, result := range t.results {
		shown = append(shown, result.Shown...)
	}
	return shown
}

// offerSoundRelease offers to move one of the app's own environments to a release that mends some faults, if there is one.
func offerSoundRelease(t home.Target, setting faults.Setting, some []faults.Fault) []report.Action {
	release := setting.Mending(some)
	if t.Record == nil || release == "" {
		return nil
	}
	line := workload.Named(setting.Framework).Distributions[0] + ">=" + release
	move := report.Action{ID: report.ActionAdd, Label: "Move to " + setting.Title() + " " + release, Packages: []string{line}}
	return []report.Action{move.In(t.Record.Name)}
}
