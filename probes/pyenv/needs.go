package pyenv

import (
	"regexp"
	"slices"
	"strings"

	"metalready/probes/pep508"
)

var leadingName = regexp.MustCompile(`^[\w.-]+`)

// needs lists the installed packages that pkg needs on a platform, with the extras that are
// asked of each. extra is one of pkg's own, or "".
func (e *Env) needs(pkg *Package, target pep508.Target, extra string) map[*Package][]string {
	needs := map[*Package][]string{}
	for _, line := range pkg.Requires {
		if pkg.Manager == Conda {
			if other := e.Find(Conda, leadingName.FindString(line)); other != nil {
				needs[other] = nil
			}
			continue
		}
		if extra == "" && !strings.Contains(line, " or ") && optional.MatchString(line) {
			continue
		}
		requirement, err := pep508.Parse(line)
		applies, _ := target.Applies(requirement.Marker, extra)
		if other := e.Find(Pip, requirement.Name); err == nil && applies && other != nil {
			needs[other] = append(needs[other], requirement.Extras...)
		}
	}
	return needs
}

// Owner gives the conda package that installed a distribution, or the package itself.
func (e *Env) Owner(pkg *Package) *Package {
	for i, other := range e.Packages {
		if pkg.FromConda && other.Manager == Conda && slices.ContainsFunc(other.Files, func(f File) bool { return strings.HasPrefix(f.Path, pkg.Metadata) }) {
			return &e.Packages[i]
		}
	}
	return pkg
}

// Graph says which installed packages need which. A distribution from conda counts as its owner.
type Graph struct {
	Needs, NeededBy map[*Package][]*Package
}

// Graph follows the requirements that hold on a platform. extras has those that were asked
// of a distribution from outside, by its name.
func (e *Env) Graph(platform string, extras map[string][]string) Graph {
	type visit struct {
		pkg   *Package
		extra string
	}
	var queue []visit
	owners := map[*Package]*Package{}
	for i := range e.Packages {
		pkg := &e.Packages[i]
		if owners[pkg] = e.Owner(pkg); !pkg.FromConda {
			queue = append(queue, visit{pkg, ""})
		}
		for _, extra := range extras[pkg.Name] {
			queue = append(queue, visit{pkg, extra})
		}
	}
	graph := Graph{map[*Package][]*Package{}, map[*Package][]*Package{}}
	target, seen := pep508.NewTarget(platform, e.Python), map[visit]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		from := owners[queue[0].pkg]
		for other, wanted := range e.needs(queue[0].pkg, target, queue[0].extra) {
			if to := owners[other]; to != from && !slices.Contains(graph.Needs[from], to) {
				graph.Needs[from], graph.NeededBy[to] = append(graph.Needs[from], to), append(graph.NeededBy[to], from)
			}
			for _, extra := range wanted {
				queue = append(queue, visit{other, extra})
			}
		}
	}
	return graph
}

// Closure gives the packages and all that they need, however indirectly.
func (g Graph) Closure(packages ...*Package) map[*Package]bool {
	closure := map[*Package]bool{}
	for queue := slices.Clone(packages); len(queue) > 0; queue = queue[1:] {
		if queue[0] != nil && !closure[queue[0]] {
			closure[queue[0]] = true
			queue = append(queue, g.Needs[queue[0]]...)
		}
	}
	return closure
}
