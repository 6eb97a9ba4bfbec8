package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// What may stand where a list, a script or a notebook should be. Each reads on from the file's name.
var (
	errInCloud  = errors.New("is in iCloud and not on this Mac; choose Download Now on it in Finder")
	errRichText = errors.New("is rich text; save it as plain text (in TextEdit: Format, Make Plain Text)")
	errWebPage  = errors.New("is a web page; download the file itself (on GitHub: Raw)")
	errPointer  = errors.New("is only a pointer of Git LFS; run `git lfs pull`")
	errDocument = errors.New("is a formatted document; save it as plain text")
)

var documentSigns = []struct {
	pattern func() *regexp.Regexp
	err     error
}{
	{pattern(`\A\s*\{\\rtf`), errRichText},
	{pattern(`\A\s*(<[!?a-zA-Z]|From: <Saved by|MIME-Version:|bplist00.{0,20}WebMainResource)`), errWebPage},
	{pattern(`\Aversion \S+\s+oid sha256:`), errPointer},
	{pattern(`\A(%PDF-|PK\x03\x04.{26}(\[Content_Types\]|_rels/|word/|mimetype|Index/))`), errDocument},
}

// documentFault says what a text is, if it is no plain text of a project's.
func documentFault(text string) error {
	for _, sign := range documentSigns {
		if sign.pattern().MatchString(text[:min(len(text), 4<<10)]) {
			return sign.err
		}
	}
	return nil
}

var (
	editorEnding  = pattern(`(\.(?:txt|ya?ml|toml))?\.(rtf|rtfd/txt\.rtf|docx?|odt|pages)$`)
	browserEnding = pattern(`(\.(?:txt|ya?ml|toml))\.(html?|webarchive|pdf)$`)
	pinned        = pattern(`\w(==|>=|~=)\d|dependencies:`)
)

// plainName gives the name, in lower case, that a document would have had as plain text.
func plainName(name string) string {
	match := editorEnding().FindStringSubmatch(name)
	if match == nil {
		return browserEnding().ReplaceAllString(name, "$1")
	}
	base, ending := strings.TrimSuffix(name, match[0]), match[1]
	switch {
	case ending != "":
		return base + ending
	case filepath.Base(base) == "environment":
		return base + ".yml"
	}
	return base + ".txt"
}

// isRichList reports whether a file is rich text that holds versions of packages.
func (r *reader) isRichList(path string) bool {
	file, err := r.load(path)
	return errors.Is(err, errRichText) && pinned().MatchString(file.text)
}

// evicted gives the file for which iCloud left this placeholder, or "" if it is none.
func evicted(path string) string {
	name, isHidden := strings.CutPrefix(filepath.Base(path), ".")
	name, isPlaceholder := strings.CutSuffix(name, ".icloud")
	if !isHidden || !isPlaceholder || name == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(path), name)
}

// isInCloud reports whether iCloud is why a file could not be read. Before macOS 14 it leaves a
// placeholder. Since then it leaves a file without data, which gives EDEADLK where it may not be fetched.
func isInCloud(path string, failure error) bool {
	if !errors.Is(failure, fs.ErrNotExist) {
		return errors.Is(failure, syscall.EDEADLK)
	}
	_, err := os.Lstat(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".icloud"))
	return err == nil
}
