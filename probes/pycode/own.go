package pycode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

// OwnModules tells the project's own modules from those that it needs installed.
type OwnModules struct {
	top      string
	has      func(path string) bool // whether a file is there, or a folder with code in it
	anywhere map[string][]string    // for a name, the folders that hold a module of it
	searches bool                   // some script edits sys.path
	written  map[string]bool        // modules that notebooks write
	extra    []string               // further folders to look in
}

var moduleExtensions = []string{".py", ".pyx"}

// ModulesIn knows a whole folder.
func ModulesIn(top string, files []string) *OwnModules {
	present := map[string]bool{}
	m := &OwnModules{top: top, has: func(path string) bool { return present[path] }, anywhere: map[string][]string{}}
	for _, path := range files {
		if plainfile.Extension(path) == ".so" || plainfile.Extension(path) == ".pyd" { // compiled, and named like x.cpython-310-darwin.so
			path = filepath.Join(filepath.Dir(path), Top(filepath.Base(path))+".pyx")
		} else if !slices.Contains(moduleExtensions, plainfile.Extension(path)) {
			continue
		}
		for ; path != top && !present[path]; path = filepath.Dir(path) {
			present[path] = true
			m.anywhere[plainfile.Stem(path)] = append(m.anywhere[plainfile.Stem(path)], filepath.Dir(path))
		}
	}
	return m
}

// ModulesUnder looks for them as they are imported, without a list of the folder's files.
func ModulesUnder(top string, exists func(path string) bool) *OwnModules {
	known := map[string]bool{}
	return &OwnModules{top: top, has: func(path string) bool {
		if _, ok := known[path]; !ok {
			known[path] = exists(path)
		}
		return known[path]
	}}
}

// Learn takes what a script does to the search for modules.
func (m *OwnModules) Learn(s *Script) {
	if m.written == nil {
		m.written = map[string]bool{}
	}
	for _, file := range s.writes {
		if plainfile.Extension(file) == ".py" {
			m.written[plainfile.Stem(file)], m.written[strings.Split(file, "/")[0]] = true, true
		}
	}
	for _, search := range s.searches {
		m.searches = true
		for _, dir := range []string{s.dir(), filepath.Dir(s.dir()), m.top} {
			if dir = filepath.Join(dir, search); m.has(dir) && plainfile.Within(m.top, dir) && !slices.Contains(m.extra, dir) && len(m.extra) < 100 {
				m.extra = append(m.extra, dir)
			}
		}
	}
}

// neverOwn names what projects call their wrappers and examples after, without meaning to hide it.
var neverOwn = strings.Fields(`torch torchvision tensorflow keras jax flax mlx numpy scipy pandas sklearn matplotlib transformers
	diffusers onnx wandb tensorboard mlflow openai anthropic yaml gym tqdm`)

// finder gives a function that tells whether an import in the script is of the project's own
// code, and from which folder.
func (m *OwnModules) finder(s *Script) func(Import) (root string, own bool) {
	// Python searches the script's folder, unless the script is itself imported as part of a package.
	var roots, doubtful []string
	isMember := m.isMember(s)
	for dir := s.dir(); plainfile.Within(m.top, dir); dir = filepath.Dir(dir) {
		if !m.isPackage(dir) || dir == m.top {
			roots = append(roots, dir, filepath.Join(dir, "src"))
		} else if !isMember {
			doubtful = append(doubtful, dir)
		}
		if dir == m.top {
			break
		}
	}
	doubtful = append(doubtful, m.extra...)
	return func(one Import) (string, bool) {
		top := Top(one.Module)
		if top == "" || m.isPackage(m.top) && top == filepath.Base(m.top) {
			return "", true
		}
		holds := func(root string) bool { return m.holds(root, one) && root+"/"+top+".py" != s.Path }
		if at := slices.IndexFunc(roots, holds); at >= 0 {
			return roots[at], true
		}
		if slices.Contains(neverOwn, top) {
			return "", false
		}
		if at := slices.IndexFunc(doubtful, holds); at >= 0 {
			return doubtful[at], true
		}
		return "", m.written[top] || slices.ContainsFunc(m.anywhere[top], func(root string) bool {
			return holds(root) && m.mayReach(s, root, one)
		})
	}
}

// mayReach reports whether a script is likely to find a module in a folder away from its own.
func (m *OwnModules) mayReach(s *Script, root string, one Import) bool {
	switch {
	case testFile().MatchString(root[len(m.top):]+"/") && !testFile().MatchString(s.Name):
		return false
	case m.isPackage(root): // a package's inner names are often those of others, but seldom with the same parts
		return m.searches && strings.Contains(one.Module, ".")
	}
	return m.searches || m.isPackage(root+"/"+Top(one.Module))
}

func (m *OwnModules) isPackage(dir string) bool { return m.has(dir + "/__init__.py") }

// isMember reports whether a script's imports show it to be a part of the package around it.
func (m *OwnModules) isMember(s *Script) bool {
	outermost := ""
	for dir := s.dir(); dir != m.top && plainfile.Within(m.top, dir) && m.isPackage(dir); dir = filepath.Dir(dir) {
		outermost = filepath.Base(dir)
	}
	return s.searches == nil && slices.ContainsFunc(s.uses, func(u use) bool {
		return Top(u.Module) == "" || Top(u.Module) == outermost && !m.isModule(s.dir()+"/"+outermost)
	})
}

func (m *OwnModules) isModule(path string) bool {
	return m.isPackage(path) || slices.ContainsFunc(moduleExtensions, func(extension string) bool { return m.has(path + extension) })
}

// holds reports whether an import would work from a folder. A folder without __init__.py gives
// way to an installed package of its name, so it counts only if it has what is taken from it.
func (m *OwnModules) holds(root string, one Import) bool {
	top, rest, dotted := strings.Cut(one.Module, ".")
	path := root + "/" + top
	if m.isPackage(path) || !dotted && m.isModule(path) {
		return true
	}
	inner := path + "/" + Top(cmp.Or(rest, one.Member))
	return (dotted || one.Member != "") && m.has(path) && (m.has(inner) || m.isModule(inner))
}

// FilesImportedBy gives the project's own files that a script's imports lead to.
func (m *OwnModules) FilesImportedBy(s *Script) (files []string) {
	find := m.finder(s)
	for _, u := range s.uses {
		root, _ := find(u.Import)
		files = append(files, filesOf(u.Import, root, s)...)
	}
	return slices.DeleteFunc(files, func(path string) bool { return !m.has(path) })
}

// filesOf gives the files that may run when a script imports one of the project's modules.
func filesOf(one Import, root string, s *Script) (files []string) {
	if strings.HasPrefix(one.Module, ".") {
		root = s.dir()
	}
	for part := range strings.FieldsFuncSeq(one.Path(), func(c rune) bool { return c == '.' }) {
		if root != "" {
			root = filepath.Join(root, part)
			files = append(files, root+".py", root+"/__init__.py")
		}
	}
	return files
}
