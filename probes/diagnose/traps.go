package diagnose

import (
	"metalready/probes/base/lists"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/traps"
)

func versionTraps(f *facts) []report.Finding {
	setting := traps.Setting{Versions: f.Env.Distributions(), Python: f.Env.Python, Platform: f.platform, Guard: f.GuardEdition}
	if setting.Platform == "" {
		setting.Platform = f.Machine.Platform()
	}
	if f.Machine.OS == machine.MacOS {
		setting.MacOS = f.Machine.OSVersion
	}
	for _, pkg := range f.Env.Packages {
		if pkg.FromConda {
			setting.FromConda = append(setting.FromConda, pkg.Name)
		}
	}
	return lists.Map(setting.Sprung(), traps.Sprung.Finding)
}
