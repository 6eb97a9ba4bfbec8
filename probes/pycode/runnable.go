package pycode

import (
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

// conduct is what a script shows of being a program, and not only a module.
type conduct struct {
	worksOnImport bool // it calls something, or loops, outside any function
	looksUp       bool // it names a path that starts with ../
}

// settingCall matches the calls with which a module only sets itself up.
var settingCall = pattern(`^(sys\.path|os\.environ|warnings|logging|logger|matplotlib|nltk|torch\.backends|__all__)\b|seed|register|^check_min_version|^require_version`)

func (s *Script) judgeConduct(statement Statement) {
	tokens := statement.Tokens
	s.looksUp = s.looksUp || slices.ContainsFunc(tokens, func(t Token) bool { return t.Kind == String && strings.HasPrefix(t.Text, "../") })
	if s.worksOnImport || statement.Inside("def", "class", "except") {
		return
	}
	name, length := Dotted(tokens)
	isCall := length > 0 && statement.At(length).Is("(") && !slices.ContainsFunc(tokens[:1], isOneOf("if", "elif", "assert", "del", "raise"))
	s.worksOnImport = isCall && !settingCall().MatchString(name)
}

// Runnable is a script or a notebook that is meant to be run.
type Runnable struct {
	*Script
	IsImported bool   // another script uses it, so its main guard may hold only a trial
	LooksUp    bool   // its paths are meant from its own folder
	Module     string // its name for `python -m`, where relative imports keep it from running as a file
}

// Runnables picks those among the code's scripts and notebooks.
func (c Code) Runnables() (programs []Runnable) {
	imported := map[string]bool{}
	for _, s := range c.scripts {
		for _, path := range c.own.FilesImportedBy(s) {
			imported[path] = imported[path] || path != s.Path
		}
	}
	for _, s := range c.scripts {
		stem := plainfile.Stem(s.Path)
		runs := s.hasMain || s.worksOnImport && !imported[s.Path] || stem == "__main__" || plainfile.Extension(s.Path) == ".ipynb"
		if !runs || s.Fault != nil || stem == "__init__" || stem == "setup" || s.isTest && filepath.Dir(s.Name) != "." || stem == "conftest" {
			continue
		}
		program := Runnable{Script: s, IsImported: imported[s.Path], LooksUp: s.looksUp}
		importsRelatively := slices.ContainsFunc(s.uses, func(u use) bool { return Top(u.Module) == "" && !u.guarded })
		if plainfile.Extension(s.Path) == ".py" && filepath.Dir(s.Name) != "." && (importsRelatively || stem == "__main__") {
			program.Module = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(s.Name, ".py"), "/__main__"), "/", ".")
		}
		programs = append(programs, program)
	}
	return programs
}

// Reach says what a file needs, with all of the project's own modules that it leads to.
type Reach struct{ CUDA, TensorFlow1 bool }

// Reaches gives a function that works that out for one of the code's files.
func (c Code) Reaches() func(path string) Reach {
	byPath, imports := map[string]*Script{}, map[*Script][]string{}
	for _, s := range c.scripts {
		byPath[s.Path], imports[s] = s, c.own.FilesImportedBy(s)
	}
	return func(path string) (reach Reach) {
		var scripts []*Script
		seen := map[string]bool{}
		for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
			if s := byPath[queue[0]]; s != nil && !seen[s.Path] {
				seen[s.Path] = true
				scripts, queue = append(scripts, s), append(queue, imports[s]...)
				reach.CUDA = reach.CUDA || slices.ContainsFunc(s.pitfalls, func(p pitfall) bool {
					return p.trap == needsCUDA || p.trap == cudaOrCPU && !s.knowsMPS
				})
			}
		}
		reach.TensorFlow1 = tensorFlow1In(scripts) != ""
		return reach
	}
}
