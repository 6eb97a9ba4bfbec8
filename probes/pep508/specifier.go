package pep508

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	pep440 "github.com/aquasecurity/go-pep440-version"
)

// Allows reports whether version meets a PEP 440 specifier. As for pip, an installed
// pre-release counts. The library only reads and orders versions here: its specifiers
// disagree with pip's.
func Allows(specifier, version string) (bool, error) {
	allowed := true
	for text := range strings.SplitSeq(specifier, ",") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		c, err := clauseOf(text)
		if err != nil {
			return false, err
		}
		ok, err := c.admitsText(version)
		if err != nil {
			return false, err
		}
		allowed = allowed && ok
	}
	return allowed, nil
}

// Meets is Allows for callers to whom an unreadable version is no match.
func Meets(version, specifier string) bool {
	ok, err := Allows(specifier, version)
	return ok && err == nil
}

// Admitting is Meets for many versions, and reads the specifier once.
func Admitting(specifier string) func(*Version) bool {
	var all []clause
	for text := range strings.SplitSeq(specifier, ",") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		c, err := clauseOf(text)
		if err != nil {
			return func(*Version) bool { return false }
		}
		all = append(all, c)
	}
	return func(v *Version) bool {
		return !slices.ContainsFunc(all, func(c clause) bool { return !c.admits(v) })
	}
}

// EndsBelow reports whether a specifier has a ceiling that lies under the other's floor, so that
// no version meets both. Only < and <= count as ceilings, and > and >= as floors.
func EndsBelow(specifier, other string) bool {
	for _, ceiling := range clausesWith("<", specifier) {
		for _, floor := range clausesWith(">", other) {
			if !ceiling.admits(floor.bound) {
				return true
			}
		}
	}
	return false
}

// clausesWith gives the readable clauses whose operator begins with a sign.
func clausesWith(sign, specifier string) (found []clause) {
	for text := range strings.SplitSeq(specifier, ",") {
		if c, err := clauseOf(text); err == nil && strings.HasPrefix(c.operator, sign) {
			found = append(found, c)
		}
	}
	return found
}

// IsSpecifier reports whether a text is a PEP 440 specifier, or empty.
func IsSpecifier(text string) bool {
	_, err := Allows(text, "1")
	return err == nil
}

// clause is one comparison of a specifier.
type clause struct {
	operator string
	text     string // the version as it is written
	bound    *Version
	wildcard bool
}

var (
	clausePattern = regexp.MustCompile(`^\s*(===|[=!~<>]=|[<>])\s*([^\s;)]*)\s*$`)
	laterThanPre  = regexp.MustCompile(`\.(post|dev)\d+`)
	leadingZeros  = regexp.MustCompile(`\b0+(\d+)\b`)
	dots          = strings.NewReplacer("-", ".", "_", ".")
)

var clauses sync.Map

// clauseOf reads each text once.
func clauseOf(text string) (clause, error) {
	if known, found := clauses.Load(text); found {
		return known.(clause), nil
	}
	c, err := parseClause(text)
	if err == nil {
		clauses.Store(text, c)
	}
	return c, err
}

func parseClause(text string) (c clause, err error) {
	invalid := fmt.Errorf("%q is not a comparison with a version", text)
	match := clausePattern.FindStringSubmatch(text)
	if match == nil {
		return c, invalid
	}
	if c.operator, c.text = match[1], match[2]; c.operator == "===" {
		return c, nil
	}
	stem, wildcard := strings.CutSuffix(c.text, ".*")
	c.bound, err = ParseVersion(stem)
	c.wildcard = wildcard
	switch isEquality := c.operator == "==" || c.operator == "!="; {
	case err != nil,
		!isEquality && (wildcard || c.bound.parsed.Local() != ""),
		wildcard && c.bound.Text != c.bound.parsed.BaseVersion(),
		c.operator == "~=" && !strings.Contains(c.bound.parsed.BaseVersion(), "."):
		return c, invalid
	}
	return c, nil
}

func (c clause) admitsText(version string) (bool, error) {
	if c.operator == "===" {
		return strings.EqualFold(version, c.text), nil
	}
	v, err := ParseVersion(version)
	if err != nil {
		return false, err
	}
	return c.admits(v), nil
}

func (c clause) admits(v *Version) bool {
	public := v.public
	switch c.operator {
	case "===":
		return strings.EqualFold(v.Text, c.text)
	case "==", "!=":
		return c.equals(v) == (c.operator == "==")
	case "~=":
		series := numbersOf(c.bound.parsed)
		return public.Compare(c.bound) >= 0 && startsWith(v.parsed, series[:len(series)-1])
	case "<=":
		return public.Compare(c.bound) <= 0
	case ">=":
		return public.Compare(c.bound) >= 0
	case "<": // <2 leaves out the pre-releases of 2
		if !c.bound.Pre {
			return public.Compare(mustParse(c.bound.Text+".dev0")) < 0
		}
		return public.Compare(c.bound) < 0
	}
	// >2 leaves out the post-releases of 2.
	ofBound := mustParse(laterThanPre.ReplaceAllString(public.Text, "")).Compare(c.bound) == 0
	return public.Compare(c.bound) > 0 && !ofBound
}

func (c clause) equals(v *Version) bool {
	if c.wildcard {
		return startsWith(v.parsed, numbersOf(c.bound.parsed))
	}
	samePublic := v.public.Compare(c.bound.public) == 0
	return samePublic && (c.bound.parsed.Local() == "" || localOf(v.parsed) == localOf(c.bound.parsed))
}

// localOf gives what follows the +, in one spelling.
func localOf(v pep440.Version) string {
	return leadingZeros.ReplaceAllString(dots.Replace(v.Local()), "$1")
}

// numbersOf gives the epoch, then the numbers of the release.
func numbersOf(v pep440.Version) []string {
	epoch, release, found := strings.Cut(v.BaseVersion(), "!")
	if !found {
		epoch, release = "0", epoch
	}
	return append([]string{epoch}, strings.Split(release, ".")...)
}

// startsWith pads with zeros, so that 2.0 is in the series 2.0.0.
func startsWith(v pep440.Version, series []string) bool {
	padded := append(numbersOf(v), slices.Repeat([]string{"0"}, len(series))...)
	return slices.Equal(padded[:len(series)], series)
}
