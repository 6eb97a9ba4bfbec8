package state

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"regexp"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
)

// Faults holds the latest script for each operation that a run found wrong.
func (d Dir) Faults() string { return d.join("faults") }

// Runs holds a folder for each run that is kept.
func (d Dir) Runs() string { return d.join("runs") }

// Projects holds a file of choices for each project that has any.
func (d Dir) Projects() string { return d.join("projects") }

// ProjectChoices is what a user has chosen for every run of one project.
type ProjectChoices struct {
	stored.Header
	Folder string   `json:"folder"`
	OnCPU  []string `json:"on_cpu,omitempty"`
}

func (d Dir) choicesPath(folder string) string {
	digest := sha256.Sum256([]byte(folder))
	return d.join("projects", hex.EncodeToString(digest[:8])+".json")
}

// ProjectChoices reads those of a project's folder, which are empty at first.
func (d Dir) ProjectChoices(folder string) (ProjectChoices, error) {
	choices := ProjectChoices{Folder: folder}
	if err := stored.Read(d.choicesPath(folder), &choices); !errors.Is(err, fs.ErrNotExist) {
		return choices, err
	}
	return choices, nil
}

// SaveProjectChoices replaces them.
func (d Dir) SaveProjectChoices(choices ProjectChoices) error {
	choices.Header = stored.Current()
	return stored.Write(d.choicesPath(choices.Folder), choices)
}

var choicesName, scriptName = regexp.MustCompile(`^[0-9a-f]{16}\.json$`), regexp.MustCompile(`^show_[\w.]+\.py$`)

// ProjectFiles lists the app's own files in Projects.
func (d Dir) ProjectFiles() []string { return filesNamed(d.Projects(), choicesName) }

// FaultScripts lists the app's own files in Faults.
func (d Dir) FaultScripts() []string { return filesNamed(d.Faults(), scriptName) }

func filesNamed(folder string, name *regexp.Regexp) []string {
	return plainfile.List(folder, func(entry fs.DirEntry) bool { return name.MatchString(entry.Name()) })
}
