// Package pyenv reads a Python environment from its files. It runs nothing from it and
// writes nothing to it, so a Mac's environment can be read on Linux.
package pyenv

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/pep508"
)

// Package managers.
const (
	Conda = "conda"
	Pip   = "pip"
)

// Env is what an environment's metadata says. Paths other than Prefix are relative to it.
type Env struct {
	Prefix       string
	Python       string // full version if known, else major.minor, else ""
	SitePackages string // "" if there is none
	// Packages holds conda's records, then Python distributions. A Python package from
	// conda is in both, and its distribution has FromConda set.
	Packages   []Package
	Unreadable []Unreadable
}

// Package is one installed package.
type Package struct {
	Name           string   `json:"name"` // normalised, for a Python distribution
	Version        string   `json:"version"`
	Manager        string   `json:"manager"`
	Build          string   `json:"build,omitempty"`
	Metadata       string   `json:"metadata,omitempty"` // its conda-meta file, dist-info folder or the like
	Files          []File   `json:"files"`
	Written        Period   `json:"written,omitzero"` // only in a manifest
	Subdir         string   `json:"-"`
	Channel        string   `json:"-"`
	Archive        Archive  `json:"-"` // conda only
	Requires       []string `json:"-"`
	RequiresPython string   `json:"-"`
	FromConda      bool     `json:"-"`
	Direct         bool     `json:"-"` // editable, or installed from a path or address
}

// Archive is the file that a conda package came from.
type Archive struct {
	Name, SHA256 string
	Size         int64
}

func (p Package) String() string { return p.Name + " " + p.Version }

// Paths lists the package's files, with conda's record of it.
func (p Package) Paths() []string {
	paths := make([]string, 0, len(p.Files)+1)
	for _, file := range p.Files {
		paths = append(paths, file.Path)
	}
	if p.Manager == Conda {
		paths = append(paths, p.Metadata)
	}
	return paths
}

// File is what a package says about one of its files.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"` // UnknownSize if not recorded, or changed on installation
	SHA256 string `json:"sha256,omitempty"`
	Link   string `json:"link,omitempty"` // a symbolic link's target, where it is known
	Exec   bool   `json:"exec,omitempty"` // known to need its execute bit
}

// UnknownSize is the Size of a file that can only be checked for presence.
const UnknownSize = -1

// Unreadable is metadata that could not be read.
type Unreadable struct {
	Path   string
	Reason string
}

// Interpreter gives the path of the environment's Python.
func Interpreter(prefix string) string {
	python := filepath.Join(prefix, "bin", "python")
	if _, err := os.Lstat(python); err != nil && exists(python+"3") {
		return python + "3"
	}
	return python
}

// IsEnv reports whether a folder looks like an environment, even a broken one.
func IsEnv(prefix string) bool {
	return exists(filepath.Join(prefix, "conda-meta")) || exists(filepath.Join(prefix, "pyvenv.cfg")) ||
		len(sitePackagesFolders(prefix)) > 0
}

// Read reads an environment. Damage inside it is data, not an error.
func Read(prefix string) *Env { return ReadBeyond(prefix, nil) }

// ReadBeyond is Read for a caller who has read some of the packages, and knows that they are still as they were.
func ReadBeyond(prefix string, known []Package) *Env {
	env := &Env{Prefix: prefix}
	env.readAll(namesIn(prefix, "conda-meta", ".json"), known, readCondaRecord)
	if python := env.Find(Conda, "python"); python != nil {
		env.Python = python.Version
	} else {
		env.Python = venvPython(prefix)
	}
	env.SitePackages = pickSitePackages(prefix, env.Python)
	if env.SitePackages == "" {
		return env
	}
	env.Python = cmp.Or(env.Python, versionNumber.FindString(env.SitePackages))

	fromConda := env.condaEntries()
	distributions := append(namesIn(prefix, env.SitePackages, ".dist-info"), namesIn(prefix, env.SitePackages, ".egg-info", ".egg", EggLink)...)
	env.readAll(distributions, known, func(prefix, path string) (Package, error) {
		return readDistribution(prefix, path, fromConda[path])
	})
	return env
}

