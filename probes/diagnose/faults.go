package diagnose

import (
	"cmp"

	"metalready/probes/faults"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// OnGPU gives the releases of an environment's frameworks, if it is one for a Mac's GPU.
func OnGPU(request Request, m machine.Machine) (settings []faults.Setting) {
	platform := cmp.Or(Platform(request.Env, m), m.Platform())
	hasGPU := platform == machine.AppleSiliconMac || platform == machine.IntelMac && m.GPU(machine.AMD) != nil
	if !hasGPU {
		return nil
	}
	for _, framework := range workload.Computing() {
		if setting := framework.SettingIn(request.Env.Version, m); setting.Release != "" {
			settings = append(settings, setting)
		}
	}
	return settings
}

func documentedFaults(f *facts) (findings []report.Finding) {
	for _, setting := range OnGPU(f.Request, f.Machine) {
		findings = append(findings, setting.Documented()...)
	}
	return findings
}
