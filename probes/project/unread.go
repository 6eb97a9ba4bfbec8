package project

import (
	"fmt"
	"slices"
	"strings"

	"metalready/probes/plaintext"
)

// unread tells of something that is no line, could not be read, and may have named a package.
func (r *reader) unread(format string, args ...any) {
	r.note(format, args...)
	if sentence := plaintext.OneLine(fmt.Sprintf(format, args...)); !slices.Contains(r.Unread, sentence) {
		r.Unread = append(r.Unread, sentence)
	}
}

// malformed gives a parser's error. Not even what stands before the fault is taken, since the
// rest may say that a package comes from elsewhere.
func (r *reader) malformed(file source, line int, language, problem string) {
	r.isMalformed = true
	r.unreadable(file.name, file.at(line),
		fmt.Sprintf("This is not valid %s: %s. Nothing in the file is read until that is mended.", language, problem))
}

// firstLines gives as many of a file's lines as are read.
func (r *reader) firstLines(file source) []string {
	lines := strings.SplitN(file.text, "\n", maxListLines+1)
	if len(lines) > maxListLines {
		r.unread("Only the first %d lines of %s were read.", maxListLines, file.name)
	}
	return lines[:min(len(lines), maxListLines)]
}

// listUnreadLines completes Unread.
func (r *reader) listUnreadLines() {
	for _, line := range r.Lines {
		if line.isUnreadable() {
			r.Unread = append(r.Unread, line.fault())
		}
	}
}

// fault words an unreadable line as a sentence.
func (l Line) fault() string {
	if strings.HasPrefix(l.Problem, l.Where+" ") {
		return l.Problem
	}
	return l.Where + ": " + l.Problem
}

// noteGap tells of a part of the folder that was not looked at.
func (r *reader) noteGap(format string, args ...any) {
	r.gaps = append(r.gaps, fmt.Sprintf(format, args...))
	r.note(format, args...)
}

// countGaps is for a project without a list of packages, where any file may name one.
func (r *reader) countGaps() {
	for _, gap := range r.gaps {
		r.unread("%s", gap)
	}
}
