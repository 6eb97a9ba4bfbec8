package project

import (
	"cmp"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"metalready/probes/pycode"
)

// readCode scans a folder's scripts and notebooks. Without a list of packages, they give the lines.
func (r *reader) readCode(files []string) {
	var paths []string
	bytesLeft := int64(MaxCodeBytes)
	for _, path := range files {
		if !isCode(path) || isRunCopy(path, files) {
			continue
		}
		if info, err := os.Stat(path); err == nil {
			bytesLeft -= min(info.Size(), MaxNotebookBytes)
		}
		if bytesLeft < 0 || len(paths) == MaxCodeFiles {
			r.noteGap("Only the %d scripts and notebooks nearest the top were looked at.", len(paths))
			break
		}
		paths = append(paths, path)
	}
	scripts := make([]*script, len(paths))
	var group errgroup.Group
	group.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	for i, path := range paths {
		group.Go(func() error {
			scripts[i] = r.scan(path)
			return nil
		})
	}
	_ = group.Wait() // a script carries its own fault
	own := modulesIn(r.Folder, files)
	for _, s := range scripts {
		own.learn(s)
	}
	givesLines := !r.hasPackages()
	if givesLines && len(scripts) > 0 {
		r.remember(r.Folder)
	}
	r.takeScripts(scripts, own, givesLines)
}

// readScripts takes what the scripts that the user gave need.
func (r *reader) readScripts() {
	if len(r.scripts) == 0 {
		return
	}
	scripts, own := r.followScripts()
	for _, path := range r.scripts {
		r.remember(path)
	}
	r.takeScripts(scripts, own, true)
}

// followScripts scans the scripts that the user gave, and the project's modules that they lead to.
func (r *reader) followScripts() (scripts []*script, own *modules) {
	own, queue := modulesAround(r.Folder), slices.Clone(r.scripts)
	for i := 0; i < min(len(queue), MaxCodeFiles); i++ {
		s := r.scan(queue[i])
		scripts = append(scripts, s)
		own.learn(s)
		find := own.finder(s)
		for _, u := range s.uses {
			root, _ := find(u.Import)
			for _, path := range filesOf(u.Import, root, s) {
				if own.has(path) && !slices.Contains(queue, path) && within(resolved(own.top), resolved(path)) {
					queue = append(queue, path)
				}
			}
		}
	}
	if len(queue) > MaxCodeFiles {
		r.unread("Only the first %d of the modules that it imports were looked at.", MaxCodeFiles)
	}
	return scripts, own
}

func (r *reader) takeScripts(scripts []*script, own *modules, givesLines bool) {
	// With a list of packages, or inline metadata in the one script that was given, imports add no lines.
	listed := r.hasPackages() || len(r.scripts) == 1 && scripts[0].metadata != ""
	for _, s := range scripts {
		r.hasCode = r.hasCode || s.broken == nil
		r.pythonHint = cmp.Or(r.pythonHint, s.python)
		r.Code.Keras2, r.Code.KerasBackend = cmp.Or(r.Code.Keras2, s.Keras2), cmp.Or(r.Code.KerasBackend, s.KerasBackend)
		if givesLines {
			r.takeInstalls(s)
		} else if s.broken != nil {
			r.noteBroken(s)
		}
	}
	r.Code.Imports, r.Code.TensorFlow1 = foreignImports(scripts, own), tensorFlow1In(scripts)
	r.pitfalls = pitfallsIn(scripts)
	if givesLines && !listed {
		r.addImports()
	}
}

func foreignImports(scripts []*script, own *modules) (imports []Module) {
	known := map[string]int{}
	for _, s := range scripts {
		find := own.finder(s)
		for _, u := range s.uses {
			at, seen := known[u.Module]
			if pycode.IsStandard(u.Module) || seen && (u.guarded || !imports[at].Optional) {
				continue
			}
			if _, isOwn := find(u.Import); isOwn {
				continue
			}
			if seen {
				imports[at].Optional = false
			} else {
				known[u.Module] = len(imports)
				imports = append(imports, Module{Name: printable(u.Module), Where: s.where(u.spot), Optional: u.guarded})
			}
		}
	}
	return imports
}

// addImports adds a line for each top module.
func (r *reader) addImports() {
	required, added := map[string]bool{}, map[string]bool{}
	for _, module := range r.Code.Imports {
		required[pycode.Top(module.Name)] = required[pycode.Top(module.Name)] || !module.Optional
	}
	for _, module := range r.Code.Imports {
		if top := pycode.Top(module.Name); !added[top] {
			added[top] = true
			r.add(Line{Kind: Import, Name: top, Text: "import " + module.Name, Where: module.Where, Optional: !required[top]})
		}
	}
}

// noteBroken names the first few scripts that could not be read, where they would add no line anyway.
func (r *reader) noteBroken(s *script) {
	if r.broken++; r.broken <= 3 {
		r.note("%s could not be read, so its imports are not known.", s.name)
	}
}

// takeInstalls adds what a script itself asks to have installed, less what another has asked for.
func (r *reader) takeInstalls(s *script) {
	start := len(r.Lines)
	if s.broken != nil {
		r.unreadable(s.name, s.broken.Where, s.broken.Problem)
	}
	if s.metadata != "" {
		file := source{s.path, s.name, s.metadata}
		root := r.toml(file)
		pyproject{r, file, root, root, map[string]bool{}}.read()
	}
	dir := s.dir()
	for _, c := range s.commands {
		dir = r.shell(c.text, s.where(c.spot), dir)
	}
	r.Lines = r.Lines[:start+len(slices.DeleteFunc(r.Lines[start:], func(line Line) bool {
		repeated := r.asked[line.need()]
		r.asked[line.need()] = true
		return repeated && line.Kind != Unreadable
	}))]
}
