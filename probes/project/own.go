package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/pycode"
)

// modules tells the project's own modules from those that it needs installed.
type modules struct {
	top      string
	has      func(path string) bool // whether a file is there, or a folder with code in it
	anywhere map[string][]string    // for a name, the folders that hold a module of it
	searches bool                   // some script edits sys.path
	written  map[string]bool        // modules that notebooks write
	extra    []string               // further folders to look in
}

var moduleExtensions = []string{".py", ".pyx"}

// modulesIn knows a whole folder.
func modulesIn(top string, files []string) *modules {
	present := map[string]bool{}
	m := &modules{top: top, has: func(path string) bool { return present[path] }, anywhere: map[string][]string{}}
	for _, path := range files {
		if extension(path) == ".so" || extension(path) == ".pyd" { // compiled, and named like x.cpython-310-darwin.so
			path = filepath.Join(filepath.Dir(path), pycode.Top(filepath.Base(path))+".pyx")
		} else if !slices.Contains(moduleExtensions, extension(path)) {
			continue
		}
		for ; path != top && !present[path]; path = filepath.Dir(path) {
			present[path] = true
			m.anywhere[stem(path)] = append(m.anywhere[stem(path)], filepath.Dir(path))
		}
	}
	return m
}

// modulesAround looks on the disk, around scripts that were given alone. They often lie in a
// folder such as examples/, a level or two below the code that they use.
func modulesAround(folder string) *modules {
	top := folder
	for i := 0; i < 2 && !isCatchAll(top) && !isCatchAll(filepath.Dir(top)) && !exists(filepath.Join(top, ".git")); i++ {
		top = filepath.Dir(top)
	}
	known := map[string]bool{}
	return &modules{top: top, has: func(path string) bool {
		if _, ok := known[path]; !ok {
			known[path] = exists(path)
		}
		return known[path]
	}}
}

// learn takes what a script does to the search for modules.
func (m *modules) learn(s *script) {
	if m.written == nil {
		m.written = map[string]bool{}
	}
	for _, file := range s.writes {
		if extension(file) == ".py" {
			m.written[stem(file)], m.written[strings.Split(file, "/")[0]] = true, true
		}
	}
	for _, search := range s.searches {
		m.searches = true
		for _, dir := range []string{s.dir(), filepath.Dir(s.dir()), m.top} {
			if dir = filepath.Join(dir, search); m.has(dir) && within(m.top, dir) && !slices.Contains(m.extra, dir) && len(m.extra) < 100 {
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
func (m *modules) finder(s *script) func(pycode.Import) (root string, own bool) {
	// Python searches the script's folder, unless the script is itself imported as part of a package.
	var roots, doubtful []string
	isMember := m.isMember(s)
	for dir := s.dir(); within(m.top, dir); dir = filepath.Dir(dir) {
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
	return func(one pycode.Import) (string, bool) {
		top := pycode.Top(one.Module)
		if top == "" || m.isPackage(m.top) && top == filepath.Base(m.top) {
			return "", true
		}
		holds := func(root string) bool { return m.holds(root, one) && root+"/"+top+".py" != s.path }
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
func (m *modules) mayReach(s *script, root string, one pycode.Import) bool {
	switch {
	case testFile().MatchString(root[len(m.top):]+"/") && !testFile().MatchString(s.name):
		return false
	case m.isPackage(root): // a package's inner names are often those of others, but seldom with the same parts
		return m.searches && strings.Contains(one.Module, ".")
	}
	return m.searches || m.isPackage(root+"/"+pycode.Top(one.Module))
}

func (m *modules) isPackage(dir string) bool { return m.has(dir + "/__init__.py") }

// isMember reports whether a script's imports show it to be a part of the package around it.
func (m *modules) isMember(s *script) bool {
	outermost := ""
	for dir := s.dir(); dir != m.top && within(m.top, dir) && m.isPackage(dir); dir = filepath.Dir(dir) {
		outermost = filepath.Base(dir)
	}
	return s.searches == nil && slices.ContainsFunc(s.uses, func(u use) bool {
		return pycode.Top(u.Module) == "" || pycode.Top(u.Module) == outermost && !m.isModule(s.dir()+"/"+outermost)
	})
}

func (m *modules) isModule(path string) bool {
	return m.isPackage(path) || slices.ContainsFunc(moduleExtensions, func(extension string) bool { return m.has(path + extension) })
}

// holds reports whether an import would work from a folder. A folder without __init__.py gives
// way to an installed package of its name, so it counts only if it has what is taken from it.
func (m *modules) holds(root string, one pycode.Import) bool {
	top, rest, dotted := strings.Cut(one.Module, ".")
	path := root + "/" + top
	if m.isPackage(path) || !dotted && m.isModule(path) {
		return true
	}
	inner := path + "/" + pycode.Top(cmp.Or(rest, one.Member))
	return (dotted || one.Member != "") && m.has(path) && (m.has(inner) || m.isModule(inner))
}

// filesOf gives the files that may run when a script imports one of the project's modules.
func filesOf(one pycode.Import, root string, s *script) (files []string) {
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
