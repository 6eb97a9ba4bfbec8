// Package explain names the causes in a log: logtext makes it plain, logfacts parses it, and the
// rules in assets/failures judge the facts.
package explain

import (
	"context"
	"io"
	"slices"

	"metalready/probes/explain/logfacts"
	"metalready/probes/explain/logtext"
	"metalready/probes/model/report"
)

// Answer is what a log shows.
type Answer struct {
	Findings  []report.Finding // root cause first; harmless ones only if there is nothing else
	Exception *report.Exception
	// Hints and Warned are no findings: what may help with an error that is not recognised, and
	// the known faults that the log shows only in a warning or a caught error.
	Hints, Warned []report.Finding
	// Earlier has the known faults that the program got past, where Context says how it ended.
	Earlier     []report.Finding
	Vague       bool   // the findings name only a kind of failure, such as a crash
	OtherPython string // the prefix in the log, where it is not the chosen environment's
	Empty       bool
	Questions   Questions
}

// Read explains a log. It gives no finding rather than a guess.
func Read(ctx context.Context, input io.Reader, known Context) (Answer, error) {
	text, err := Load(ctx, input)
	if err != nil {
		return Answer{}, err
	}
	return text.Explain(known)
}

// Text is a log, made short and plain.
type Text string

// Load is the first half of Read, for who must see the log before they know its Context.
func Load(ctx context.Context, input io.Reader) (Text, error) {
	c, err := loadCatalogue()
	if err != nil {
		return "", err
	}
	text, err := logtext.Digest(ctx, input, &c.phrases, &c.trouble)
	return Text(text), err
}

// Explain is the second half.
func (t Text) Explain(known Context) (Answer, error) {
	c, err := loadCatalogue()
	if err != nil {
		return Answer{}, err
	}
	return c.read(string(t), known).answer(), nil
}

func (r *reading) answer() Answer {
	answer := Answer{Findings: []report.Finding{}, Exception: r.Exception, Empty: r.isEmpty}
	if r.Facts["is-other-python"] != "" {
		answer.OtherPython = r.Facts["prefix"]
	}
	matches, earlier := r.withoutNoise(r.matches())
	for _, m := range r.causes(earlier) {
		answer.Earlier = append(answer.Earlier, r.finding(m))
	}
	causes := r.causes(matches)
	answer.Questions = r.questions(causes)
	for _, m := range causes {
		answer.Vague = answer.Vague || m.Rank >= kind && len(answer.Findings) == 0
		answer.Findings = append(answer.Findings, r.finding(m))
	}
	if slices.ContainsFunc(answer.Findings, func(f report.Finding) bool { return f.Kind != report.Harmless }) {
		return answer
	}
	for _, m := range matches {
		if m.Rank == hint {
			answer.Hints = append(answer.Hints, r.finding(m))
		} else if m.calm {
			answer.Warned = append(answer.Warned, r.finding(m))
		}
	}
	return answer
}

// reading is a log with its facts and phrases.
type reading struct {
	*catalogue
	logfacts.Log
	end                logfacts.End
	all, failing, last logtext.Found
	isEmpty            bool
}

func (c *catalogue) read(text string, known Context) *reading {
	log := logfacts.ReadEnded(text, known.End)
	known.addTo(log.Facts)
	for _, subject := range log.Subjects {
		known.describe(subject, log.Facts)
	}
	return &reading{
		catalogue: c, Log: log, end: known.End, isEmpty: len(logtext.Squash(nil, []byte(text))) == 0,
		all: c.phrases.In(text), failing: c.phrases.In(log.Failing), last: c.phrases.In(log.Last),
	}
}
