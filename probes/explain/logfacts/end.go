package logfacts

import "strings"

// End is how the program that printed a log ended. Only who ran it can know.
type End int

// Ends.
const (
	UnknownEnd  End = iota
	ByException     // that nothing caught
	ByExit          // it chose a status other than 0
	BySignal
)

// start gives where the text that tells of the end starts.
func (end End) start(text string, last exception) int {
	start := startOfLastFailure(text)
	// Hydra and others print an exception and a line of advice, and then exit.
	const mostLinesAfter = 2
	isAtTheEnd := last.kind != "" && strings.Count(strings.TrimSpace(text[last.end:]), "\n") < mostLinesAfter
	switch {
	case end == ByException && last.kind != "", end == ByExit && isAtTheEnd:
		if first := traceback().FindStringIndex(text[start:]); first != nil {
			return start + first[0]
		}
		return strings.LastIndexByte(text[:last.start], '\n') + 1
	case end == ByExit:
		return startOfLastMessage(text)
	}
	return start
}

// startOfLastMessage takes the last line, and those that it continues by being indented.
func startOfLastMessage(text string) int {
	for rest := strings.TrimRight(text, " \n"); ; {
		start := strings.LastIndexByte(rest, '\n') + 1
		if start == 0 || !strings.HasPrefix(rest[start:], " ") {
			return start
		}
		rest = rest[:start-1]
	}
}

// mayComeOf reports whether a kind of subject can end a program in this way. What Python lacks raises
// an exception, and never a signal.
func (end End) mayComeOf(kind string) bool {
	return end != BySignal || kind != Module && kind != Name && kind != Program && kind != Raised
}
