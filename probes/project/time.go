package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"metalready/probes/model/spec"
	"metalready/probes/plaintext"
	"metalready/probes/project/history"
)

// A project that has changed within this time is being worked on.
const workedOnWithin = 90 * 24 * time.Hour

// Archives that leave dates out give their files one before this year.
const firstCredibleYear = 2010

// Time finds when the project's code or needs were last changed: by its commits, or else by its files.
func (p *Project) Time(now time.Time) spec.AsOf {
	files := slices.DeleteFunc(slices.Concat(p.Read, p.codeFiles), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || info.Size() > MaxNotebookBytes
	})
	change, err := lastCommit(resolved(p.Folder), files)
	if err != nil {
		asOf := dated(lastWritten(files), "when its files were last changed", now)
		if !errors.Is(err, history.ErrNotCommitted) {
			asOf.From += " (its git history cannot be read)"
		}
		return asOf
	}
	asOf := dated(change.When, "the last commit to its code or needs, "+change.Commit, now)
	if change.Edited != "" && asOf.Date != "" {
		return spec.AsOf{From: fmt.Sprintf("it is being worked on: %s has changed since the commit of %s", plaintext.OneLine(change.Edited), asOf.Date)}
	}
	return asOf
}

func dated(when time.Time, from string, now time.Time) spec.AsOf {
	switch {
	case when.Year() < firstCredibleYear:
		return spec.AsOf{From: "its files do not tell their age"}
	case now.Sub(when) < workedOnWithin:
		return spec.AsOf{From: "its code or needs have changed lately"}
	}
	return spec.AsOf{Date: when.UTC().Format(time.DateOnly), From: from}
}

func lastCommit(folder string, files []string) (history.Change, error) {
	top := repositoryAround(folder)
	if top == "" {
		return history.Change{}, history.ErrNotCommitted
	}
	var names []string
	for _, path := range files {
		if name, err := filepath.Rel(top, resolved(path)); err == nil {
			names = append(names, name)
		}
	}
	return history.Last(top, names)
}

// repositoryAround gives the top of the git repository that holds a folder, or "".
func repositoryAround(folder string) string {
	for ; !isCatchAll(folder); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, ".git")) {
			return folder
		}
	}
	return ""
}

func lastWritten(files []string) (last time.Time) {
	for _, path := range files {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
