package mend

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/installer/sources"
	"metalready/probes/known"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/proof"
	"metalready/probes/pyenv"
)

// Framework is one that the project has got in a later release than it asked for, and that may go back.
type Framework struct {
	Distribution string
	Companions   []string // they go back with it
	Version      string
	Releases     []sources.Release // as far back as it may go, the newest first
}

func (f *Framework) includes(pkg *pyenv.Package) bool {
	return pkg != nil && (pkg.Name == f.Distribution || slices.Contains(f.Companions, pkg.Name))
}

// earlierFor lists the releases that might be without a fault, the nearest first.
func (s *Search) earlierFor(fault proof.Fault) []sources.Release {
	f := s.Framework
	if f == nil {
		return nil
	}
	isNamed := fault.Kind == proof.Failing && strings.Contains(strings.ToLower(fault.Error), f.Distribution)
	if !f.includes(fault.Holder) && !f.includes(fault.User) && !isNamed {
		return nil
	}
	releases := f.Releases
	if moved := known.MovedName(fault.Cause); moved != nil {
		if needs, _ := pep508.Parse(moved.Needs); needs.Name == f.Distribution {
			releases = sources.Admitted(releases, needs.Specifier)
		}
	}
	older, _ := around(releases, f.Version, s.Target)
	return older
}

// goBack takes the newest release that cures a fault. Its trials are counted apart, so that a
// name which no release has leaves the other packages theirs.
func (s *Search) goBack(ctx context.Context, fault proof.Fault) (moved bool, err error) {
	releases := s.earlierFor(fault)
	if len(releases) == 0 || s.frameworkTrials >= MaxTrials {
		return false, nil
	}
	try := func(ctx context.Context, more ...spec.Mend) (*proof.Proof, error) {
		s.frameworkTrials++
		return s.Lab.Try(ctx, spec.WithMends(s.Mends, more...))
	}
	taken, err := s.moveAlong(ctx, spec.Mend{Name: s.Framework.Distribution, Why: whyBack(fault)}, releases, fault, try)
	if taken != "" {
		s.Framework.Version = taken
	}
	return taken != "", err
}

func whyBack(fault proof.Fault) string {
	if fault.Holder != nil {
		return fmt.Sprintf("%s uses %s, which later releases lack.", userOf(fault), fault.Cause)
	}
	return fmt.Sprintf("With later releases, %s cannot be imported: %s.", userOf(fault), fault.Error)
}
