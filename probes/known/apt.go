package known

import "cmp"

// PackageForApt gives the conda-forge package that stands for one of Debian's, or "".
func PackageForApt(name string) string {
	return cmp.Or(table().Apt.Names[name], PackageOfProgram(name))
}

// IsNeedlessApt reports whether a Mac does without one of Debian's packages.
func IsNeedlessApt(name string) bool { return table().Apt.Needless.Has(name) }
