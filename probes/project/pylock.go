package project

import (
	"cmp"
	"slices"
	"strings"

	"metalready/probes/requirement"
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
			address := gitAddress(cmp.Or(vcs.str("url"), "file://"+requirement.PlaceOf(vcs.str("path"), file.dir())), vcs.str("commit-id"))
			address = cmp.Or(vcs.str("type"), "git") + strings.TrimPrefix(address, "git")
			p.line.setPlace(withSubdirectory(address, vcs.str("subdirectory")), file.dir())
		}
		p.line.takePlace(cmp.Or(entry.at("directory"), entry.at("archive")), file.dir())
		p.needed[""] = l.when.deciding(entry.str("marker"), l.byDefault)
	}
	l.finish(nil)
}

// byDefault also decides the comparisons that ask which extras and groups are installed.
func (l *lock) byDefault(words []string) targets {
	if len(words) < 3 || !slices.Contains([]string{"extras", "dependency_groups"}, words[len(words)-1]) {
		return l.when.comparison(words)
	}
	isName := sameName(strings.Trim(words[0], `"'`))
	chosen := words[len(words)-1] != "extras" && slices.ContainsFunc(l.root.strs("default-groups"), isName)
	if chosen == (words[1] == "in") {
		return everywhere
	}
	return 0
}
