package explain

import (
	"slices"

	"metalready/probes/explain/logfacts"
	"metalready/probes/model/report"
)

// withoutNoise sets aside what a program printed and then got past, where it is known how that ended.
func (r *reading) withoutNoise(matches []match) (kept, earlier []match) {
	for _, m := range matches {
		if r.isNoise(m, matches) {
			earlier = append(earlier, m)
			continue
		}
		if r.end != logfacts.UnknownEnd && m.Rank == root && endSaysNothing(matches) {
			m.late = true
		}
		kept = append(kept, m)
	}
	return kept, earlier
}

func (r *reading) isNoise(m match, all []match) bool {
	switch {
	case r.end == logfacts.UnknownEnd, m.late, m.calm, m.Rank == hint, m.Kind == report.Harmless:
		return false
	case m.ID == report.CommandBufferError: // dropped work matters whenever it was
		return false
	case r.end == logfacts.BySignal:
		return m.subjects != nil && m.sign.subject() != logfacts.Library
	case m.subjects == nil && r.Exception != nil && r.Exception.Type == "ImportError":
		return false // an extension prints why it cannot load, and then raises only that it cannot
	}
	return !endSaysNothing(all)
}

// endSaysNothing reports an end such as a worker's death, which has its cause earlier.
func endSaysNothing(all []match) bool {
	return slices.ContainsFunc(all, func(last match) bool { return last.late && last.Rank == crash })
}
