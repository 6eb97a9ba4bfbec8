package explain

import (
	"slices"

	"metalready/probes/explain/logfacts"
	"metalready/probes/model/report"
)

// withoutNoise sets aside what a program printed and then got past, where it is known how that ended.
func (r *reading) withoutNoise(matches []match) (kept, noise []match) {
	for _, m := range matches {
		if r.isNoise(m, matches) {
			noise = append(noise, m)
			continue
		}
		if r.end != logfacts.UnknownEnd && m.explainsOneOf(matches) {
			m.late = true
		}
		kept = append(kept, m)
	}
	return kept, noise
}

func (r *reading) isNoise(m match, all []match) bool {
	switch {
	case r.end == logfacts.UnknownEnd, m.late, m.calm, m.Hint, m.Kind == report.Harmless:
		return false
	case m.ID == report.CommandBufferError: // dropped work matters whenever it was
		return false
	case r.end == logfacts.BySignal:
		return m.subjects != nil && m.sign.subject() != logfacts.Library
	case m.subjects == nil && r.Exception != nil && r.Exception.Type == "ImportError":
		return false // an extension prints why it cannot load, and then raises only that it cannot
	}
	// An end such as a worker's death says nothing by itself, and has its cause earlier.
	saysNothing := slices.ContainsFunc(all, func(last match) bool { return last.late && last.Vague == crash })
	return !saysNothing && !m.explainsOneOf(all)
}

// explainsOneOf reports whether the last failure is a known symptom of m.
func (m match) explainsOneOf(all []match) bool {
	return slices.ContainsFunc(all, func(last match) bool { return last.late && slices.Contains(m.Hides, last.ID) })
}
