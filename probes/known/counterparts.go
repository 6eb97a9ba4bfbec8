package known

import "slices"

// IsCounterpart reports whether a package is one that MetalReady puts in the place of others.
func IsCounterpart(name string) bool {
	return slices.ContainsFunc(table().Counterparts, func(c Counterpart) bool { return c.Instead == name })
}
