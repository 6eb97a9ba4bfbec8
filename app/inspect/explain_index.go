package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/installer/sources"
	"metalready/probes/explain"
	"metalready/probes/machine"
	"metalready/probes/pyenv"
)

// askIndex looks packages up where the user's pip would. The notes say what it found, or why it could not ask.
func (e *Inspector) askIndex(ctx context.Context, t home.Target, packages []explain.Wanted) (offers map[string]explain.Offer, notes []string) {
	defer job.Busy(ctx, "asking your package index")()
	python := e.pythonWithPip(t)
	if python == "" {
		return nil, []string{"Your package index was not asked, since its address comes from pip. Name an environment that has pip, or set one up."}
	}
	index := sources.New(ctx, e.Runner(), "", python)
	offers = map[string]explain.Offer{}
	for _, wanted := range packages {
		releases, err := index.Releases(ctx, wanted.Name)
		if err != nil {
			return offers, append(notes, "Your package index could not be asked: "+err.Error())
		}
		offer := offerOf(wanted, releases)
		offers[wanted.Name] = offer
		if offer.Lacks == "" {
			builds := cmp.Or(offer.Pythons, "no Mac, and its source")
			notes = append(notes, fmt.Sprintf("Your package index has %s%s, with wheels for %s.", wanted.Name, wanted.Specifier, builds))
		}
	}
	return offers, append(notes, index.Notes()...)
}

// pythonWithPip prefers the environment's own, whose settings the failed install had. It runs no Python
// that the user did not name and MetalReady did not install.
func (e *Inspector) pythonWithPip(t home.Target) string {
	prefixes := []string{t.Path}
	bases, err := e.State.Bases()
	if err == nil {
		for _, base := range bases.Made {
			prefixes = append(prefixes, e.OwnBase(base.Path))
		}
	}
	records, _ := e.State.Records() // one that cannot be read is one Python fewer to try
	for _, record := range records {
		prefixes = append(prefixes, record.Path)
	}
	for _, prefix := range prefixes {
		if prefix != "" && pyenv.Read(prefix).Version("pip") != "" {
			return pyenv.Interpreter(prefix)
		}
	}
	return ""
}

// macs are the processors that a wheel may be for.
var macs = []struct{ arch, platform, name string }{
	{"arm64", machine.AppleSiliconMac, "Apple silicon"},
	{"x86_64", machine.IntelMac, "Intel Macs"},
}

// offerOf names a lack only where that alone would stop the install.
func offerOf(wanted explain.Wanted, releases []sources.Release) explain.Offer {
	if len(releases) == 0 {
		return explain.Offer{Lacks: explain.NoPackage}
	}
	offer := explain.Offer{Newest: releases[0].Version}
	admitted := sources.Admitted(releases, wanted.Specifier)
	var builds, usable []string
	for _, mac := range macs {
		pythons := pythonsWithWheels(admitted, mac.platform)
		if len(pythons) > 0 {
			builds = append(builds, inWords(pythons)+" on "+mac.name)
		}
		if wanted.Arch == "" || wanted.Arch == mac.arch {
			usable = append(usable, pythons...)
		}
	}
	offer.Pythons = strings.Join(builds, ", and ")
	canBuild := slices.ContainsFunc(admitted, func(release sources.Release) bool {
		return release.HasSource() && (wanted.Python == "" || sources.Target{Python: latestPatch(wanted.Python)}.Allows(release))
	})
	switch {
	case len(admitted) == 0:
		offer.Lacks = explain.NoRelease
	case canBuild: // pip would have tried that, so it failed for another reason
	case builds == nil && !slices.ContainsFunc(admitted, sources.Release.HasSource):
		offer.Lacks = explain.NoMacBuild
	case builds != nil && usable == nil:
		offer.Lacks = explain.NoProcessor
	case builds != nil && wanted.Python != "" && !slices.Contains(usable, wanted.Python):
		offer.Lacks = explain.NoPython
	}
	return offer
}

// pythonsWithWheels gives the versions, the oldest first, that have a wheel on any macOS.
func pythonsWithWheels(releases []sources.Release, platform string) (pythons []string) {
	const anyMacOS = "999.0"
	for minor := oldestPython; minor <= newestPython; minor++ {
		python := fmt.Sprint("3.", minor)
		target := sources.Target{Platform: platform, System: anyMacOS, Python: latestPatch(python)}
		if slices.ContainsFunc(releases, target.Has) {
			pythons = append(pythons, python)
		}
	}
	return pythons
}

// The minor versions that are tried. The newest is well ahead, so a wheel that fits it has no limit.
const oldestPython, newestPython = 5, 30

// latestPatch keeps a limit such as >=3.9.2 from ruling out all of 3.9.
func latestPatch(minor string) string { return minor + ".99" }

func inWords(pythons []string) string {
	first, last := pythons[0], pythons[len(pythons)-1]
	var from, to int
	_, _ = fmt.Sscanf(first+" "+last, "3.%d 3.%d", &from, &to) // they were written in that form
	switch {
	case to-from >= len(pythons) || len(pythons) == 1:
		return "Python " + strings.Join(pythons, ", ")
	case to == newestPython:
		return "Python " + first + " and later"
	}
	return "Python " + first + " to " + last
}
