package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"metalready/probes/base/plainfile"
	"metalready/probes/pycode"
)

// ReadProgram gives what a script or a notebook that is about to run shows, with the user's own
// modules that it imports. A file that cannot be read shows nothing.
func ReadProgram(path string) pycode.Code {
	path, _ = filepath.Abs(path)
	r := newReader(filepath.Dir(path))
	r.scripts, r.running = []string{path}, true
	return pycode.CodeOf(r.followScripts())
}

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
	scripts := make([]*pycode.Script, len(paths))
	var group errgroup.Group
	group.SetLimit(min(4, runtime.GOMAXPROCS(0)))
	for i, path := range paths {
		group.Go(func() error {
			scripts[i] = r.scan(path)
			return nil
		})
	}
	_ = group.Wait() // a script carries its own fault
	own := pycode.ModulesIn(r.Folder, files)
	for _, s := range scripts {
		own.Learn(s)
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
func (r *reader) followScripts() (scripts []*pycode.Script, own *pycode.OwnModules) {
	top, queue := topAround(r.Folder), slices.Clone(r.scripts)
	own = pycode.ModulesUnder(top, exists)
	for i := 0; i < min(len(queue), MaxCodeFiles); i++ {
		s := r.scan(queue[i])
		scripts = append(scripts, s)
		own.Learn(s)
		for _, path := range own.FilesImportedBy(s) {
			if !slices.Contains(queue, path) && plainfile.Within(resolved(top), resolved(path)) {
				queue = append(queue, path)
			}
		}
	}
	if len(queue) > MaxCodeFiles {
		r.unread("Only the first %d of the modules that it imports were looked at.", MaxCodeFiles)
	}
	return scripts, own
}

// topAround is for scripts that were given alone. They often lie in a folder such as examples/,
// a level or two below the code that they use.
func topAround(folder string) string {
	for range 2 {
		if isCatchAll(folder) || isCatchAll(filepath.Dir(folder)) || exists(filepath.Join(folder, ".git")) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// scan may run for several files at once. Its caller has made sure that the file may be read.
func (r *reader) scan(path string) *pycode.Script {
	file := pycode.File{Path: path, Name: r.nameOf(path), Runs: r.running}
	text, err := readText(path)
	if err != nil {
		return &pycode.Script{File: file, Fault: &pycode.Fault{Where: file.Name, Problem: fmt.Sprintf("%s %v.", file.Name, err)}}
	}
	return pycode.Scan(file, text)
}

func (r *reader) takeScripts(scripts []*pycode.Script, own *pycode.OwnModules, givesLines bool) {
	// With a list of packages, or inline metadata in the one script that was given, imports add no lines.
	listed := r.hasPackages() || len(r.scripts) == 1 && scripts[0].Metadata != ""
	for _, s := range scripts {
		r.codeFiles = append(r.codeFiles, s.Path)
		r.hasCode = r.hasCode || s.Fault == nil
		if seriesOf(s.Python) != "" {
			r.lastRun = cmp.Or(r.lastRun, s)
		}
		if givesLines {
			r.takeInstalls(s)
		} else if s.Fault != nil {
			r.noteBroken(s)
		}
	}
	r.Code = pycode.CodeOf(scripts, own)
	if len(r.scripts) == 0 {
		r.letTheTopSpeak(scripts, own)
	}
	if givesLines && !listed {
		r.addImports()
	}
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
func (r *reader) noteBroken(s *pycode.Script) {
	if r.broken++; r.broken <= 3 {
		r.note("%s could not be read, so its imports are not known.", s.Name)
	}
}

// takeInstalls adds what a script itself asks to have installed, less what another has asked for.
func (r *reader) takeInstalls(s *pycode.Script) {
	start := len(r.Lines)
	if s.Fault != nil {
		r.unreadable(s.Name, s.Fault.Where, s.Fault.Problem)
	}
	if s.Metadata != "" {
		file := source{s.Path, s.Name, s.Metadata}
		root := r.toml(file)
		pyproject{r, file, root, root, map[string]bool{}}.read()
	}
	dir := filepath.Dir(s.Path)
	for _, c := range s.Commands {
		dir = r.shell(c.Text, c.Where, dir)
		r.takeAptInstalls(c)
	}
	r.Lines = r.Lines[:start+len(slices.DeleteFunc(r.Lines[start:], func(line Line) bool {
		repeated := r.asked[line.need()]
		r.asked[line.need()] = true
		return r.isOutvoted(line, s) || repeated && line.Kind != Unreadable
	}))]
}
