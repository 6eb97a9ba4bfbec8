package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/model/report"
)

const parallelTitle = "Parallel work in one process"

// Parallel runs work of packages that use OpenMP together. A package that fails even alone is
// a warning, and is left out. The others failing together is a clash.
func (s Subject) Parallel(ctx context.Context, packages []string) (Result, error) {
	result, err := s.inBothOrders(ctx, packages)
	if err != nil || !result.Check.Failed() {
		return result, err
	}
	sound, faults, err := s.eachAlone(ctx, packages)
	if err != nil {
		return result, err
	}
	if len(sound) < 2 {
		result = Result{Check: report.Check{ID: report.ParallelID, Title: parallelTitle}}
	} else if len(faults) > 0 {
		if result, err = s.inBothOrders(ctx, sound); err != nil {
			return result, err
		}
	}
	if result.Check.Failed() {
		result = asClash(result, sound)
	}
	for _, fault := range faults {
		result.add(fault)
	}
	return result, nil
}

// inBothOrders gives the first failure, since the order of imports decides which library is loaded.
func (s Subject) inBothOrders(ctx context.Context, packages []string) (Result, error) {
	first, err := s.together(ctx, packages)
	if err != nil || first.Check.Failed() {
		return first, err
	}
	reversed := slices.Clone(packages)
	slices.Reverse(reversed)
	second, err := s.together(ctx, reversed)
	if err != nil || second.Check.Failed() {
		return second, err
	}
	first.Check.Seconds += second.Check.Seconds
	first.Check.Detail = strings.Join(packages, ", ") + " work together on several threads, in this order of imports and its reverse."
	return first, nil
}

func (s Subject) together(ctx context.Context, packages []string) (Result, error) {
	o, err := s.run(ctx, job{workload: "parallel", args: []string{"--row", strings.Join(packages, ",")}})
	if err != nil {
		return Result{}, err
	}
	result, finished := begin(report.ParallelID, parallelTitle, o)
	if at := slices.IndexFunc(o.measurements, func(m report.Measurement) bool { return !m.OK() }); finished && at >= 0 {
		result.add(report.Broken(report.PythonError, o.measurements[at].Operation+" gave wrong results", "it mislabelled a simple set of points", ""))
	}
	return result, nil
}

func (s Subject) eachAlone(ctx context.Context, packages []string) (sound []string, faults []report.Finding, err error) {
	for _, name := range packages {
		alone, err := s.together(ctx, []string{name})
		if err != nil {
			return nil, nil, err
		}
		if !alone.Check.Failed() {
			sound = append(sound, name)
			continue
		}
		cause := alone.Findings[0]
		faults = append(faults, report.Risky(cause.ID, name+" does not work, even alone", cause.Title+": "+cause.Evidence,
			"Install it again, or in another version. Code that does not use it is not affected."))
	}
	return sound, faults, nil
}

func asClash(failed Result, packages []string) Result {
	cause := failed.Findings[0]
	clash := report.Broken(report.OpenMPDuplicate, fmt.Sprintf("%s each work alone, but not in one process", strings.Join(packages, ", ")),
		strings.TrimSuffix(cause.Title+": "+cause.Evidence, ": "),
		"Use them in separate processes, or take them all from conda-forge, whose builds share one OpenMP library.")
	clash.Cause = "That is how two OpenMP libraries in one process show."
	failed.Findings, failed.Check.Detail = []report.Finding{clash}, clash.Title
	return failed
}
