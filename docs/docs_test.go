package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^a-z0-9 -]`)
)

func hasHeading(page []byte, anchor string) bool {
	for _, match := range heading.FindAllSubmatch(page, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(match[1])), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	var pages []string
	for _, pattern := range []string{"*.md", "*/*.md", "../*.md", "../app/e2e/standin/*.md"} {
		found, _ := filepath.Glob(pattern)
		pages = append(pages, found...)
	}
	for _, page := range pages {
		text, _ := os.ReadFile(page)
		for _, match := range link.FindAllSubmatch(text, -1) {
			name, anchor, _ := strings.Cut(string(match[1]), "#")
			target, err := text, error(nil)
			if name != "" {
				target, err = os.ReadFile(filepath.Join(filepath.Dir(page), name))
			}
			if err != nil || anchor != "" && !hasHeading(target, anchor) {
				t.Errorf("%s links to %s", page, match[1])
			}
		}
	}
}
