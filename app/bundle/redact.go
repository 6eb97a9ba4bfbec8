package bundle

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/lists"
)

const removed = "<removed>"

// mark reports that text[start:end] must go, and what stands for it if not <removed>.
type mark func(start, end int, becomes string)

// finder marks one kind of private thing. Its time is linear in the text.
type finder func(text string, found mark)

// Redactor removes what identifies a person or lets someone act as them.
type Redactor struct{ finders []finder }

// NewRedactor makes a redactor for one identity.
func NewRedactor(id Identity) *Redactor {
	ofPackages := hashes{}
	for _, hash := range id.Hashes {
		ofPackages[hash] = true
	}
	finders := []finder{findNamed, findPrefixed, findScrambled, findAddresses, findPaths, ofPackages.findOthers}
	for _, r := range known().Rules {
		finders = append(finders, r.find)
	}
	for _, secret := range slices.Compact(slices.Sorted(slices.Values(id.Secrets))) {
		if isTelling(secret) {
			finders = append(finders, literal(secret), literal(url.QueryEscape(secret)))
		}
	}
	servers := slices.Compact(slices.Sorted(slices.Values(id.Servers)))
	finders = append(finders, lists.Map(servers, pathsAt)...)
	for _, home := range id.Homes {
		if len(home) > 1 {
			finders = append(finders, inPlace(`^|[^\w.-]|/private|/Data`, home, `[^\w-]|$`, "~"))
		}
	}
	return &Redactor{append(finders, nameFinders(id)...)}
}

var number = regexp.MustCompile(`^[\d.]{1,7}$`)

// isTelling reports whether a secret can be removed everywhere without taking other things along.
func isTelling(secret string) bool {
	return len(secret) >= 4 && !isGeneric(secret) && !number.MatchString(secret) && !isStandIn(secret)
}

// literal finds a known secret. A short one must be a word of its own.
func literal(secret string) finder {
	return func(text string, found mark) {
		for end := 0; ; {
			next := strings.Index(text[end:], secret)
			if next < 0 {
				return
			}
			start := end + next
			end = start + len(secret)
			if len(secret) >= 8 || !isAlnumAt(text, start-1) && !isAlnumAt(text, end) {
				found(start, end, "")
			}
		}
	}
}

type span struct {
	start, end int
	becomes    string
}

// Redact gives text that is safe to post. All that is not removed stays as it was written.
func (r *Redactor) Redact(text string) string {
	text = strings.ToValidUTF8(text, "?")
	var spans []span
	for _, reading := range readings(text) {
		for _, find := range r.finders {
			find(reading.text, func(start, end int, becomes string) {
				spans = append(spans, span{reading.origin(start), reading.origin(end), cmp.Or(becomes, removed)})
			})
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var safe strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			safe.WriteString(text[done:s.start] + s.becomes)
		}
		done = max(done, s.end)
	}
	return strings.ToValidUTF8(safe.String()+text[done:], "?")
}
