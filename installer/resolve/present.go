package resolve

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/conda"
	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// readMetadata learns what the wheels at hand need, from the environment or else the store,
// so that uv need not ask an index about them.
func (s *solver) readMetadata() {
	s.metadata = map[string]pyenv.Package{}
	for _, file := range slices.Concat(s.Previous.Wheels, s.Built) {
		installed := s.Installed.Find(pyenv.Pip, file.Name)
		if installed != nil && !slices.Contains(s.Built, file) && (installed.Version == file.Version || installed.Direct) {
			s.metadata[file.Name] = *installed
		} else if installed != nil && !slices.Contains(s.Built, file) && s.Prefer[file.Name] != file.Version {
			continue // it was moved by hand, and that version has to be looked up
		} else if pkg, err := wheels.Metadata(s.Store.Path(file.SHA256)); err == nil {
			s.metadata[file.Name] = pkg
		}
	}
}

// present gives the version of each wheel to keep where it fits: the user's own, else the lock's.
func (s *solver) present() map[string]string {
	versions := map[string]string{}
	for _, file := range s.Previous.Wheels {
		versions[file.Name] = file.Version
	}
	maps.Copy(versions, s.Installed.Distributions())
	maps.Copy(versions, s.Prefer)
	for _, file := range s.Built {
		versions[file.Name] = file.Version
	}
	for _, request := range s.Upgrade {
		if request.Manager == pyenv.Pip && !request.Direct {
			delete(versions, request.Name)
		}
	}
	return versions
}

// condaRecords gives conda's packages as they are locked or, with live, as they are installed.
func (s *solver) condaRecords(live bool) (records []conda.Record) {
	for _, file := range s.Previous.Conda {
		record := conda.Record{File: file}
		installed := s.Installed.Find(pyenv.Conda, file.Name)
		if installed != nil {
			record.Depends = append([]string{}, installed.Requires...)
		}
		if !live || installed == nil || !s.lockable(installed) || installed.Archive.SHA256 == file.SHA256 {
			records = append(records, record)
		}
	}
	for _, pkg := range s.Installed.Packages {
		listed := slices.ContainsFunc(records, func(r conda.Record) bool { return r.Name == pkg.Name })
		if live && pkg.Manager == pyenv.Conda && !listed && s.lockable(&pkg) {
			file := lockfile.File{
				Name: pkg.Name, Version: pkg.Version, Build: pkg.Build, Subdir: pkg.Subdir, File: pkg.Archive.Name, Size: pkg.Archive.Size, SHA256: pkg.Archive.SHA256,
			}
			records = append(records, conda.Record{File: file, Depends: append([]string{}, pkg.Requires...)})
		}
	}
	return records
}

// lockable reports whether an installed conda package can go into the lock as it is.
func (s *solver) lockable(pkg *pyenv.Package) bool {
	limit, _ := s.Spec.Limit(pkg.Name)
	return Lockable(pkg) && (limit.Specifier == "" || pep508.Meets(pkg.Version, limit.Specifier))
}

// Lockable reports whether an installed conda package could be fetched again.
func Lockable(pkg *pyenv.Package) bool {
	return pkg.Archive.SHA256 != "" && pkg.Archive.Size > 0 && strings.Contains(pkg.Channel, network.Channel)
}

// condaDistribution is a Python package that a conda package holds.
type condaDistribution struct {
	pyenv.Package
	owner string
}

var pythonBuild = regexp.MustCompile(`(^|_)py(h|_|\d)`)

// fromConda lists them by name. Of their requirements only the extras count: the rest are
// conda's business, and PyPI's torch would bring all of CUDA.
func (s *solver) fromConda() map[string]condaDistribution {
	held := map[string][]pyenv.Package{}
	for i, pkg := range s.Installed.Packages {
		if pkg.FromConda {
			owner := s.Installed.Owner(&s.Installed.Packages[i]).Name
			pkg.Requires = slices.DeleteFunc(slices.Clone(pkg.Requires), func(line string) bool { return !strings.Contains(line, "extra") })
			held[owner] = append(held[owner], pkg)
		}
	}
	distributions := map[string]condaDistribution{}
	for _, record := range s.conda {
		packages := held[record.Name]
		installed := s.Installed.Find(pyenv.Conda, record.Name)
		// A later build string, or none, says nothing; every Python package depends on Python.
		isPython := pythonBuild.MatchString(record.Build) || slices.ContainsFunc(record.Depends, func(line string) bool { return strings.HasPrefix(line+" ", "python ") })
		if name := known.DistributionName(record.Name); packages == nil && name != "" && isPython {
			packages = []pyenv.Package{{Name: name, Version: record.Version}}
			if byPip := s.Installed.Find(pyenv.Pip, name); byPip != nil && installed != nil {
				packages[0].Version = byPip.Version // pip has replaced conda's
			} else if installed != nil {
				packages = nil // it holds no distribution
			}
		}
		for _, pkg := range packages {
			if installed == nil || s.movedConda(record) {
				pkg.Version = record.Version
			}
			if _, err := pep508.ParseVersion(pkg.Version); err == nil {
				distributions[pkg.Name] = condaDistribution{pkg, record.Name}
			}
		}
	}
	return distributions
}

// describedByIndex lists conda's Python packages that are not installed yet, and of which the index has
// the same release as pure Python. Only its wheel can tell what an extra such as fsspec[http] needs.
func (s *solver) describedByIndex(provided map[string]condaDistribution) (names []string, err error) {
	var coming []string
	for name, from := range provided {
		_, protected := s.Spec.Limit(name)
		switch {
		case s.Installed.Prefix == "" && s.Previous.Find(pyenv.Conda, from.owner) != nil:
			names = append(names, name) // Python's own tools
		case s.Installed.Find(pyenv.Conda, from.owner) == nil && !protected:
			coming = append(coming, name)
		}
	}
	offers, err := s.index.all(coming)
	for name, releases := range offers {
		isSame := func(r sources.Release) bool {
			isPure := slices.ContainsFunc(r.Wheels, func(wheel string) bool { return strings.HasSuffix(wheel, "-none-any.whl") })
			return isPure && sameVersion(r.Version, provided[name].Version) && sources.TargetOf(s.target).Has(r)
		}
		if slices.ContainsFunc(releases, isSame) {
			names = append(names, name)
		}
	}
	return names, err
}

// movedConda reports whether this resolution has chosen another version than was there.
func (s *solver) movedConda(record conda.Record) bool {
	locked := s.Previous.Find(pyenv.Conda, record.Name)
	return locked == nil || locked.Version != record.Version
}

// neededByHand asks for the locked packages that those installed by hand need, so that they stay.
func (s *solver) neededByHand() (requests []spec.Request) {
	locked := func(pkg *pyenv.Package) bool { return s.Previous.Find(pkg.Manager, pkg.Name) != nil }
	if !slices.ContainsFunc(s.Installed.Owners(), func(pkg pyenv.Package) bool { return !locked(&pkg) }) {
		return nil
	}
	for needer, needs := range s.Installed.Graph(s.Previous.Platform, nil).Needs {
		for _, need := range needs {
			if !locked(needer) && locked(need) {
				requests = append(requests, spec.Named(need.Manager, need.Name))
			}
		}
	}
	slices.SortFunc(requests, func(a, b spec.Request) int { return strings.Compare(a.Name, b.Name) })
	return requests
}
