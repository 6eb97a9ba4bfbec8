package resolve

import (
	"maps"
	"slices"
	"strings"

	"metalready/installer/wheels"
	"metalready/probes/model/lockfile"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// setAsideMet gives the lines that uv has to be asked about, and the held packages that meet the others.
// With each of those fixed there is nothing to choose, so uv could give no other answer.
func setAsideMet(request wheels.Request, held map[string]pyenv.Package) (files []lockfile.File, open []string) {
	for _, line := range request.Requirements {
		if needed, isMet := metByHeld(line, request, held); isMet {
			files = union(files, needed)
		} else {
			open = append(open, line)
		}
	}
	return files, open
}

// union is sorted by name, as uv's answers are.
func union(files, more []lockfile.File) []lockfile.File {
	all := slices.Concat(files, more)
	slices.SortStableFunc(all, func(a, b lockfile.File) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b lockfile.File) bool { return a.Name == b.Name })
}

func metByHeld(line string, request wheels.Request, held map[string]pyenv.Package) (files []lockfile.File, ok bool) {
	type need struct{ line, extra string }
	type taken struct{ name, extra string }
	target := pep508.NewTarget(request.Target.Platform, request.Target.Version("python"))
	queue := []need{{line, ""}}
	seen, needed := map[taken]bool{}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		requirement, err := pep508.Parse(queue[0].line)
		applies, markerErr := target.Applies(requirement.Marker, queue[0].extra)
		if err != nil || markerErr != nil {
			return nil, false
		}
		if !applies {
			continue
		}
		pkg, isHeld := held[requirement.Name]
		if !isHeld || !meets(pkg, requirement) {
			return nil, false
		}
		needed[requirement.Name] = true
		for _, extra := range append([]string{""}, requirement.Extras...) {
			if key := (taken{requirement.Name, extra}); !seen[key] {
				seen[key] = true
				for _, line := range pkg.Requires {
					queue = append(queue, need{line, extra})
				}
			}
		}
	}
	for _, line := range request.Constraints {
		constraint, err := pep508.Parse(line)
		if err != nil || needed[constraint.Name] && !meets(held[constraint.Name], constraint) {
			return nil, false
		}
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if !request.Known(name, held[name].Version) {
			return nil, false
		}
		files = append(files, lockfile.File{Name: name, Version: held[name].Version})
	}
	return files, true
}

func meets(pkg pyenv.Package, requirement pep508.Requirement) bool {
	return requirement.URL == "" && pep508.Meets(pkg.Version, requirement.Specifier)
}
