package translate

import (
	"maps"
	"slices"
	"strings"

	"metalready/installer/sources"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// hashedRelease gives the NAME==VERSION that a line's hashes are for, or "" if they are of other files than it gets.
func (t *Translation) hashedRelease(r *row) string {
	exact := strings.HasPrefix(r.Specifier, "==") && !strings.ContainsAny(r.Specifier, ",*") && !strings.HasPrefix(r.Specifier, "===")
	// A framework's hashes may be those of its builds on an index for other machines.
	otherBuilds := servesOtherMachines(r.Place) || r.role == ofFramework && slices.ContainsFunc(t.rows, func(index *row) bool { return servesOtherMachines(index.Place) })
	if !exact || otherBuilds || r.role == settled || r.request.Direct || r.name != r.Name || r.wanted != r.Specifier || r.Place == "" && r.fate == report.Replaced {
		return ""
	}
	return r.name + r.Specifier
}

// addHashes holds each line's release to its hashes.
func (t *Translation) addHashes(to *spec.Spec) {
	listed := map[string][]string{}
	for _, r := range t.rows {
		if release, strong := t.hashedRelease(r), sources.Strong(r.Hashes); release != "" && len(strong) > 0 {
			listed[release] = append(listed[release], strong...)
		}
	}
	if len(listed) > 0 {
		all := maps.Collect(maps.All(to.Hashes))
		maps.Copy(all, listed)
		to.Hashes = all
	}
}

// unheld says so where a line that is installed could not be held to its hashes.
func unheld(r *row, version string, lock *lockfile.Lock, met spec.Spec) []string {
	if len(r.Hashes) == 0 || version == "" || len(r.request.Hashes) > 0 {
		return nil
	}
	_, hashes := met.HashesOf(r.name, version)
	if wheel := lock.Find(pyenv.Pip, r.name); wheel != nil && slices.Contains(hashes, sources.HashOf(*wheel)) {
		return nil
	}
	return []string{"Its hashes do not cover the file that this machine gets, so it is not held to them."}
}
