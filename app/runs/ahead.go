package runs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
// In the report of a failure, those that it did not die at say so.
func withLinesAhead(result *report.Report, ahead []report.Finding) []report.Finding {
	findings := result.Findings
	failed := result.Run.ExitStatus != 0 && result.Run.Stop == nil
	for _, lines := range ahead {
		if at := slices.IndexFunc(result.Findings, func(f report.Finding) bool { return f.ID == lines.ID }); at >= 0 {
			findings[at].Evidence, findings[at].Details = findings[at].Evidence+"; "+lines.Evidence, lines.Details
			continue
		}
		if failed && !wasRaisedAt(result.Exception, lines.Details) {
			lines.Title = "Apart from this failure, " + strings.ToLower(lines.Title[:1]) + lines.Title[1:]
			lines.Cause = "Nothing shows that the run ended at such a line, but a later one may. " + lines.Cause
		}
		findings = append(findings, lines)
	}
	return findings
}

// wasRaisedAt takes lines as "train.py, line 3: .cuda()".
func wasRaisedAt(exception *report.Exception, lines []string) bool {
	if exception == nil {
		return false
	}
	place := fmt.Sprintf("/%s, line %d:", filepath.Base(exception.File), exception.Line)
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains("/"+line, place) })
}
