package bundle

import (
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// reading is a text with some of its encoding undone, so that no finder has to know encodings.
type reading struct {
	text    string
	origins []int32 // for each byte and the end, its offset in the original; nil in the original
}

func (r reading) origin(offset int) int {
	if r.origins == nil {
		return offset
	}
	return int(r.origins[offset])
}

var (
	// A terminal's code, itself or spelled out as in a notebook.
	colourCode = regexp.MustCompile(`(?:\x1b|\^\[|\\+(?:u001[bB]|x1[bB]|033|e))(?:\[[0-9;:?]*[A-Za-z]|\(B)`)
	escape     = regexp.MustCompile(`%[[:xdigit:]]{2}|\\(?:u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[0-3][0-7]{2}|[nrt"'/\\])|&#?\w{2,7};`)
)

// readings gives the ways to read a text. A colour code may part two words or stand inside
// one, and escapes nest, as with an address in a Python string in JSON.
func readings(text string) []reading {
	const deepest = 3
	original := reading{text: text}
	nothing := func(string) string { return "" }
	all := []reading{original.replace(colourCode, nothing)}
	if all[0].text != text {
		all = append(all, original.replace(colourCode, func(string) string { return " " }))
	}
	for _, r := range all {
		for range deepest {
			plainer := r.replace(escape, unescape)
			if plainer.text == r.text {
				break
			}
			r = plainer.replace(colourCode, nothing)
			all = append(all, r)
		}
	}
	if unwrapped := all[0].withoutWraps(); unwrapped.text != all[0].text {
		all = append(all, unwrapped)
	}
	return all
}

// withoutWraps joins the lines between which a terminal may have cut a key.
func (r reading) withoutWraps() reading {
	const narrowestTerminal = 60
	var wraps [][]int
	end := 0
	for line := range strings.Lines(r.text) {
		end += len(line)
		content := strings.TrimRight(line, "\r\n")
		next := r.text[end:runEnd(r.text, end, "_-")]
		if len(content) >= narrowestTerminal && looksMixed(next) {
			wraps = append(wraps, []int{end - len(line) + len(content), end})
		}
	}
	return r.replaceAt(wraps, func(string) string { return "" })
}

func (r reading) replace(pattern *regexp.Regexp, with func(string) string) reading {
	if !strings.ContainsAny(r.text, "\x1b^\\%&") {
		return r
	}
	return r.replaceAt(pattern.FindAllStringIndex(r.text, -1), with)
}

func (r reading) replaceAt(matches [][]int, with func(string) string) reading {
	if matches == nil {
		return r
	}
	var text strings.Builder
	origins := make([]int32, 0, len(r.text)+1)
	done := 0
	for _, match := range append(matches, []int{len(r.text), len(r.text)}) {
		text.WriteString(r.text[done:match[0]])
		if match[0] < match[1] {
			text.WriteString(with(r.text[match[0]:match[1]]))
		}
		for at := done; len(origins) < text.Len(); at++ {
			origins = append(origins, int32(r.origin(min(at, match[0]))))
		}
		done = match[1]
	}
	return reading{text.String(), append(origins, int32(r.origin(done)))}
}

func unescape(code string) string {
	switch code[0] {
	case '%':
		plain, _ := url.PathUnescape(code)
		return plain
	case '&':
		return html.UnescapeString(code)
	}
	if plain, err := strconv.Unquote(`"` + code + `"`); err == nil {
		return plain
	}
	return code[1:]
}
