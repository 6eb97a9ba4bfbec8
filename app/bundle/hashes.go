package bundle

import (
	"regexp"
	"strings"

	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
)

const shortestHexKey = 20

var (
	longHex = regexp.MustCompile(`[[:xdigit:]]{20,}`)
	// hashLabels say, by a hash's length, what shows it to be one. The word "hash" does not: api_hash is a key.
	hashLabels = map[int]*regexp.Regexp{
		32:  regexp.MustCompile(`(?i)md5(?:sum)?\W{0,8}$`),
		40:  regexp.MustCompile(`(?i)(?:sha-?1|commit(?:_id)?|revision|\.git@)\W{0,8}$`),
		64:  regexp.MustCompile(`(?i)sha-?256(?:sum)?\W{0,8}$`),
		128: regexp.MustCompile(`(?i)sha-?512(?:sum)?\W{0,8}$`),
	}
)

// hashes holds those that are known to be of packages, in lower case.
type hashes map[string]bool

func packageHashes(lock *lockfile.Lock, env *pyenv.Env) (known []string) {
	if lock != nil {
		for _, file := range lock.Files() {
			known = append(known, file.SHA256)
		}
	}
	if env != nil {
		for _, pkg := range env.Packages {
			known = append(known, pkg.Archive.SHA256)
		}
	}
	return known
}

// findOthers finds the long hex strings that are not known to be hashes. Many services' keys are no more than that.
func (h hashes) findOthers(text string, found mark) {
	for at, run := range runs(text, "") {
		// What begins with an escape's digits is judged in the reading that has none.
		if len(run) < shortestHexKey || strings.HasSuffix(text[:at], "%") {
			continue
		}
		for _, match := range longHex.FindAllStringIndex(run, -1) {
			start, end := at+match[0], at+match[1]
			if !h.isHarmless(text[max(0, start-24):start], text[start:end]) {
				found(start, end, "")
			}
		}
	}
}

func (h hashes) isHarmless(before, hex string) bool {
	isNumber := count(hex, isDigit) == len(hex) && len(hex) < 32
	label := hashLabels[len(hex)]
	return isNumber || h[strings.ToLower(hex)] || label != nil && label.MatchString(before)
}
