package project

import (
	"cmp"
	"slices"
	"strings"
)

// pylock reads PEP 751's pylock.toml.
func (r *reader) pylock(file source) {
	l := r.newLock(file, r.toml(file), "pyproject.toml", (*reader).pyproject)
	r.requirePython(l.root.at("requires-python"), file)
	for _, entry := range l.root.list("packages") {
		p := l.addPackage(entry.str("name"), entry.str("version"), entry)
		p.line.Place = entry.str("index")
		p.line.Hashes = hashesIn(entry.list("sdist"), entry.list("wheels"), entry.list("archive"))
		if vcs := entry.at("vcs"); vcs != nil {
			address := gitAddress(cmp.Or(vcs.str("url"), "file://"+placeOf(vcs.str("path"), file.dir())), vcs.str("commit-id"))
			address = cmp.Or(vcs.str("type"), "git") + strings.TrimPrefix(address, "git")
			p.line.setPlace(withSubdirectory(address, vcs.str("subdirectory")), file.dir())
		}
		p.line.takePlace(cmp.Or(entry.at("directory"), entry.at("archive")), file.dir())
		p.needed[""] = l.when.of(withDefaultSelection(entry.str("marker"), l.root.strs("default-groups")))
	}
	l.finish(nil)
}

var selection = pattern(`["']([^"']*)["']\s*(not\s+)?in\s+(extras|dependency_groups)`)

// withDefaultSelection decides the parts of a marker that ask which extras and groups are installed.
func withDefaultSelection(marker string, groups []string) string {
	return selection().ReplaceAllStringFunc(marker, func(text string) string {
		match := selection().FindStringSubmatch(text)
		if chosen := match[3] != "extras" && slices.ContainsFunc(groups, sameName(match[1])); chosen == (match[2] == "") {
			return `extra == ""`
		}
		return `extra != ""`
	})
}
