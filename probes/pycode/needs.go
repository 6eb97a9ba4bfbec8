package pycode

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/plaintext"
)

// Needs is all that a project's code takes from outside, and which of its programs needs what.
type Needs struct {
	Names    []Taken
	Programs []Program
	// Roots are the folders in which its programs expect to find its own modules, and Python does not look.
	Roots []string
}

// Taken is one name of another package, or of Python itself.
type Taken struct {
	Module string // what is imported
	Whole  string // that, with any attributes: numpy.linalg.norm
	Where  string // the first place that needs it most
	Need   Need
	// Source is set instead of Module for a file of the project's own, which Python has to be able to parse.
	Source string
}

// Program is a script or a notebook that a user would start.
type Program struct {
	Name  string
	Names []int // those that it stops without, through the project's own modules too
}

// Needs follows the code's imports through the project's own files.
func (c Code) Needs() Needs {
	g := needsGraph{own: c.own, forTensorFlow1: c.TensorFlow1 != "", indexOf: map[string]int{}, files: map[string]*fileNeeds{}}
	for _, s := range c.scripts {
		g.add(s)
	}
	imported := map[string]bool{}
	for _, file := range g.files {
		for _, path := range file.imports {
			imported[path] = true
		}
	}
	roots := map[string]bool{}
	for _, s := range c.scripts {
		if g.isProgram(s, imported[s.Path]) {
			g.Programs = append(g.Programs, g.follow(s, roots))
		}
	}
	g.Roots = slices.Sorted(maps.Keys(roots))
	return g.Needs
}

type needsGraph struct {
	Needs
	own     *OwnModules
	indexOf map[string]int
	files   map[string]*fileNeeds

	forTensorFlow1 bool
}

// fileNeeds is what one file needs by itself. All but imports are needed at its start.
type fileNeeds struct {
	names          []int
	loads, imports []string // the project's own files
	roots          []string
}

func (g *needsGraph) add(s *Script) {
	file, find := &fileNeeds{}, g.own.finder(s)
	g.files[s.Path] = file
	if plainfile.Extension(s.Path) == ".py" && !s.isTest && s.Fault == nil {
		file.names = append(file.names, len(g.Names))
		g.Names = append(g.Names, Taken{Source: s.Path, Whole: s.Name, Where: s.Name, Need: AtStart})
	}
	for _, one := range s.names() {
		root, isOwn := find(one.Import)
		switch {
		case IsStandard(one.Module) && !isOwn && (one.need < AtStart || hasEffects(one.Module)):
		case !isOwn:
			if at := g.name(s, one); one.need == AtStart {
				file.names = append(file.names, at)
			}
		case one.attributes == "":
			paths := filesOf(one.Import, root, s)
			file.imports = append(file.imports, paths...)
			if one.need == AtStart {
				file.loads, file.roots = append(file.loads, paths...), append(file.roots, root)
			}
		}
	}
}

// hasEffects reports whether importing a standard module does something, or has another meaning in another program.
func hasEffects(module string) bool {
	return slices.Contains([]string{"antigravity", "this", "idlelib", "__main__", "__future__"}, Top(module))
}

func (g *needsGraph) name(s *Script, one taking) int {
	module, whole := one.name()
	if g.forTensorFlow1 && s.runsAsTensorFlow1() {
		module, whole = inCompatV1(module), inCompatV1(whole)
	}
	taken := Taken{Module: plaintext.OneLine(module), Whole: plaintext.OneLine(whole), Where: s.where(one.spot), Need: one.need}
	at, seen := g.indexOf[whole]
	if !seen {
		at, g.indexOf[whole] = len(g.Names), len(g.Names)
		g.Names = append(g.Names, taken)
	} else if taken.Need > g.Names[at].Need {
		g.Names[at] = taken
	}
	return at
}

func (g *needsGraph) isProgram(s *Script, isImported bool) bool {
	switch name := filepath.Base(s.Path); {
	case s.isTest || s.Fault != nil || name == "setup.py" || name == "__init__.py":
		return false
	case s.Runs && !isImported, plainfile.Extension(name) == ".ipynb", name == "__main__.py":
		return true
	case isImported: // many a module ends in a trial of its own
		return s.hasMainPart && !strings.Contains(s.Name, "/")
	}
	return s.hasMainPart || len(s.taken) > 0 && (s.dir() == g.own.top || !g.own.isPackage(s.dir()))
}

// follow gives all that a program loads at its start, and notes the roots that it takes for granted.
func (g *needsGraph) follow(s *Script, roots map[string]bool) Program {
	names, seen := map[int]bool{}, map[string]bool{s.Path: true}
	for queue := []string{s.Path}; len(queue) > 0; queue = queue[1:] {
		file := g.files[queue[0]]
		for _, at := range file.names {
			names[at] = true
		}
		for _, root := range file.roots {
			if root != s.dir() && g.own.isTopOfPackages(root) {
				roots[root] = true
			}
		}
		for _, path := range file.loads {
			if g.files[path] != nil && !seen[path] {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
	return Program{Name: s.Name, Names: slices.Sorted(maps.Keys(names))}
}

// ForPrograms gives the names without which some program cannot start.
func (n Needs) ForPrograms() (names []Taken) {
	needed := make([]bool, len(n.Names))
	for _, program := range n.Programs {
		for _, at := range program.Names {
			needed[at] = true
		}
	}
	for at, name := range n.Names {
		if needed[at] && name.Source == "" {
			names = append(names, name)
		}
	}
	return names
}

// Digest sums up the names that the code cannot do without.
func (n Needs) Digest() string {
	var names []string
	for _, name := range n.Names {
		if name.Need > Optional && name.Source == "" {
			names = append(names, name.Whole)
		}
	}
	slices.Sort(names)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, " "))))[:16]
}
