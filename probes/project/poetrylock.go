package project

import (
	"cmp"
	"slices"
	"strings"

	"metalready/probes/pep508"
)

// poetryLock reads the packages of poetry.lock that the pyproject.toml beside it leads to, or
// without one, all that are not optional.
func (r *reader) poetryLock(file source) {
	l := r.newLock(file, r.toml(file), "pyproject.toml", (*reader).pyproject)
	if r.Python == "" {
		r.requirePython(l.root.at("metadata", "python-versions"), file)
	}
	for _, entry := range l.root.list("package") {
		p, from := l.addPackage(entry.str("name"), entry.str("version"), entry), entry.at("source")
		// Before Poetry 1.3, the files stood apart from the packages.
		p.line.Hashes = hashesIn(entry.list("files"), l.root.list("metadata", "files", entry.str("name")))
		switch place := from.str("url"); from.str("type") {
		case "git":
			place = gitAddress(place, cmp.Or(from.str("resolved_reference"), from.str("reference")))
			fallthrough
		case "url", "file", "directory":
			p.line.setPlace(withSubdirectory(place, from.str("subdirectory")), file.dir())
			p.line.Editable = entry.str("develop") == "true"
		default:
			p.line.Place = place
		}
	}
	var first []edge
	for _, line := range l.asked {
		first = append(first, l.poetryEdges(line, l.when.of(line.Marker))...)
	}
	if len(l.asked) == 0 {
		first = l.poetryRoots()
	}
	follow(first, l.poetryNeeds)
	l.finish(nil)
}

// poetryRoots stands in for a missing pyproject.toml.
func (l *lock) poetryRoots() (roots []edge) {
	needed := map[string]bool{}
	for _, p := range l.packages {
		for _, need := range p.entry.table("dependencies") {
			needed[pep508.Normalize(need.key)] = needed[pep508.Normalize(need.key)] || need.str("optional") != "true"
		}
	}
	for _, p := range l.packages {
		if !needed[p.line.Name] && p.entry.str("optional") != "true" {
			roots = append(roots, edge{to: p, when: l.poetryTargets(p)})
		}
	}
	return roots
}

var leadingName = pattern(`^[\w.-]+`)

func (l *lock) poetryNeeds(p *locked, extra string) (edges []edge) {
	var ofExtra []string
	for _, text := range named(p.entry.table("extras"), extra).strs() {
		ofExtra = append(ofExtra, leadingName().FindString(text))
	}
	withTheExtra := func(words []string) targets {
		if extra != "" && len(words) == 3 && words[0] == "extra" && words[1] == "==" {
			return everywhere
		}
		return l.when.comparison(words)
	}
	for _, need := range p.entry.table("dependencies") {
		for _, choice := range need.list() {
			if extra == "" && choice.str("optional") != "true" || slices.ContainsFunc(ofExtra, sameName(need.key)) {
				specifier, _ := poetrySpecifier(cmp.Or(choice.text, choice.str("version")))
				line := Line{Name: pep508.Normalize(need.key), Specifier: specifier, Extras: choice.strs("extras")}
				edges = append(edges, l.poetryEdges(line, l.when.deciding(choice.str("markers"), withTheExtra))...)
			}
		}
	}
	return edges
}

// poetryEdges finds the locked versions that meet a line on the targets left. Where several do, the newest is taken.
func (l *lock) poetryEdges(line Line, left targets) (edges []edge) {
	forks := l.byName[line.Name]
	for _, p := range slices.Backward(forks) {
		when := left
		if len(forks) > 1 {
			if line.Kind == Direct && p.line.Place != line.Place && !strings.HasPrefix(line.Place, "git+") ||
				line.Kind == Pip && (!pep508.Meets(p.version(), line.Specifier) || p.line.Place != strings.TrimPrefix(line.Place, PublicIndex) && l.hasForkAt(line)) {
				continue
			}
			when &= l.poetryTargets(p)
		}
		edges, left = append(edges, edge{p, line.Extras, when &^ l.takenByOtherForks(p)}), left&^when
	}
	return edges
}

func (l *lock) hasForkAt(line Line) bool {
	return slices.ContainsFunc(l.byName[line.Name], func(p *locked) bool { return p.line.Place == strings.TrimPrefix(line.Place, PublicIndex) })
}

// takenByOtherForks gives where the project itself, or an earlier package, settled on another version.
func (l *lock) takenByOtherForks(p *locked) (taken targets) {
	for _, other := range l.byName[p.line.Name] {
		if other != p {
			taken |= other.needed[""]
		}
	}
	return taken
}

// poetryTargets gives where a package can be installed, by its own entry.
func (l *lock) poetryTargets(p *locked) targets {
	markers := p.entry.strs("markers")
	for _, ofGroup := range p.entry.table("markers") {
		markers = append(markers, ofGroup.text)
	}
	python, _ := pythonMarker(p.entry.str("python-versions"))
	return l.when.of(strings.Join(slices.DeleteFunc(markers, func(m string) bool { return m == "" }), " or ")) & l.when.of(python)
}
