package dyld

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Prediction is what would stop a library from loading.
type Prediction struct {
	MissingLibraries []string
	MissingSymbols   []string
}

// Loads reports whether nothing was found in the way.
func (p Prediction) Loads() bool { return len(p.MissingLibraries)+len(p.MissingSymbols) == 0 }

// Process is a model of one process's loaded images.
type Process struct {
	Arch       string
	Executable string

	loaded, hidden []*Image
	// links holds what each dependency of an image resolved to: nil for a system library,
	// which is only in the shared cache, and for a missing one.
	links   map[*Image][]*Image
	missing []string
}

// Preload loads a Python extension. Python uses RTLD_LOCAL, which hides the extension
// itself from flat lookups, but not the libraries that it brings in.
func (p *Process) Preload(path string) bool {
	before := len(p.loaded)
	image := p.load(path, p.executableRpaths())
	if len(p.loaded) > before {
		p.hidden = append(p.hidden, image)
	}
	return image != nil
}

// Predict says whether a library would load now. One that is loaded under the same install name
// satisfies @rpath, and a two-level symbol must be in the very library that it names.
func (p *Process) Predict(path string) (Prediction, error) {
	images, err := Read(path)
	if err != nil {
		return Prediction{}, err
	}
	p.missing = nil
	image := p.load(path, p.executableRpaths())
	if image == nil {
		return Prediction{}, fmt.Errorf("%s is built for %s, not %s", path, images[0].Arch, p.Arch)
	}
	if len(p.missing) > 0 { // dyld gets no further
		return Prediction{MissingLibraries: p.missing}, nil
	}
	bindings, err := image.bindings()
	var missing []string
	families := map[string]bool{} // of the symbols that came from outside the system
	for _, b := range bindings {
		if !p.finds(image, b) {
			missing = append(missing, b.symbol)
		} else if b.library == flat || p.links[image][b.library] != nil {
			families[familyOf(b.symbol)] = true
		}
	}
	// A flat symbol may also be the system's or Python's, which cannot be looked into.
	missing = slices.DeleteFunc(missing, func(symbol string) bool {
		return slices.Contains(bindings, binding{symbol, flat}) && !isLibraryCpp(symbol) && (familyOf(symbol) == "" || !families[familyOf(symbol)])
	})
	slices.Sort(missing)
	return Prediction{MissingSymbols: slices.Compact(missing)}, err
}

// Locate gives the image that one dependency of a library would be now, or nil.
func (p *Process) Locate(image *Image, dependency string) *Image {
	return p.find(dependency, image, slices.Concat(p.rpathsOf(image), p.executableRpaths()))
}

var (
	cPrefix    = regexp.MustCompile(`^_[A-Za-z]+_`)
	cppRuntime = regexp.MustCompile(`^__Z(T[A-Z])?(NK?)?(S[a-z]|10__cxxabi)|^__Z(nw|na|dl|da|T[IS]P?[a-z]$)`)
)

// familyOf gives the prefix that a C library puts on its names, such as _TF_.
func familyOf(symbol string) string { return cPrefix.FindString(symbol) }

func isLibraryCpp(symbol string) bool {
	return strings.HasPrefix(symbol, "__Z") && !cppRuntime.MatchString(symbol)
}

func (p *Process) finds(image *Image, b binding) bool {
	if b.library != flat {
		return p.exports(p.links[image][b.library], b.symbol, len(p.loaded))
	}
	return slices.ContainsFunc(p.loaded, func(other *Image) bool { return !slices.Contains(p.hidden, other) && other.defines(b.symbol) })
}

// exports looks in one library and those that it re-exports. depth ends a cycle of them.
func (p *Process) exports(library *Image, symbol string, depth int) bool {
	if library == nil || library.defines(symbol) {
		return true
	}
	for i, dependency := range library.Libraries {
		if dependency.Reexported && depth > 0 && p.exports(p.links[library][i], symbol, depth-1) {
			return true
		}
	}
	return false
}

func (p *Process) executableRpaths() []string {
	images, _ := Read(p.Executable)
	if image := For(images, p.Arch); image != nil {
		return p.rpathsOf(image)
	}
	return nil
}

func (p *Process) rpathsOf(image *Image) (rpaths []string) {
	for _, rpath := range image.Rpaths {
		rpaths = append(rpaths, p.expand(rpath, image))
	}
	return rpaths
}

func (p *Process) expand(path string, loader *Image) string {
	return strings.NewReplacer("@loader_path", filepath.Dir(loader.Path), "@executable_path", filepath.Dir(p.Executable)).Replace(path)
}

// load gives nil if the path holds nothing that this process can load.
func (p *Process) load(path string, inherited []string) *Image {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	if at := slices.IndexFunc(p.loaded, func(i *Image) bool { return i.Path == path }); at >= 0 {
		return p.loaded[at]
	}
	images, _ := Read(path)
	image := For(images, p.Arch)
	if image == nil {
		return nil
	}
	if p.links == nil {
		p.links = map[*Image][]*Image{}
	}
	p.loaded, p.links[image] = append(p.loaded, image), make([]*Image, len(image.Libraries))
	rpaths := slices.Concat(p.rpathsOf(image), inherited)
	for i, library := range image.Libraries {
		if library.isSystems() {
			continue
		}
		if p.links[image][i] = p.find(library.Name, image, rpaths); p.links[image][i] == nil && !library.Weak {
			p.missing = append(p.missing, library.Name)
		}
	}
	return image
}

func (p *Process) find(name string, loader *Image, rpaths []string) *Image {
	// An image that is already loaded under this very name wins, which is how a plug-in
	// with useless rpaths can load at all.
	if at := slices.IndexFunc(p.loaded, func(i *Image) bool { return i.InstallName == name }); at >= 0 {
		return p.loaded[at]
	}
	leaf, searched := strings.CutPrefix(name, "@rpath/")
	if !searched {
		return p.load(p.expand(name, loader), rpaths)
	}
	for _, rpath := range rpaths {
		if image := p.load(rpath+"/"+leaf, rpaths); image != nil {
			return image
		}
	}
	return nil
}
