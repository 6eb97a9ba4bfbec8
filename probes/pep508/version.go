package pep508

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	pep440 "github.com/aquasecurity/go-pep440-version"
)

// Version is a PEP 440 version. A plan compares the same few thousand again and again, and the
// library is slow, so each is read once, and most are told apart by their numbers.
type Version struct {
	Text string // in its normal form
	Pre  bool

	parsed  pep440.Version
	numbers []uint64 // the epoch and the release, without zeros at the end
	public  *Version // without what follows a +
}

var versions sync.Map

// ParseVersion reads one.
func ParseVersion(text string) (*Version, error) {
	if known, found := versions.Load(text); found {
		return known.(*Version), nil
	}
	parsed, err := pep440.Parse(text)
	if err != nil {
		return nil, err
	}
	v := &Version{Text: parsed.String(), Pre: parsed.IsPreRelease(), parsed: parsed}
	for _, digits := range numbersOf(parsed) {
		number, _ := strconv.ParseUint(digits, 10, 64) // the library has printed it
		v.numbers = append(v.numbers, number)
	}
	for len(v.numbers) > 1 && v.numbers[len(v.numbers)-1] == 0 {
		v.numbers = v.numbers[:len(v.numbers)-1]
	}
	v.public = v
	if public, _, isLocal := strings.Cut(v.Text, "+"); isLocal {
		v.public = mustParse(public)
	}
	versions.Store(text, v)
	return v, nil
}

func mustParse(text string) *Version {
	v, err := ParseVersion(text)
	if err != nil {
		panic(err)
	}
	return v
}

// Compare gives -1, 0 or 1.
func (v *Version) Compare(other *Version) int {
	if order := slices.Compare(v.numbers, other.numbers); order != 0 || v.Text == other.Text {
		return order
	}
	return v.parsed.Compare(other.parsed)
}
