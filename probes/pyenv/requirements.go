package pyenv

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"metalready/probes/pep508"
)

// Unmet is a requirement that the environment does not meet.
type Unmet struct {
	Package *Package
	Needs   string // the other package's name
	Wants   string // the versions that it accepts
	Has     string // "" if it is not installed
}

func (u Unmet) String() string {
	wanted := strings.TrimSpace(u.Needs + " " + u.Wants)
	if u.Has == "" {
		return fmt.Sprintf("%s needs %s, which is not installed", u.Package, wanted)
	}
	return fmt.Sprintf("%s needs %s, not %s", u.Package, wanted, u.Has)
}

// UnmetRequirements checks every package's requirements as they stand on a platform.
// What cannot be parsed raises no alarm.
func (e *Env) UnmetRequirements(platform string) []Unmet {
	var unmet []Unmet
	target := pep508.NewTarget(platform, e.Python)
	for i := range e.Packages {
		switch pkg := &e.Packages[i]; {
		case pkg.Manager == Conda:
			unmet = append(unmet, e.unmetByConda(pkg)...)
		case !pkg.FromConda: // conda-forge loosens pins in its own records, which are the ones that count
			unmet = append(unmet, e.unmetByPip(pkg, target, "", map[string]bool{})...)
			if strings.Count(e.Python, ".") == 2 && refuses(pkg.RequiresPython, e.Python) {
				unmet = append(unmet, Unmet{pkg, "python", pkg.RequiresPython, e.Python})
			}
		}
	}
	return unmet
}

func refuses(specifier, version string) bool {
	ok, err := pep508.Allows(specifier, version)
	return !ok && err == nil
}

// unmetByPip checks what pkg needs by itself, or with an extra only what the extra adds.
func (e *Env) unmetByPip(pkg *Package, target pep508.Target, extra string, seen map[string]bool) []Unmet {
	var unmet []Unmet
	for _, line := range pkg.Requires {
		if extra == "" && !strings.Contains(line, " or ") && optional.MatchString(line) {
			continue // most lines; parsing them would be most of the time
		}
		requirement, err := pep508.Parse(line)
		applies, _ := target.Applies(requirement.Marker, extra)
		if err != nil || !applies || extra != "" && !optional.MatchString(line) {
			continue
		}
		other := e.Find(Pip, requirement.Name)
		if other == nil {
			if e.Find(Conda, requirement.Name) == nil {
				unmet = append(unmet, Unmet{pkg, requirement.Name, requirement.Specifier, ""})
			}
			continue
		}
		if refuses(requirement.Specifier, other.Version) {
			unmet = append(unmet, Unmet{pkg, requirement.Name, requirement.Specifier, other.Version})
		}
		for _, wanted := range requirement.Extras {
			if key := other.Name + "[" + wanted; !seen[key] {
				seen[key] = true
				unmet = append(unmet, e.unmetByPip(other, target, wanted, seen)...)
			}
		}
	}
	return unmet
}

var optional = regexp.MustCompile(`;.*\bextra\s*==`)

func (e *Env) unmetByConda(pkg *Package) []Unmet {
	var unmet []Unmet
	for _, line := range pkg.Requires {
		spec := strings.Fields(line)
		// Names with __ describe the machine; brackets hold conditions.
		if len(spec) == 0 || strings.HasPrefix(spec[0], "__") || strings.ContainsAny(spec[0], "[<>=") || strings.Contains(line, "[") {
			continue
		}
		wants := strings.Join(spec[1:], " ")
		switch other := e.Find(Conda, spec[0]); {
		case other == nil && spec[0] != "pip": // conda adds pip to Python's needs by itself
			unmet = append(unmet, Unmet{pkg, spec[0], wants, ""})
		case other != nil && CondaRefuses(spec[1:], other):
			unmet = append(unmet, Unmet{pkg, spec[0], wants, other.Version})
		}
	}
	return unmet
}

// CondaRefuses reads the version and build of a conda match spec. conda orders ordinary
// versions as PEP 440 does; others, such as 1.1.1w, are not judged.
func CondaRefuses(spec []string, pkg *Package) bool {
	if len(spec) == 0 {
		return false
	}
	if len(spec) > 1 {
		if ok, err := path.Match(spec[1], pkg.Build); !ok && err == nil {
			return true
		}
	}
	accepts := func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, ","), func(clause string) bool {
			return strings.Trim(clause, "=.*") != pkg.Version && refuses(asPEP440(clause), pkg.Version)
		})
	}
	return !slices.ContainsFunc(strings.Split(spec[0], "|"), accepts)
}

func asPEP440(clause string) string {
	stem := strings.TrimRight(clause, ".*")
	switch {
	case stem == "":
		return ""
	case strings.ContainsAny(stem[:1], "<>~"):
		return stem
	case strings.HasPrefix(stem, "!="), strings.HasPrefix(stem, "=="):
		return clause
	case strings.ContainsFunc(stem, unicode.IsLetter): // PEP 440 has no series of a pre-release
		return "==" + strings.TrimPrefix(stem, "=")
	}
	return "==" + strings.TrimPrefix(stem, "=") + ".*"
}
