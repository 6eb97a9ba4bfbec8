package bundle

import (
	"iter"
	"regexp"
	"strings"
)

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlnumAt(text string, at int) bool {
	return at >= 0 && at < len(text) && (isUpper(text[at]) || isLower(text[at]) || isDigit(text[at]))
}

func count(text string, is func(byte) bool) (n int) {
	for i := range len(text) {
		if is(text[i]) {
			n++
		}
	}
	return n
}

// runEnd gives the end of the letters, digits and other given characters that begin at start.
func runEnd(text string, start int, others string) int {
	for isAlnumAt(text, start) || start < len(text) && strings.IndexByte(others, text[start]) >= 0 {
		start++
	}
	return start
}

// runs gives every such run, after its offset.
func runs(text, others string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); start++ {
			end := runEnd(text, start, others)
			if end > start && !yield(start, text[start:end]) {
				return
			}
			start = end
		}
	}
}

var (
	camelCase = regexp.MustCompile(`^[a-z]{0,15}(?:[A-Z]{1,3}[a-z]{2,14}(?:V?\d{1,2}D?)?)+[A-Z]{0,3}$`)
	// standIn is what stands where a secret could: a constant, a type, a template, a mask, or a remark.
	standIn = regexp.MustCompile(`(?i)^(?:\W*|none|null|nil|true|false|yes|no|on|off|[01]|\d+:\d+|str|string|bytes|bool|optional\[.*` +
		`|not|is|and|cannot|installed|unset|set|missing|invalid|valid|required|expired|incorrect|empty|unknown|failed|ok|error|n/a` +
		`|<[^>]*>|\[[a-z]+\]|\$\{\w+\}|(?-i:\$[A-Z_]+)|\$\(.*|\{[\w.]*\}|\{\{.*|%s)[.,;]?$`)
)

func isStandIn(value string) bool { return standIn.MatchString(value) }

// looksRandom tells a token from a word or a name in code. A hash looks random too.
func looksRandom(value string) bool {
	for _, run := range runs(value, "") {
		varied := count(run, isUpper) > 0 && count(run, isLower) > 0 && count(run, isDigit) > 0
		isLong := len(run) >= 16 || len(run) >= 12 && count(run, isDigit) > 2 && count(run, isDigit) < len(run)
		if (isLong || len(run) >= 8 && len(value) >= 16 && varied) && !camelCase.MatchString(run) {
			return true
		}
	}
	return false
}

// looksMixed also takes in what people make up, such as hunter2.
func looksMixed(value string) bool {
	for _, run := range runs(value, "!@#$%^&*") {
		letters := count(run, isLower) + count(run, isUpper)
		if len(run) >= 6 && letters > 1 && count(run, isDigit) > 0 {
			return true
		}
	}
	return looksRandom(value) || len(value) >= 8 && looksScrambled(value)
}

// looksScrambled is the strictest: capitals and small letters take turns as in no hash or name.
func looksScrambled(value string) bool {
	upper, lower, digits := count(value, isUpper), count(value, isLower), count(value, isDigit)
	turns := 0
	for i := 1; i < len(value); i++ {
		if a, b := value[i-1], value[i]; isUpper(a) != isUpper(b) || isDigit(a) != isDigit(b) {
			turns++
		}
	}
	if min(upper, lower)*5 < len(value) || (upper+lower+digits)*8 < len(value)*7 || turns*5 < len(value)*2 {
		return false
	}
	inWords := 0
	for _, run := range runs(value, "") {
		if camelCase.MatchString(run) {
			inWords += len(run)
		}
	}
	return inWords*2 < len(value)
}

var (
	hashLabel = regexp.MustCompile(`(?i)(?:sha-?\d+|md5|h1|hash|digest|checksum|integrity)\W{0,4}$`)
	symbol    = regexp.MustCompile(`^_*Z[NTSKL\d]|_Z[NTSKL\d]|^_\w+$|^sha\d+-`)
)

// findScrambled finds the keys that have neither a name nor a prefix, and the lines of private keys.
func findScrambled(text string, found mark) {
	for start, run := range runs(text, "+/_-") {
		before := text[max(0, start-16):start]
		if len(run) < 24 || symbol.MatchString(run) || strings.HasSuffix(before, "$") || hashLabel.MatchString(before) {
			continue
		}
		// A key among the folders of a path goes alone, unless the slashes are its own.
		if looksScrambled(run) && (run[0] != '/' || !isAlnumAt(text, start-1)) && !strings.HasSuffix(before, ".") {
			found(start, start+len(run), "")
			continue
		}
		for at, part := range runs(run, "+") {
			if len(part) >= 24 && looksScrambled(part) {
				found(start+at, start+at+len(part), "")
			}
		}
	}
}

// findPrefixed finds the tokens that tell their service by how they begin.
func findPrefixed(text string, found mark) {
	const inToken = "_-+="
	each := func(prefixes []string, isToken func(start int, rest string) bool) {
		for _, prefix := range prefixes {
			for end := 0; strings.Contains(text[end:], prefix); {
				start := end + strings.Index(text[end:], prefix)
				end = start + len(prefix)
				if isToken(start, text[end:runEnd(text[:min(len(text), end+64)], end, inToken)]) {
					end = tokenEnd(text, end, inToken)
					found(start, end, "")
				}
			}
		}
	}
	each(known().SurePrefixes, func(_ int, rest string) bool { return len(rest) >= 8 })
	each(known().LikelyPrefixes, func(start int, rest string) bool {
		// In hf_cache_0123456789abcdef, the hash is too far from the prefix.
		first := rest[:runEnd(rest, 0, "")]
		isToken := len(first) >= 20 || looksRandom(first) || len(rest) >= 12 && looksScrambled(rest) ||
			len(first) <= 2 && looksRandom(rest) && count(rest, isUpper) > 0
		return isToken && !isAlnumAt(text, start-1) || len(first) >= 30 && looksScrambled(first)
	})
}

// tokenEnd goes on past a dot or a slash where more of the token follows, not an extension or a folder.
func tokenEnd(text string, at int, inToken string) int {
	for at = runEnd(text, at, inToken); at < len(text) && (text[at] == '.' || text[at] == '/'); {
		next := runEnd(text, at+1, inToken)
		if !looksMixed(text[at+1 : next]) {
			break
		}
		at = next
	}
	return at
}
