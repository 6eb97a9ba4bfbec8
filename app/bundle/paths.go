package bundle

import (
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"metalready/assets"
)

// An address keeps only its host. A token in its path or query need not look like one, and the
// log of a failed setup names indexes of which nothing else is stored.

const inAddress = "[^\\s\"'`<>\\\\\\x1b]"

var (
	schemeAndRest = regexp.MustCompile(`(\w+)://(` + inAddress + `+)`)
	pathAndQuery  = regexp.MustCompile(`^[/?#]` + inAddress + `*`)
	// packageFile ends a path, and says which download is meant.
	packageFile = regexp.MustCompile(`/(?:[\w.-]+-\d+\.[\w.!+%-]+\.(?:whl|whl\.metadata|conda|tar\.bz2|tar\.gz)|repodata\.json(?:\.zst)?)$`)
)

func withoutPunctuation(address string) string { return strings.TrimRight(address, ".,;:)]}") }

// ownLinks are the pages to which the app's own findings refer.
var ownLinks = sync.OnceValue(func() map[string]bool {
	links := map[string]bool{}
	_ = fs.WalkDir(assets.Files, ".", func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".toml") {
			data, _ := assets.Files.ReadFile(path)
			for _, link := range schemeAndRest.FindAllString(string(data), -1) {
				links[withoutPunctuation(link)] = true
			}
		}
		return nil
	})
	return links
})

// findPaths finds what follows the host in every address.
func findPaths(text string, found mark) {
	if !strings.Contains(text, "://") {
		return
	}
	for _, match := range schemeAndRest.FindAllStringSubmatchIndex(text, -1) {
		whole, scheme, rest := text[match[0]:match[1]], text[match[2]:match[3]], text[match[4]:match[5]]
		hostEnd := strings.IndexAny(rest, "/?#")
		if hostEnd >= 0 && !strings.HasSuffix(scheme, "file") && !ownLinks()[withoutPunctuation(whole)] {
			markPath(rest[hostEnd:], match[4]+hostEnd, found)
		}
	}
}

// pathsAt finds the same after a known host, where no scheme shows that it is an address.
func pathsAt(host string) finder {
	return func(text string, found mark) {
		for end := 0; ; {
			next := strings.Index(text[end:], host)
			if next < 0 {
				return
			}
			start := end + next
			end = start + len(host)
			if strings.HasSuffix(text[:start], "://") { // findPaths has judged it
				continue
			}
			path := pathAndQuery.FindString(text[end:])
			markPath(path, end, found)
			end += len(path)
		}
	}
}

// markPath marks a path that stands at an offset, less its first character and a package's file name.
func markPath(path string, at int, found mark) {
	path = withoutPunctuation(path)
	if !strings.ContainsAny(path, "?#") {
		path = strings.TrimSuffix(path, packageFile.FindString(path))
	}
	if len(path) > 1 {
		found(at+1, at+len(path), "")
	}
}
