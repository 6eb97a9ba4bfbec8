package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// additions words the packages and files that the user put into the examined folder.
func (s *examined) additions() string { return s.additionsBeyond(&examined{env: &pyenv.Env{}}) }

// additionsBeyond leaves out those that another state has too.
func (s *examined) additionsBeyond(other *examined) string {
	var packages, parts []string
	for _, pkg := range s.drift.Added {
		if twin := other.env.Find(pkg.Manager, pkg.Name); twin == nil || twin.Version != pkg.Version {
			packages = append(packages, pkg.String())
		}
	}
	files := slices.DeleteFunc(s.drift.Strays(s.env.Prefix), func(name string) bool {
		return slices.ContainsFunc(s.notOwn, func(start string) bool { return strings.HasPrefix(name, start) }) ||
			other.env.Prefix != "" && sameContent(filepath.Join(s.env.Prefix, name), filepath.Join(other.env.Prefix, name))
	})
	for _, list := range [][]string{packages, files} {
		if len(list) > 0 {
			parts = append(parts, report.Few(list))
		}
	}
	return strings.Join(parts, "; ")
}

// sameContent goes by size and time, which a copy keeps.
func sameContent(a, b string) bool {
	first, firstErr := os.Lstat(a)
	second, secondErr := os.Lstat(b)
	return firstErr == nil && secondErr == nil && first.Size() == second.Size() &&
		(first.ModTime().Equal(second.ModTime()) || !first.Mode().IsRegular())
}
