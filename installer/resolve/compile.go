package resolve

import (
	"context"
	"slices"

	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// resolveOrCompile turns to a package's source only where a request has no other way to be met,
// since a wheel or conda-forge's build is quicker and surer.
func (r Resolver) resolveOrCompile(ctx context.Context, input Input) (*Result, error) {
	for {
		result, err := r.resolve(ctx, input)
		unmet, _ := asConflicts(err)
		if result != nil {
			unmet = result.Left
		}
		before := len(input.fromSource)
		for _, conflict := range unmet {
			if conflict.sourceMayHelp && !slices.Contains(input.fromSource, conflict.Culprit) {
				input.fromSource = append(input.fromSource, conflict.Culprit)
			}
		}
		if len(input.fromSource) == before {
			return result, err
		}
	}
}

// offerLastResorts has uv consider the sources that an earlier attempt found no way round.
func (s *solver) offerLastResorts() error {
	for _, name := range s.fromSource {
		if _, err := s.offerSource(name); err != nil {
			return err
		}
	}
	return nil
}

// comesAsSource reports whether a release is to be had by building it.
func (s *solver) comesAsSource(name string, release sources.Release) bool {
	return release.SourceOnly() || slices.Contains(s.fromSource, name) && release.HasSource() && !sources.TargetOf(s.target).Has(release)
}

// compiles reports whether a source that needs a compiler is to be built all the same.
func (s *solver) compiles(ctx context.Context, name string, source wheels.Source) bool {
	return slices.Contains(s.fromSource, name) && !source.BeyondC && s.HasCompiler != nil && s.HasCompiler(ctx)
}

// blameSource completes the conflict of a package that has no wheel.
func (s *solver) blameSource(conflict *Conflict) {
	source := s.sources[conflict.Culprit]
	switch {
	case slices.Contains(s.Unbuildable, conflict.Culprit):
		conflict.Kind, conflict.Facts = Unbuilt, []string{"the build of " + conflict.Culprit + " failed"}
	case source != nil && source.compiled:
		conflict.Kind, conflict.sourceMayHelp, conflict.LacksCompiler = NeedsCompiler, !source.beyondC, !source.beyondC
		conflict.onMac = machine.OfPlatform(s.target.Platform).OS == machine.MacOS
	default:
		// Where other releases have wheels, an old one seldom builds for a later Python.
		releases, _ := s.index.releases(conflict.Culprit)
		conflict.sourceMayHelp = slices.ContainsFunc(releases, sources.Release.HasSource) && !slices.ContainsFunc(releases, sources.TargetOf(s.target).Has)
	}
}

// CompilerFindings says which of the requests that were left out a compiler would bring, if any.
func (f Fitted) CompilerFindings() []report.Finding {
	var names []string
	var finding report.Finding
	for _, conflict := range f.Left {
		if conflict.LacksCompiler && !slices.Contains(names, conflict.Culprit) {
			names, finding = append(names, conflict.Culprit), conflict.Finding()
		}
	}
	if names == nil {
		return nil
	}
	finding.Severity, finding.Title = report.Warn, "A compiler is needed to build "+report.Few(names)
	finding.Evidence = "there is no wheel for this machine, and conda-forge has no build that fits"
	return []report.Finding{finding}
}
