package project

import (
	"cmp"
	"slices"
	"strings"

	"metalready/probes/pep508"
)

// lock is a lock file that is being read.
type lock struct {
	*reader
	file     source
	root     *value
	asked    []Line // the packages that the file beside it asks for
	packages []*locked
	byName   map[string][]*locked
	when     conditions
}

// maxForks bounds the versions of one package, since each may lead to each.
const maxForks = 50

// locked is one package of a lock.
type locked struct {
	entry  *value
	line   Line
	needed map[string]targets // where the package itself ("") and each of its extras is needed
	hidden bool               // nothing is installed for it
}

// edge leads to a package that another needs.
type edge struct {
	to     *locked
	extras []string
	when   targets
}

// newLock also reads the file from which the lock was made, for what only that one says.
func (r *reader) newLock(file source, root *value, madeFrom string, parse parser) *lock {
	l := &lock{reader: r, file: file, root: root, byName: map[string][]*locked{}, when: conditions{}}
	original := r.beside(file.dir(), madeFrom)
	if original.text == "" || root == nil {
		return l
	}
	other := newReader(r.Folder)
	other.named = r.named
	other.parse(original, parse)
	for _, path := range other.Read {
		r.remember(path)
	}
	for _, line := range other.Lines {
		if line.isPackage() {
			l.asked = append(l.asked, line)
		} else if line.Kind == Index || line.isUnreadable() && other.isMalformed {
			r.add(line)
		}
	}
	r.Notes = append(r.Notes, other.Notes...)
	r.needPython(other.Python)
	return l
}

func (l *lock) addPackage(name, version string, entry *value) *locked {
	p := &locked{entry: entry, needed: map[string]targets{}}
	text := name
	if version != "" && version != "*" { // Pipenv leaves open what its own platform did not need
		text += "==" + version
	}
	p.line = parsePip(text, l.file.at(cmp.Or(entry.at("name"), entry).line), l.file.dir())
	if l.packages = append(l.packages, p); len(l.byName[p.line.Name]) < maxForks {
		l.byName[p.line.Name] = append(l.byName[p.line.Name], p)
	}
	return p
}

// follow marks all that the first edges lead to.
func follow(queue []edge, edgesOf func(p *locked, extra string) []edge) {
	for ; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		for _, extra := range append([]string{""}, e.extras...) {
			gained := e.when &^ e.to.needed[extra]
			if gained == 0 {
				continue
			}
			e.to.needed[extra] |= gained
			for _, next := range edgesOf(e.to, extra) {
				next.when &= gained
				queue = append(queue, next)
			}
		}
	}
}

// finish adds the packages that are needed. Those not in asked count as locked, if any are.
func (l *lock) finish(asked []string) {
	for _, line := range l.asked {
		asked = append(asked, line.Name)
		if line.Kind == Pip && l.when.of(line.Marker) == everywhere && !slices.ContainsFunc(l.byName[line.Name], func(p *locked) bool {
			return p.line.Specifier == "" || pep508.Meets(p.version(), line.Specifier)
		}) && !l.outdated {
			l.outdated = true
			l.note("%s is out of date: it lacks %s (%s).", l.file.name, line.Text, line.Where)
		}
	}
	for _, p := range l.packages {
		if needed := p.needed[""]; needed != 0 && !p.hidden || p.line.Kind == Unreadable {
			if needed != 0 {
				p.line.Marker = needed.marker()
			}
			p.line.Locked = len(asked) > 0 && !slices.Contains(asked, p.line.Name)
			l.add(p.line)
		}
	}
}

func (p *locked) version() string { return strings.TrimPrefix(p.line.Specifier, "==") }

// hashesIn gathers the hashes of a lock's files, which stand under `hash` or, by algorithm, under `hashes`.
func hashesIn(files ...[]*value) (hashes []string) {
	for _, file := range slices.Concat(files...) {
		if hash := file.str("hash"); hash != "" {
			hashes = append(hashes, hash)
		}
		for _, hash := range file.table("hashes") {
			hashes = append(hashes, hash.key+":"+hash.text)
		}
	}
	return hashes
}