func (e *Env) readAll(paths []string, known []Package, read func(prefix, path string) (Package, error)) {
	packages, errs := make([]Package, len(paths)), make([]error, len(paths))
	_ = InParallel(context.Background(), len(paths), func(i int) {
		if pkg := lists.Find(known, func(pkg Package) bool { return pkg.Metadata == paths[i] }); pkg != nil {
			packages[i] = *pkg
		} else {
			packages[i], errs[i] = read(e.Prefix, paths[i])
		}
	})
	for i, path := range paths {
		if errs[i] != nil {
			e.Unreadable = append(e.Unreadable, Unreadable{path, strings.ReplaceAll(errs[i].Error(), e.Prefix+"/", "")})
		}
		if packages[i].Name != "" {
			e.Packages = append(e.Packages, packages[i])
		}
	}
}

// condaEntries gives the entries of site-packages that conda packages own.
func (e *Env) condaEntries() map[string]bool {
	owned := map[string]bool{}
	for _, pkg := range e.Packages {
		for _, file := range pkg.Files {
			if inside, ok := strings.CutPrefix(file.Path, e.SitePackages); ok && strings.HasPrefix(inside, "/") {
				entry, _, _ := strings.Cut(inside[1:], "/")
				owned[file.Path[:len(e.SitePackages)+1+len(entry)]] = true
			}
		}
	}
	return owned
}

// Find gives a manager's package of that name, or nil.
func (e *Env) Find(manager, name string) *Package {
	if manager == Pip {
		name = pep508.Normalize(name)
	}
	return lists.Find(e.Packages, func(pkg Package) bool { return pkg.Manager == manager && pkg.Name == name })
}

// Version gives a Python distribution's version, or "" if it is not installed.
func (e *Env) Version(name string) string {
	if pkg := e.Find(Pip, name); pkg != nil {
		return pkg.Version
	}
	return ""
}

// Owners lists each package once, under the manager that installed its files.
func (e *Env) Owners() []Package {
	return slices.DeleteFunc(slices.Clone(e.Packages), func(p Package) bool { return p.FromConda })
}

// VenvConfig reads pyvenv.cfg; it is empty for other kinds of environment.
func VenvConfig(prefix string) map[string]string {
	config := map[string]string{}
	for line := range strings.Lines(readText(filepath.Join(prefix, "pyvenv.cfg"))) {
		if key, value, ok := strings.Cut(line, "="); ok {
			config[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	return config
}

func venvPython(prefix string) string {
	config := VenvConfig(prefix)
	return versionNumber.FindString(cmp.Or(config["version"], config["version_info"]))
}

var versionNumber = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

// MinorVersion cuts 3.12.4 to 3.12.
func MinorVersion(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(2, len(parts))], ".")
}

// SitePackagesOf gives the site-packages folder of a Python version.
func SitePackagesOf(python string) string {
	return "lib/python" + MinorVersion(python) + "/site-packages"
}

func pickSitePackages(prefix, python string) string {
	folders := sitePackagesFolders(prefix)
	if python == "" {
		target, _ := filepath.EvalSymlinks(Interpreter(prefix))
		python = versionNumber.FindString(filepath.Base(target))
	}
	if own := SitePackagesOf(python); slices.Contains(folders, own) {
		return own
	}
	if len(folders) == 0 {
		return ""
	}
	return slices.MaxFunc(folders, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
}

func sitePackagesFolders(prefix string) []string {
	var folders []string
	entries, _ := os.ReadDir(filepath.Join(prefix, "lib"))
	for _, entry := range entries {
		folder := "lib/" + entry.Name() + "/site-packages"
		// conda adds a link python3.1 beside python3.12.
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "python") && exists(filepath.Join(prefix, folder)) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Distributions gives the version of each Python distribution, by name.
func (e *Env) Distributions() map[string]string {
	versions := map[string]string{}
	for _, pkg := range e.Packages {
		if pkg.Manager == Pip {
			versions[pkg.Name] = pkg.Version
		}
	}
	return versions
}

func (u Unreadable) String() string { return u.Path + " (" + u.Reason + ")" }
