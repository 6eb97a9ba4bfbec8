// Package openmp finds the OpenMP libraries of a Mac environment, and who loads which.
//
// dyld tells libraries apart by their files, so each package's own copy is loaded beside the
// others. It then merges their weak symbols, and one copy's threads run into another's tables.
package openmp

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/dyld"
	"metalready/probes/pyenv"
)

// conda-forge's library, which wheels that bring none find through Python's own search path.
const (
	CondaPackage = "llvm-openmp"
	CondaLibrary = "lib/libomp.dylib"
)

// PreloadFile, in site-packages, has Python load CondaLibrary as it starts.
const PreloadFile = "metalready-openmp.pth"

// Packages are the well-known users of OpenMP. assets/python/check_parallel.py has work for each.
var Packages = []string{"torch", "scikit-learn", "lightgbm", "xgboost", "faiss-cpu"}

// IsLibrary knows LLVM's and Intel's, which have one interface. GCC's has another, and lives beside them.
func IsLibrary(name string) bool {
	base := path.Base(name)
	return base == "libomp.dylib" || base == "libiomp5.dylib"
}

// Binary is a Mach-O file of a package.
type Binary struct {
	Package string
	Manager string
	Path    string // relative to the environment
	*dyld.Image
}

// Users gives the binaries of packages that link to an OpenMP library. rootOf gives the folder
// that holds a package.
func Users(ctx context.Context, packages []pyenv.Package, arch string, rootOf func(pyenv.Package) string) ([]Binary, error) {
	var binaries []Binary
	var files []string
	for _, pkg := range packages {
		for _, file := range pkg.Files {
			if extension := path.Ext(file.Path); extension == ".so" || extension == ".dylib" {
				binaries = append(binaries, Binary{Package: pkg.Name, Manager: pkg.Manager, Path: file.Path})
				files = append(files, filepath.Join(rootOf(pkg), file.Path))
			}
		}
	}
	err := pyenv.InParallel(ctx, len(binaries), func(i int) {
		images, _ := dyld.Read(files[i]) // what is no Mach-O file loads nothing
		binaries[i].Image = dyld.For(images, arch)
	})
	return slices.DeleteFunc(binaries, func(b Binary) bool { return b.Image == nil || b.Dependency() == "" }), err
}

// Dependency gives the name by which it asks for OpenMP, or "".
func (b Binary) Dependency() string {
	for _, library := range b.Libraries {
		if IsLibrary(library.Name) {
			return library.Name
		}
	}
	return ""
}

// PackageManagersFolder gives the folder of Homebrew's or MacPorts's in which it looks for the
// library, before any of the environment's, or "".
func (b Binary) PackageManagersFolder() string {
	folders := []string{path.Dir(b.Dependency())}
	if folders[0] == "@rpath" {
		folders = b.Rpaths
	}
	for _, folder := range folders {
		for _, root := range []string{"/opt/homebrew/", "/usr/local/opt/", "/opt/local/"} {
			if strings.HasPrefix(folder, root) {
				return folder
			}
		}
	}
	return ""
}

// Choose gives the one library that can serve all users, or nil. An older one may lack a
// symbol that a newer compiler calls, as PyTorch 2.6's does for faiss 1.16.
//
// conda's packages are bound to conda's library, so where that is present it is the only
// candidate. Otherwise PyTorch's comes first: the framework was tested with it.
func Choose(libraries, users []Binary) *Binary {
	var symbols []string
	for _, user := range users {
		imported, err := user.Imports(user.Dependency())
		if err != nil {
			return nil // nothing can be proved to serve it
		}
		symbols = append(symbols, imported...)
	}
	candidates := only(libraries, func(b Binary) bool { return b.Manager == pyenv.Conda })
	if len(candidates) == 0 {
		candidates = append(only(libraries, func(b Binary) bool { return b.Package == "torch" }), libraries...)
	}
	for _, candidate := range candidates {
		if candidate.StandsAlone() && candidate.DefinesAll(symbols) {
			return &candidate
		}
	}
	return nil
}

func only(binaries []Binary, wanted func(Binary) bool) []Binary {
	return slices.DeleteFunc(slices.Clone(binaries), func(b Binary) bool { return !wanted(b) })
}
