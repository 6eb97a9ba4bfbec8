package sources

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Target is what a wheel has to run on.
type Target struct {
	Platform string
	System   string // the version of macOS, or of glibc
	Python   string
}

// TargetOf gives that of a lock.
func TargetOf(lock *lockfile.Lock) Target {
	return Target{lock.Platform, cmp.Or(lock.MinOS, lock.MinGlibc, "2.28"), lock.Version("python")}
}

var (
	platformTag = regexp.MustCompile(`^(macosx|manylinux)_(\d+)_(\d+)_(.+)$`)
	oldLinuxTag = regexp.MustCompile(`^manylinux\d+_x86_64$`)
	// The kinds of binary that each platform runs, as tags name them.
	binaries = map[string][]string{
		machine.AppleSiliconMac: {"macosx arm64", "macosx universal2"},
		machine.IntelMac:        {"macosx x86_64", "macosx universal2", "macosx intel", "macosx fat64", "macosx fat32", "macosx universal"},
		machine.IntelLinux:      {"manylinux x86_64"},
	}
)

// tagged is a wheel's three tags, on a target.
type tagged struct {
	Target
	tags string
}

// runnable spares the work for the many wheels that have the same tags.
var runnable sync.Map

// Runs reports whether a wheel's file name says that it runs on the target.
func (t Target) Runs(wheel string) bool {
	if strings.Count(wheel, "-") < 4 {
		return false
	}
	start := len(wheel)
	for range 3 {
		start = strings.LastIndexByte(wheel[:start], '-')
	}
	key := tagged{t, strings.TrimSuffix(wheel[start+1:], ".whl")}
	runs, known := runnable.Load(key)
	if !known {
		runs = key.runs()
		runnable.Store(key, runs)
	}
	return runs.(bool)
}

func (t tagged) runs() bool {
	parts := strings.Split(t.tags, "-")
	pythons, abis, platforms := strings.Split(parts[0], "."), strings.Split(parts[1], "."), strings.Split(parts[2], ".")
	return slices.ContainsFunc(platforms, t.isPlatform) && slices.ContainsFunc(pythons, func(python string) bool {
		return slices.ContainsFunc(abis, func(abi string) bool { return t.isPython(python, abi) })
	})
}

func (t Target) isPlatform(tag string) bool {
	if match := platformTag.FindStringSubmatch(tag); match != nil {
		return slices.Contains(binaries[t.Platform], match[1]+" "+match[4]) && pep508.Meets(t.System, ">="+match[2]+"."+match[3])
	}
	return tag == "any" || t.Platform == machine.IntelLinux && oldLinuxTag.MatchString(tag)
}

func (t Target) isPython(python, abi string) bool {
	own := "cp" + strings.ReplaceAll(pyenv.MinorVersion(t.Python), ".", "")
	since := func(prefix string) bool {
		minor, ok := strings.CutPrefix(python, prefix)
		return ok && pep508.Meets(t.Python, ">=3."+cmp.Or(minor, "0"))
	}
	return python == own && (abi == own || abi == "none") || abi == "abi3" && since("cp3") || abi == "none" && since("py3")
}

// Allows reports whether a release's own limit on Python admits the target's.
func (t Target) Allows(release Release) bool {
	allowed, err := pep508.Allows(release.RequiresPython, t.Python)
	return allowed || err != nil
}

// Has reports whether a release has a wheel for the target.
func (t Target) Has(release Release) bool {
	return slices.ContainsFunc(release.Wheels, t.Runs) && t.Allows(release)
}

// Admitted keeps the releases that meet a specifier. Like pip, it takes a pre-release only
// where there is nothing else.
func Admitted(releases []Release, specifier string) []Release {
	var final, pre []Release
	admits := pep508.Admitting(specifier)
	for _, release := range releases {
		version := release.parsed
		if version == nil {
			version, _ = pep508.ParseVersion(release.Version)
		}
		switch {
		case version == nil || !admits(version):
		case release.Pre:
			pre = append(pre, release)
		default:
			final = append(final, release)
		}
	}
	if final == nil {
		return pre
	}
	return final
}

// AsOf picks, from releases with the newest first, the one that was current at a time, or else
// the oldest. With no time, or no dates, it is the newest.
func AsOf(releases []Release, when time.Time) Release {
	if at := slices.IndexFunc(releases, func(r Release) bool { return when.IsZero() || !r.Uploaded.After(when) }); at >= 0 {
		return releases[at]
	}
	return releases[len(releases)-1]
}

var firstVersion = regexp.MustCompile(`\d[\w.!]*\w|\d`)

// NamedIn gives the first version that a specifier names.
func NamedIn(specifier string) string { return firstVersion.FindString(specifier) }

// Nearest picks, from releases that a specifier does not admit, the next after the version that
// it names, or else the last before.
func Nearest(releases []Release, specifier string) Release {
	named := NamedIn(specifier)
	for _, release := range slices.Backward(releases) {
		if pep508.Meets(release.Version, ">="+named) {
			return release
		}
	}
	return releases[0]
}
