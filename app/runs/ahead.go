package runs

import (
	"slices"
	"strconv"

	"metalready/probes/base/plainfile"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// linesAhead points at the program's lines that will not work here.
func (r running) linesAhead() []report.Finding {
	if r.options.codeFile() == "" {
		return nil
	}
	_, versions := pyenv.Glance(r.target.Path)
	host := pycode.Host{Machine: r.Machine(), CUDA: r.options.CUDAAsMPS || plainfile.Present("/dev/nvidiactl")}
	host.Keras, _ = strconv.Atoi(pycode.Top(versions["keras"]))
	if r.options.Device != report.CPU {
		host.OnGPU = r.frameworksOnGPU(host.Machine, versions)
	}
	return project.ReadProgram(r.options.codeFile()).Pitfalls(host)
}

// frameworksOnGPU names those whose work would meet the GPU's limits in this run.
func (r running) frameworksOnGPU(m machine.Machine, versions map[string]string) (ids []string) {
	if r.hasMacGPU(m) && !r.options.CUDAAsMPS { // the redirect sees to float64 too
		for _, f := range workload.Computing() {
			if f.Plugin == nil && f.MeantForGPU(func(name string) string { return versions[name] }) {
				ids = append(ids, f.ID)
			}
		}
	}
	if f := r.withPlugin(); f != nil {
		ids = append(ids, f.ID)
	}
	return ids
}

// withLinesAhead gives the lines to a finding of their kind, or else lists them after all others.
func withLinesAhead(findings, ahead []report.Finding) []report.Finding {
	ofRun := len(findings)
	for _, lines := range ahead {
		if at := slices.IndexFunc(findings[:ofRun], func(f report.Finding) bool { return f.ID == lines.ID }); at >= 0 {
			findings[at].Evidence, findings[at].Details = findings[at].Evidence+"; "+lines.Evidence, lines.Details
		} else {
			findings = append(findings, lines)
		}
	}
	return findings
}
