package project

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// addFromSources adds a line once for each place from which tool.uv.sources takes its package,
// and once more for where none of those applies.
func (p pyproject) addFromSources(line Line) {
	when, left := conditions{}, everywhere
	for _, from := range named(p.root.table("tool", "uv", "sources"), line.Name).list() {
		extra, group := from.str("extra"), from.str("group")
		if line.Kind != Pip || extra != "" && !p.taken["["+extra+"]"] || group != "" && !p.taken[group] {
			continue
		}
		marker := from.str("marker")
		p.add(withMarker(p.fromSource(line, from), marker))
		if marker == "" {
			return
		}
		left &^= when.of(marker)
	}
	if left != 0 {
		p.add(withMarker(line, left.marker()))
	}
}

func (p pyproject) fromSource(line Line, from *value) Line {
	line.Place = indexNamed(from.str("index"), p.root.list("tool", "uv", "index"), p.file.dir())
	if from.str("workspace") == "true" {
		member := p.workspaceMember(line.Name)
		if member == "" {
			return Line{Kind: Unreadable, Text: line.Text, Where: line.Where,
				Problem: "It is a member of a workspace, and was not found in this folder. Give the workspace's top folder."}
		}
		line.setPlace(member, p.file.dir())
		line.Editable = true
	}
	line.takePlace(from, p.file.dir())
	return line
}

// takePlace makes the line a direct one if a table of uv's, Poetry's or Pipenv's gives a place.
func (l *Line) takePlace(from *value, dir string) {
	place := cmp.Or(from.str("url"), from.str("path"), from.str("file"))
	if git := from.str("git"); git != "" {
		place = gitAddress(git, cmp.Or(from.str("rev"), from.str("tag"), from.str("branch"), from.str("ref")))
	}
	if place != "" {
		l.setPlace(withSubdirectory(place, from.str("subdirectory")), dir)
		l.Editable = from.str("editable") == "true" || from.str("develop") == "true"
	}
}

// gitAddress words a repository as pip does.
func gitAddress(repository, revision string) string {
	repository = strings.TrimPrefix(repository, "git+")
	if strings.HasPrefix(repository, "git@") {
		repository = "ssh://" + strings.Replace(repository, ":", "/", 1)
	}
	return strings.TrimSuffix("git+"+repository+"@"+revision, "@")
}

func withSubdirectory(place, subdirectory string) string {
	if subdirectory == "" {
		return place
	}
	return place + "#subdirectory=" + subdirectory
}

// workspaceMember finds the folder of a package of uv's workspace.
func (p pyproject) workspaceMember(name string) string {
	for _, pattern := range p.root.strs("tool", "uv", "workspace", "members") {
		found, _ := fs.Glob(os.DirFS(p.file.dir()), filepath.Join(pattern, "pyproject.toml"))
		for _, path := range found[:min(len(found), MaxIncludes)] {
			member, _ := p.load(filepath.Join(p.file.dir(), path))
			if root, _, _ := parseTOML(member.text); sameName(name)(root.str("project", "name")) {
				return member.dir()
			}
		}
	}
	return ""
}
