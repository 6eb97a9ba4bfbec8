package workload

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Capability is a row of the matrix: something that has broken people's training.
type Capability struct {
	ID, Title string
	// Severity is that of wrong numbers or an error. A crash or a hang is always a fail.
	Severity report.Verdict
	// Limit matches the error of a known limit of Metal. A row that has one may also be
	// moved to the CPU by the framework.
	Limit       string
	Finding     string // the id of that limit, or of a wrong result
	Workarounds []string
}

// Workaround is something to try when a row does not work.
type Workaround struct {
	Title, Code string
	When        string // a requirement that the environment has to meet
	Env         string // a variable to set for it
}

func (w Workaround) fits(env *pyenv.Env) bool {
	requirement, err := pep508.Parse(w.When)
	return w.When == "" || err == nil && pep508.Meets(env.Version(requirement.Name), requirement.Specifier)
}

// Capability runs one row in a process of its own, and then its workarounds if it needs one.
func (s Subject) Capability(ctx context.Context, row Capability, env *pyenv.Env) (Result, error) {
	plain, err := s.run(ctx, job{workload: "capability", args: []string{"--row", row.ID}})
	if err != nil {
		return Result{}, err
	}
	result := s.judgeCapability(plain, row)
	for _, id := range row.Workarounds {
		workaround := s.Framework.Workarounds[id]
		if result.Check.Status == report.Passed || result.Check.Status == report.Errored || !workaround.fits(env) {
			continue
		}
		retry := s
		if workaround.Env != "" {
			retry = s.With(workaround.Env)
		}
		retried, err := retry.run(ctx, job{workload: "capability", args: []string{"--row", row.ID, "--workaround", id}})
		if err != nil {
			return Result{}, err
		}
		if s.helped(row, id, plain, retried) {
			result.Check.Workaround = &report.Workaround{Title: workaround.Title, Code: workaround.Code}
			result.Findings[0].Fix = workaround.Title + ". That worked here."
			break
		}
	}
	return result, nil
}

// cpuWorkarounds tell the user that they move the work to the CPU.
var cpuWorkarounds = []string{"cpu", "fallback"}

// helped reports whether a workaround gave right numbers on the subject's device. The CPU counts
// only for one that says so, and only if the row did not already work there without it.
func (s Subject) helped(row Capability, workaround string, plain, retried *outcome) bool {
	workedElsewhere := plain.done && plain.device != s.Device && mismatches(plain.measurements) == ""
	if slices.Contains(cpuWorkarounds, workaround) && !workedElsewhere {
		s.Device = retried.device
	}
	return s.judgeCapability(retried, row).Check.Status == report.Passed
}

func (s Subject) judgeCapability(o *outcome, row Capability) Result {
	const noCure = "No known workaround helped here. Avoid it, or use the CPU."
	result, finished := begin(row.ID, row.Title, o)
	result.Check.Measurements = o.measurements
	limit := func(detail, evidence string) {
		result.Check.Status, result.Check.Detail, result.Output = report.Limited, detail, ""
		result.Findings = []report.Finding{{
			ID: row.Finding, Kind: report.Limitation, Severity: report.Pass, Title: row.Title + ": a known limit of Metal", Evidence: evidence, Fix: noCure,
		}}
	}
	fault := func(finding report.Finding) {
		finding.Severity, result.Findings, result.Check.Status = row.Severity, nil, report.Passed
		if result.add(finding); row.Severity == report.Warn {
			result.Output = "" // a known cause found in it would count as a fail
		}
	}
	switch wrong := mismatches(o.measurements); {
	case !finished && !o.imported:
		result.Check.Status = report.Errored
	case !finished && row.Limit != "" && regexp.MustCompile("(?i)"+row.Limit).MatchString(o.output()):
		limit("Metal cannot do this, and no repair would change that", result.Findings[0].Evidence)
	case !finished:
		result.Findings[0].Title, result.Findings[0].Fix = row.Title+": "+result.Findings[0].Title, noCure
		if o.onlyRaised() {
			fault(result.Findings[0])
		}
	case wrong != "":
		id := row.Finding
		if row.Limit != "" {
			id = "" // that one is the limit's
		}
		fault(report.Broken(cmp.Or(id, report.SilentWrongResult), row.Title+" gives wrong numbers", wrong, noCure))
	case o.device == report.CPU && s.Device == report.GPU && row.Limit != "":
		limit("It works, but on the CPU", "the framework moved it to the CPU")
		result.Findings[0].Fix = "Nothing, unless it is too slow."
	case o.device != s.Device:
		finding := *s.misplaced(o)
		finding.Title = row.Title + ": " + finding.Title
		fault(finding)
	default:
		result.Check.Detail = "It works" + s.precision(o.measurements)
	}
	return result
}
