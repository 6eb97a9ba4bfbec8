package resolve

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/installer/wheels"
	"metalready/probes/known"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/openmp"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// addCompanions brings what the packages need besides their own metadata, from the table of
// known packages. It says whether the wheels have to be solved again.
func (s *solver) addCompanions(ctx context.Context, files []lockfile.File) (again bool, err error) {
	lock := &lockfile.Lock{Wheels: files}
	var missing, notes []string
	imply := func(name, note string) {
		if s.implied = append(s.implied, name); !s.hasConda(spec.Named(pyenv.Conda, name)) && !slices.Contains(missing, name) {
			missing, notes = append(missing, name), append(notes, note)
		}
	}
	for _, file := range files {
		pkg := known.All()[file.Name]
		for _, need := range pkg.Needs {
			when, _ := pep508.Parse(need.When)
			if !slices.Contains(s.extra, need.Line) && (need.When == "" || pep508.Meets(lock.Version(when.Name), when.Specifier)) {
				if s.extra, again = append(s.extra, need.Line), true; s.wheel(file.Name) == nil {
					s.note("%s comes with %s: %s.", file.Name, need.Line, need.Why)
				}
			}
		}
		if pkg.Runs != "" && !s.declined(file.Name, pkg.Runs) {
			imply(pkg.Runs, fmt.Sprintf("%s needs conda-forge's %s for %s", file.Name, pkg.Runs, pkg.For))
		}
		if pkg.OpenMP && machine.OfPlatform(s.Previous.Platform).OS == machine.MacOS {
			if lacks, err := s.lacksOpenMP(ctx, s.fileOf(file)); err != nil {
				return false, err
			} else if lacks {
				imply(openmp.CondaPackage, fmt.Sprintf("%s's wheel expects a libomp that it does not bring, and needs conda-forge's %s", file.Name, openmp.CondaPackage))
			}
		}
	}
	if again || len(missing) == 0 {
		return again, nil
	}
	solved, err := s.tryConda(ctx, missing...)
	for _, note := range notes {
		s.note("%s, %s.", note, map[bool]string{true: "so that comes too", false: "but none fits this environment"}[solved])
	}
	return false, err
}

// declined reports whether a package has been living without its program, and was not asked for anew.
func (s *solver) declined(name, program string) bool {
	asked := slices.ContainsFunc(s.Changed, func(r spec.Request) bool { return r.Name == name })
	return !asked && s.Previous.Find(pyenv.Pip, name) != nil && s.Previous.Find(pyenv.Conda, program) == nil
}

// noteSharedOpenMP says when a Mac environment first has several packages that use OpenMP.
func (s *solver) noteSharedOpenMP(lock *lockfile.Lock) {
	usersIn := func(lock *lockfile.Lock) []string {
		return slices.DeleteFunc(slices.Clone(openmp.Packages), func(name string) bool { return lock.Find(pyenv.Pip, name) == nil })
	}
	users := usersIn(lock)
	if machine.OfPlatform(lock.Platform).OS == machine.MacOS && len(users) > 1 && len(usersIn(s.Previous)) < 2 {
		s.note("%s will share one OpenMP library, since two in one process crash.", strings.Join(users, ", "))
	}
}

func (s *solver) lacksOpenMP(ctx context.Context, file lockfile.File) (bool, error) {
	if file.SHA256 == "" { // it comes from conda, or is still to be built
		return false, nil
	}
	if err := s.Store.Ensure(ctx, s.Sources.Item(file), func(int64) {}); err != nil {
		return false, err
	}
	return wheels.Expects(s.Store.Path(file.SHA256), "libomp.dylib", s.scratch)
}
