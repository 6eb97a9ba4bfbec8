package project

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"metalready/probes/pep508"
	"metalready/probes/requirement"
)

// uvLock reads the packages of uv.lock that `uv sync` would install.
func (r *reader) uvLock(file source) {
	l := r.newLock(file, r.toml(file), "pyproject.toml", (*reader).pyproject)
	if r.Python == "" {
		r.requirePython(l.root.at("requires-python"), file)
	}
	var roots, members []*locked
	for _, entry := range l.root.list("package") {
		p := l.addPackage(entry.str("name"), entry.str("version"), entry)
		p.takeUVSource(file.dir())
		p.line.Hashes = hashesIn(entry.list("sdist"), entry.list("wheels"))
		if p.line.Kind == Direct && p.line.Place == file.dir() {
			roots, p.hidden = append(roots, p), true
			r.setName(p.line.Name)
		} else if slices.Contains(l.root.strs("manifest", "members"), p.line.Name) {
			members = append(members, p)
		}
	}
	settings, _, _ := parseTOML(r.beside(file.dir(), "pyproject.toml").text)
	// A script's lock, and a workspace that is no project itself, list what they need in the manifest.
	first := l.uvEdges(l.root.list("manifest", "requirements"))
	groups := l.root.table("manifest", "dependency-groups")
	for _, p := range roots {
		first = append(first, l.uvEdges(p.entry.list("dependencies"))...)
		groups = slices.Concat(groups, p.entry.table("dev-dependencies"))
	}
	for _, group := range groups {
		if defaultGroups(settings)(group.key) {
			first = append(first, l.uvEdges(group.list())...)
		}
	}
	for i := 0; len(roots) == 0 && i < len(members); i++ {
		first = append(first, edge{to: members[i], when: everywhere})
	}
	var asked []string
	for _, e := range first {
		asked = append(asked, e.to.line.Name)
	}
	follow(first, func(p *locked, extra string) []edge {
		if extra == "" {
			return l.uvEdges(p.entry.list("dependencies"))
		}
		return l.uvEdges(p.entry.list("optional-dependencies", extra))
	})
	l.finish(asked)
}

func (p *locked) takeUVSource(dir string) {
	from := p.entry.at("source")
	if registry := from.str("registry"); registry != "" {
		p.line.Place = requirement.PlaceOf(registry, dir)
	} else if git := from.str("git"); git != "" {
		git, commit, _ := strings.Cut(git, "#")
		git, query, _ := strings.Cut(git, "?")
		values, _ := url.ParseQuery(query)
		p.line.setPlace(withSubdirectory(gitAddress(git, commit), values.Get("subdirectory")), dir)
	} else if folder := cmp.Or(from.str("editable"), from.str("directory"), from.str("virtual")); folder != "" {
		p.line.setPlace(folder, dir)
		p.line.Editable, p.hidden = from.at("editable") != nil, from.at("virtual") != nil
	} else {
		p.line.takePlace(from, dir)
	}
}

// uvEdges finds the packages that a list names. Where the lock has forks, it says which.
func (l *lock) uvEdges(needs []*value) (edges []edge) {
	for _, need := range needs {
		forks := l.byName[pep508.Normalize(need.str("name"))]
		for _, p := range forks {
			when := l.when.of(need.str("marker"))
			if source := need.at("source"); source == nil && len(forks) > 1 {
				when &= l.when.of(strings.Join(p.entry.strs("resolution-markers"), " or "))
			} else if source != nil && (source.String() != cmp.Or(p.entry.at("source"), source).String() || need.str("version") != p.entry.str("version")) {
				continue
			}
			edges = append(edges, edge{p, slices.Concat(need.strs("extra"), need.strs("extras")), when})
		}
	}
	return edges
}
