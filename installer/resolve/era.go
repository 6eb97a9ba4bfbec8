package resolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"metalready/installer/sources"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// A date is only ever a preference. Where a preferred version does not fit, uv takes the newest,
// so the preference is moved on by these months in turn, to find one near the date that does.
var monthsLater = []int{2, 4, 6, 9, 12, 18, 24, 36, 48, 60}

// eraOf gives the time whose version a package should have, or zero for the newest.
func (s *solver) eraOf(name string) time.Time {
	if s.Era.IsZero() || slices.Contains(s.Undated, name) {
		return time.Time{}
	}
	// What nobody named is no older than this Python, on which it may not run.
	named := slices.ContainsFunc(s.loose, func(l *loose) bool { return l.Name == name })
	if usual := usualFrom(s.target.Version("python")); !named && usual.After(s.Era) {
		return usual
	}
	return s.Era
}

// usualFrom goes by Python's yearly releases: packages had caught up with 3.9 when 2021 began.
func usualFrom(python string) time.Time {
	var minor int
	_, _ = fmt.Sscanf(python, "3.%d", &minor) // a lock's Python is always a 3
	return time.Date(2012+minor, time.January, 1, 0, 0, 0, 0, time.UTC)
}

// preferEra aims the open packages at the project's time, and reports whether that is news.
// What is installed or preferred by the caller keeps its version.
func (s *solver) preferEra(files []lockfile.File) (news bool, err error) {
	present, provided := s.present(), s.fromConda()
	var names []string
	for _, file := range files {
		_, fromConda := provided[file.Name]
		if present[file.Name] == "" && !fromConda && !s.isDirect(file.Name) && !s.eraOf(file.Name).IsZero() {
			names, s.Prefer[file.Name] = append(names, file.Name), file.Version
		}
	}
	offers, err := s.index.all(names)
	for name, releases := range offers {
		usable := s.usable(name, sources.Admitted(releases, ""))
		if len(usable) == 0 {
			continue
		}
		s.later[name] = monthsLater
		then := sources.AsOf(usable, s.eraOf(name)).Version
		if pep508.Meets(s.Prefer[name], ">"+then) {
			s.Prefer[name], news = then, true
		}
	}
	return news || s.preferLater(files), err
}

// preferLater moves on each dated preference that uv has had to pass over, and reports whether there was one.
func (s *solver) preferLater(files []lockfile.File) (news bool) {
	for _, file := range files {
		refused := s.Prefer[file.Name]
		if len(s.later[file.Name]) == 0 || !pep508.Meets(file.Version, ">"+refused) {
			continue
		}
		releases, _ := s.index.releases(file.Name) // it has been looked up
		between := s.usable(file.Name, sources.Admitted(releases, ">"+refused+",<"+file.Version))
		between = slices.DeleteFunc(between, func(r sources.Release) bool { return r.Pre })
		s.Prefer[file.Name] = file.Version
		for len(between) > 0 && len(s.later[file.Name]) > 0 {
			until := s.eraOf(file.Name).AddDate(0, s.later[file.Name][0], 0)
			s.later[file.Name] = s.later[file.Name][1:]
			if next := sources.AsOf(between, until); !next.Uploaded.After(until) {
				s.Prefer[file.Name], news = next.Version, true
				break
			}
		}
	}
	return news
}

// dateConda does for the Python packages that conda has just brought along what preferEra does for
// wheels. One that conda cannot give in the version that is asked for gets the nearest that it can.
// Each question to conda takes seconds, so only the packages that matter to the project are looked at.
func (s *solver) dateConda(ctx context.Context, matters func(name string) bool) (asked bool, err error) {
	var names []string
	provided := s.fromConda()
	for name, from := range provided {
		_, protected := s.Spec.Limit(name)
		isDated := !s.triedToMove[name] && !s.eraOf(name).IsZero()
		if matters(name) && !protected && s.Previous.Find(pyenv.Conda, from.owner) == nil && (isDated || !pep508.Meets(from.Version, s.askedOf(name))) {
			names = append(names, name)
		}
	}
	offers, err := s.index.all(names)
	if err != nil {
		return false, err
	}
	var matches []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		from := provided[name]
		aim := s.aimFor(from, offers[name])
		if aim != "" && pep508.Meets(from.Version, ">"+aim) {
			matches = append(matches, from.owner+"<="+aim)
		}
	}
	return len(matches) > 0, s.tryMostOfConda(ctx, matches)
}

func (s *solver) isRequested(name string) bool {
	return slices.ContainsFunc(s.Spec.Requests(), func(r spec.Request) bool { return r.Name == name })
}

// dateCondaUnder dates, once, conda's packages that the wheels have turned out to need.
func (s *solver) dateCondaUnder(ctx context.Context, files []lockfile.File) (news bool, err error) {
	if s.datedUnder {
		return false, nil
	}
	s.datedUnder = true
	return s.dateConda(ctx, func(name string) bool {
		return !s.isRequested(name) && slices.ContainsFunc(files, func(file lockfile.File) bool { return file.Name == name })
	})
}

// aimFor gives the version that one of conda's Python packages should have, or "".
func (s *solver) aimFor(from condaDistribution, releases []sources.Release) string {
	possible := slices.DeleteFunc(s.usable(from.Name, sources.Admitted(releases, "")), func(r sources.Release) bool {
		return s.condaRefuses(from.owner, r.Version)
	})
	asked := s.askedOf(from.Name)
	admitted := sources.Admitted(possible, asked)
	switch {
	case len(possible) == 0:
		return ""
	case len(admitted) == 0:
		return sources.Nearest(possible, asked).Version
	}
	return cmp.Or(s.Prefer[from.Name], sources.AsOf(admitted, s.eraOf(from.Name)).Version)
}

// askedOf gives the versions of a package that the spec asks for.
func (s *solver) askedOf(name string) string {
	var specifiers []string
	for _, request := range s.Spec.Requests() {
		if requirement, err := pep508.Parse(request.Requirement()); err == nil && request.Name == name && requirement.Specifier != "" {
			specifiers = append(specifiers, requirement.Specifier)
		}
	}
	return strings.Join(specifiers, ",")
}

// condaRefuses reports whether one of conda's packages needs another version of that one.
func (s *solver) condaRefuses(name, version string) bool {
	for _, record := range s.conda {
		for _, line := range record.Depends {
			words := strings.Fields(line)
			if len(words) > 1 && words[0] == name && pyenv.CondaRefuses(words[1:2], &pyenv.Package{Version: version}) {
				return true
			}
		}
	}
	return false
}
