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
		if !isCode(path) {
			continue
		}
		if info, err := os.Stat(path); err == nil {
			bytesLeft -= min(info.Size(), MaxNotebookBytes)
		}
		if bytesLeft < 0 || len(paths) == MaxCodeFiles {
			r.note("Only the %d scripts and notebooks nearest the top were looked at.", len(paths))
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
	givesLines := !r.hasPackages() && (len(r.Files) == 0 || len(r.named) == 0)
	if givesLines && len(scripts) > 0 {
		r.remember(r.Folder)
	}
	r.takeScripts(scripts, own, givesLines)
}

// readScripts scans the scripts that the user gave, and the project's modules that they lead to.
func (r *reader) readScripts() {
	if len(r.scripts) == 0 {
		return
	}
	own, queue := modulesAround(r.Folder), slices.Clone(r.scripts)
	var scripts []*script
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
	for _, path := range r.scripts {
		r.remember(path)
	}
	r.takeScripts(scripts, own, true)
}

func (r *reader) takeScripts(scripts []*script, own *modules, givesLines bool) {
	// With a list of packages, or inline metadata in the one script that was given, imports add no lines.
	listed := r.hasPackages() || len(r.scripts) == 1 && scripts[0].metadata != ""
	var imports []Line
	modulesAt, linesAt := map[string]int{}, map[string]int{}
	for _, s := range scripts {
		r.hasCode = r.hasCode || s.broken == nil
		r.pythonHint = cmp.Or(r.pythonHint, s.python)
		r.Code.Keras2, r.Code.TensorFlow1 = cmp.Or(r.Code.Keras2, s.Keras2), cmp.Or(r.Code.TensorFlow1, s.TensorFlow1)
		r.Code.KerasBackend = cmp.Or(r.Code.KerasBackend, s.KerasBackend)
		if givesLines {
			r.takeInstalls(s)
		} else if s.broken != nil {
			r.noteBroken(s)
		}
		find := own.finder(s)
		for _, u := range s.uses {
			if pycode.IsStandard(u.Module) {
				continue
			}
			if _, isOwn := find(u.Import); isOwn {
				continue
			}
			if _, seen := modulesAt[u.Module]; !seen {
				modulesAt[u.Module] = len(r.Code.Imports)
				r.Code.Imports = append(r.Code.Imports, Module{Name: printable(u.Module), Where: s.where(u.spot), Optional: true})
			}
			module := &r.Code.Imports[modulesAt[u.Module]]
			module.Optional = module.Optional && u.guarded
		}
	}
	for _, module := range r.Code.Imports {
		top := pycode.Top(module.Name)
		if at, seen := linesAt[top]; seen {
			imports[at].Optional = imports[at].Optional && module.Optional
		} else if givesLines && !listed {
			linesAt[top] = len(imports)
			imports = append(imports, Line{Kind: Import, Name: top, Text: "import " + module.Name, Where: module.Where, Optional: module.Optional})
		}
	}
	for _, line := range imports {
		r.add(line)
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
