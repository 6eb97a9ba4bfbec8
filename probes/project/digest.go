package project

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
)

// Digest is DigestOf(p.Read).
func (p *Project) Digest() string { return DigestOf(p.Read) }

// DigestOf sums up a project's Read as it is now, so that a later change is noticed. A dependency
// file counts by its text. A folder, a script or a notebook counts by what it needs, so that
// editing or running a cell is no change; that takes as long as reading it.
func DigestOf(read []string) string {
	sum := sha256.New()
	for _, path := range read {
		text, err := readText(path)
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() || err == nil && parserOf(source{path: path, text: text}) == nil {
			text = needsOf(path)
		}
		fmt.Fprintf(sum, "%d %s\n", len(text), text)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func needsOf(path string) string {
	p, err := Read(path)
	if err != nil {
		return ""
	}
	var needs []string
	if p.PythonIs == Required {
		needs = append(needs, p.Python)
	}
	for _, line := range p.Lines {
		if line.Kind != Unreadable {
			needs = append(needs, line.need())
		}
	}
	slices.Sort(needs)
	return fmt.Sprintf("%q", slices.DeleteFunc(needs, func(need string) bool { return need == "" }))
}

// need words what a line asks for, wherever and however it is written.
func (l Line) need() string {
	if l.Kind == Option {
		return l.Text
	}
	return fmt.Sprintln(l.Kind, l.Name, l.Extras, l.Specifier, l.Marker, l.Build, l.Place, l.Editable)
}
