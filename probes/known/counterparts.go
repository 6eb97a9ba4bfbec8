package known

import (
	"slices"
	"strings"
)

// BuildsOf lists the other names under which pip installs a package's files, such as tensorflow-gpu.
func BuildsOf(name string) []string {
	for _, group := range table().Counterparts {
		if names := append(slices.Clone(group.Names), group.Instead); !group.Conda && names.Has(name) {
			return slices.DeleteFunc(names, func(other string) bool { return other == name || strings.Contains(other, "*") })
		}
	}
	return nil
}

// IsCounterpart reports whether a package is one that MetalReady puts in the place of others.
func IsCounterpart(name string) bool {
	return slices.ContainsFunc(table().Counterparts, func(c Counterpart) bool { return c.Instead == name })
}
