package mend

import (
	"slices"

	"metalready/installer/sources"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// around gives the other releases that could be installed, each list with the nearest first. One
// stands for its whole series, such as 4.30, since names come and go between those.
func around(releases []sources.Release, version string, target sources.Target) (older, newer []sources.Release) {
	series := map[string]bool{}
	for _, release := range releases {
		if release.Pre || !target.Has(release) || series[pyenv.MinorVersion(release.Version)] {
			continue
		}
		series[pyenv.MinorVersion(release.Version)] = true
		if pep508.Meets(release.Version, ">"+version) {
			newer = append(newer, release)
		} else if pep508.Meets(release.Version, "<"+version) {
			older = append(older, release)
		}
	}
	slices.Reverse(newer)
	return older, newer
}

// nearest gives the index of the first release that suits, or -1. It takes ever longer strides
// until one does, and then halves the last.
func nearest(releases []sources.Release, suits func(sources.Release) (bool, error)) (int, error) {
	unsuited, suited := -1, -1
	for at := 0; suited < 0 && unsuited < len(releases)-1; at = min(2*at+1, len(releases)-1) {
		if ok, err := suits(releases[at]); err != nil {
			return -1, err
		} else if ok {
			suited = at
		} else {
			unsuited = at
		}
	}
	for suited > unsuited+1 {
		middle := (unsuited + suited) / 2
		if ok, err := suits(releases[middle]); err != nil {
			return -1, err
		} else if ok {
			suited = middle
		} else {
			unsuited = middle
		}
	}
	return suited, nil
}
