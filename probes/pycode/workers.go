package pycode

import (
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

// workers is what a script shows of the processes that it starts. On macOS each of those imports
// the main script, so they must not be started by what runs on import.
type workers struct {
	starts    []start
	calls     map[string][]string // by the outermost function or class that makes them; "" is the script itself
	onImport  map[string]bool     // what is called when the script is imported
	hasMain   bool
	forks     bool // it asks for copies of itself, as on Linux
	noWorkers bool // it has a setting for their number, which is 0
}

// start is a line that leads to workers.
type start struct {
	spot
	what, owner string
	atOnce      bool // a DataLoader's start only once it is read
}

// owner gives the outermost function or class around the statement, and whether a main guard is.
func (s *Script) owner() (name string, underMain bool) {
	for _, b := range slices.Backward(s.blocks[:len(s.blocks)-1]) {
		if underMain = underMain || b.isMain; b.name != "" {
			name = b.name
		}
	}
	return name, underMain
}

func (s *Script) noteCall(name string) {
	if s.calls == nil {
		s.calls = map[string][]string{}
	}
	if owner, underMain := s.owner(); !underMain || s.inKernel {
		s.calls[owner] = append(s.calls[owner], name)
	}
}

// A notebook is not imported by its workers, so no guard would change anything there.
func (s *Script) noteWorkers(at spot, what string, atOnce bool) {
	if owner, underMain := s.owner(); !underMain && at.cell == 0 {
		s.starts = append(s.starts, start{at, what, strings.Clone(owner), atOnce})
	}
}

var processes = pattern(`^((torch\.)?multiprocessing\.((pool\.)?Pool|Process|Manager|spawn)|concurrent\.futures\.ProcessPoolExecutor)$`)

func startsProcesses(name string) bool {
	return (strings.Contains(name, "multiprocessing") || strings.HasPrefix(name, "concurrent")) && processes().MatchString(name)
}

func (j judge) judgeWorkers(i int, role Role) {
	token := j.Tokens[i]
	j.hasMain = j.hasMain || token.Kind == String && token.Text == "__main__"
	switch {
	case token.Is("0") && role.Key == "default":
		j.noWorkers = j.noWorkers || slices.ContainsFunc(j.Tokens[:min(i, 10)], func(t Token) bool { return mentions(t.Text, "worker") })
	case token.Is("0") && role.Call == "":
		j.noWorkers = j.noWorkers || mentions(role.Key, "worker")
	case role.Key != "num_workers" || !strings.HasSuffix(role.Call, "DataLoader") || token.Is("0") || j.guard != unguarded:
	case token.Kind == Name && token.Text[0] <= '9':
		j.noteWorkers(j.spotOf(i), "num_workers="+token.Text, false)
	case !j.noWorkers:
		j.noteWorkers(j.spotOf(i), "num_workers=…", false)
	}
}

// followCalls works out onImport, once the whole script has been read.
func (s *Script) followCalls() {
	s.onImport = map[string]bool{}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !s.onImport[name] {
			s.onImport[strings.Clone(name)] = true
			queue = append(queue, s.calls[name]...)
		}
	}
	s.calls, s.blocks = nil, nil // they would keep its text in memory
}

// pointAtWorkers finds the workers that a main script starts on import, by itself or through a
// module that it imports. A script that no other imports counts as a main one.
func pointAtWorkers(scripts []*Script) {
	if !slices.ContainsFunc(scripts, func(s *Script) bool { return len(s.starts) > 0 }) {
		return
	}
	importers := map[string][]*Script{}
	for _, s := range scripts {
		for _, u := range s.uses {
			for _, name := range []string{u.Module[strings.LastIndex(u.Module, ".")+1:], u.Member} {
				if !slices.Contains(neverOwn, Top(u.Module)) && name != plainfile.Stem(s.Path) {
					importers[name] = append(importers[name], s)
				}
			}
		}
	}
	for _, s := range scripts {
		for _, one := range s.starts {
			startsIt := func(main *Script) bool {
				isMain := len(importers[plainfile.Stem(main.Path)]) == 0 && plainfile.Stem(main.Path) != "__init__"
				return isMain && main.onImport[one.owner] && !main.forks && (one.atOnce || !main.hasMain)
			}
			if !s.forks && (startsIt(s) || slices.ContainsFunc(importers[plainfile.Stem(s.Path)], startsIt)) {
				s.point(unguardedWorkers, one.spot, one.what)
			}
		}
	}
}
