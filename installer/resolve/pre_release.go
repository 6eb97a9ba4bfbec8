package resolve

import (
	"slices"

	"metalready/installer/sources"
	"metalready/probes/model/lockfile"
	"metalready/probes/pep508"
)

// refusePreReleases rules out the pre-releases of each package for which uv has taken one unasked,
// and reports whether there was any. A package that has never had a final release keeps its own.
func (s *solver) refusePreReleases(files []lockfile.File) (news bool, err error) {
	for _, file := range files {
		if !isPreRelease(file.Version) || file.SHA256 == "" || isPreRelease(sources.NamedIn(s.askedOf(file.Name))) {
			continue
		}
		releases, err := s.index.releases(file.Name)
		if err != nil {
			return false, err
		}
		if !slices.ContainsFunc(releases, func(r sources.Release) bool { return !r.Pre }) {
			continue
		}
		for _, release := range releases {
			if line := file.Name + "!=" + release.Version; release.Pre && !slices.Contains(s.refused, line) {
				s.refused, news = append(s.refused, line), true
			}
		}
	}
	return news, nil
}

func isPreRelease(version string) bool {
	parsed, err := pep508.ParseVersion(version)
	return err == nil && parsed.Pre
}
