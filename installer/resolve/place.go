package resolve

import (
	"context"
	"fmt"
	"slices"

	"metalready/installer/conda"
	"metalready/installer/sources"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// place gives each changed request a version that exists for the target, before any solving.
func (s *solver) place(ctx context.Context) error {
	var names []string
	for _, request := range s.Changed {
		if request.Manager == pyenv.Pip && !slices.ContainsFunc(s.Firm, request.Same) && (!request.Direct || s.wheel(request.Name) != nil) {
			requirement, _ := pep508.Parse(request.Requirement())
			if s.loose = append(s.loose, &loose{Request: request, requirement: requirement}); !request.Direct {
				names = append(names, request.Name)
			}
		}
	}
	s.Sink(progress.Activity("looking the packages up"))
	offers, err := s.index.all(names)
	if err != nil {
		return err
	}
	if err := s.readWantedSources(ctx, offers); err != nil {
		return err
	}
	present, provided := s.present(), s.fromConda()
	for _, l := range s.loose {
		if _, fromConda := provided[l.Name]; fromConda {
			l.bounded, l.anchor.Version = true, sources.NamedIn(l.requirement.Specifier)
		} else if !l.Direct {
			s.placeOne(l, offers[l.Name], present[l.Name])
		}
	}
	return nil
}

func (s *solver) usable(name string, releases []sources.Release) []sources.Release {
	target := sources.TargetOf(s.target)
	return slices.DeleteFunc(slices.Clone(releases), func(r sources.Release) bool {
		have := s.wheel(name)
		return !target.Has(r) && !s.isSourceOnly(name, r.Version) && (have == nil || !sameVersion(have.Version, r.Version))
	})
}

func (s *solver) placeOne(l *loose, releases []sources.Release, present string) {
	specifier := l.requirement.Specifier
	admitted, anyVersion := s.usable(l.Name, sources.Admitted(releases, specifier)), s.usable(l.Name, sources.Admitted(releases, ""))
	listed := sources.Admitted(releases, specifier)
	switch {
	// Where a version has vanished and only lower ones are there, someone else may have taken the name.
	case len(releases) == 0, len(listed) == 0 && pep508.Meets(releases[0].Version, "<"+sources.NamedIn(specifier)) && s.wheel(l.Name) == nil:
		s.abandon(l, s.classify(l.Request, ""))
		return
	case len(admitted) > 0:
		l.anchor, l.bounded = sources.AsOf(admitted, s.eraOf(l.Name)), !pep508.Meets("9999999999", specifier)
		if at := slices.IndexFunc(admitted, func(r sources.Release) bool { return r.Version == present }); at >= 0 {
			l.anchor = admitted[at]
		} else if !s.eraOf(l.Name).IsZero() {
			s.later[l.Name] = monthsLater
		}
	case len(anyVersion) > 0:
		l.anchor, l.bounded, l.displaced = sources.Nearest(anyVersion, specifier), true, true
		l.requirement.Specifier = "==" + l.anchor.Version
		s.result.Why[l.Name] = "That version is not built for this machine and Python " + pyenv.MinorVersion(s.target.Version("python")) + "."
		if len(listed) == 0 {
			s.result.Why[l.Name] = "The index has no such version, or it was withdrawn."
		}
	default:
		return // conda-forge may have it, which the first failure finds out
	}
	if s.Prefer[l.Name], l.written = l.anchor.Version, l.anchor.Uploaded; len(listed) > 0 && len(admitted) == 0 {
		l.written = listed[0].Uploaded
	}
}

// readWantedSources looks at once into the source archives that uv would stumble over one by one.
func (s *solver) readWantedSources(ctx context.Context, offers map[string][]sources.Release) error {
	target := sources.TargetOf(s.target)
	var wanted []lockfile.File
	for _, l := range s.loose {
		admitted := slices.DeleteFunc(sources.Admitted(offers[l.Name], l.requirement.Specifier), func(r sources.Release) bool {
			return !target.Has(r) && (!r.SourceOnly() || !target.Allows(r))
		})
		if l.Direct || len(admitted) == 0 || s.wheel(l.Name) != nil {
			continue
		}
		if release := sources.AsOf(admitted, s.eraOf(l.Name)); release.SourceOnly() {
			if _, err := s.offerSource(l.Name); err != nil {
				return err
			}
			wanted = append(wanted, lockfile.File{Name: l.Name, Version: release.Version})
		}
	}
	_, err := s.readSources(ctx, wanted)
	return err
}

// refuseOtherPythons rules out the releases that say they are not for this Python, where uv has
// chosen one, and reports whether it has. uv heeds no such ceiling, but pip does.
func (s *solver) refuseOtherPythons(files []lockfile.File) (news bool, err error) {
	var names []string
	for _, file := range files {
		if file.SHA256 != "" && s.wheel(file.Name) == nil {
			names = append(names, file.Name)
		}
	}
	offers, err := s.index.all(names)
	for _, file := range files {
		isRefused := func(r sources.Release) bool { return sameVersion(r.Version, file.Version) && !s.runsOnThisPython(r) }
		if !slices.ContainsFunc(offers[file.Name], isRefused) {
			continue
		}
		for _, release := range slices.DeleteFunc(slices.Clone(offers[file.Name]), s.runsOnThisPython) {
			if line := file.Name + "!=" + release.Version; !slices.Contains(s.refused, line) {
				s.refused, news = append(s.refused, line), true
			}
		}
	}
	return news, err
}

// fitConda meets the changed requests for conda's packages: as asked, else in any version, else not at all.
func (s *solver) fitConda(ctx context.Context) error {
	for {
		conflicts, err := asConflicts(s.solveCondaRequests(ctx))
		if err != nil {
			return err
		} else if len(conflicts) == 0 {
			return s.alignConda(ctx)
		}
		for _, conflict := range conflicts {
			bare := spec.Named(pyenv.Conda, conflict.Name)
			switch {
			case !slices.ContainsFunc(s.Changed, bare.Same) || slices.ContainsFunc(s.Firm, bare.Same) || !slices.ContainsFunc(s.Spec.Asked, bare.Same):
				return Conflicts{conflict}
			case conflict.Request != bare.Line:
				s.Spec = s.Spec.With(bare)
			default:
				s.Spec, s.result.Left = s.Spec.Without(bare), append(s.result.Left, conflict)
			}
		}
	}
}

// alignConda gives the Python packages that conda has brought along the versions that are asked for.
func (s *solver) alignConda(ctx context.Context) error {
	var matches []string
	provided := s.fromConda()
	for _, request := range s.Changed {
		from, supplied := provided[request.Name]
		if requirement, _ := pep508.Parse(request.Line); supplied && request.Manager == pyenv.Pip && !request.Admits(&from.Package) {
			matches = append(matches, conda.MatchSpec(spec.Limit{Name: from.owner, Specifier: requirement.Specifier}))
			s.triedToMove[request.Name] = true
			s.result.Why[request.Name] = fmt.Sprintf("Other packages bring it from conda-forge, which has no %s that fits them.", request.Line)
		}
	}
	err := s.tryMostOfConda(ctx, matches)
	for _, request := range s.Changed {
		if from, supplied := s.fromConda()[request.Name]; supplied && request.Admits(&from.Package) {
			delete(s.result.Why, request.Name)
		}
	}
	return err
}
