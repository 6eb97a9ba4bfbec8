package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/plaintext"
)

// source is the text of one file, in UTF-8 and with plain line ends and spaces.
type source struct {
	path string
	name string // as messages give it
	text string
}

func (s source) at(line int) string { return fmt.Sprintf("%s, line %d", s.name, line) }

func (s source) dir() string { return filepath.Dir(s.path) }

var errOutside = errors.New("is outside the project's folder, so it was not read; give it as a further file if you trust it")

// load reads a file. Its error reads on from the file's name.
func (r *reader) load(path string) (source, error) {
	if !r.mayRead(path) {
		return source{}, errOutside
	}
	text, err := readText(path)
	return source{path, r.nameOf(path), text}, err
}

func (r *reader) nameOf(path string) string {
	name, _ := filepath.Rel(r.Folder, path)
	return plaintext.OneLine(name)
}

// mayRead keeps a stranger's includes and links from showing the user's other files.
func (r *reader) mayRead(path string) bool {
	return r.anywhere || r.isOwn(path)
}

// isOwn reports whether a file is the project's: in its folder, named by the user, or a list of
// packages in the repository that the folder is a part of.
func (r *reader) isOwn(path string) bool {
	path = resolved(path)
	folder := resolved(r.Folder)
	if slices.Contains(r.named, path) {
		return true
	}
	isList := listName().MatchString(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path)) && isListExtension(path)
	if plainfile.Within(folder, path) {
		// A file that was given in Downloads does not make all of Downloads its project.
		return len(r.named) == 0 || !isCatchAll(r.Folder) || isList || isPackageFile(path) || filepath.Dir(path) == folder && isListExtension(path)
	}
	top := repositoryAround(folder)
	return isList && top != "" && plainfile.Within(top, path)
}

func readText(path string) (string, error) {
	limit := int64(MaxFileBytes)
	if isNotebook(path) {
		limit = MaxNotebookBytes
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", whyNot(path, err)
	case !info.Mode().IsRegular():
		return "", errors.New("is not a file that can be read")
	case info.Size() > limit:
		return "", fmt.Errorf("is larger than %d MB, the most that is read", limit>>20)
	}
	data, err := plainfile.Start(path, limit)
	if err != nil {
		return "", whyNot(path, err)
	}
	text, err := decode(data)
	if err != nil {
		return "", cmp.Or(documentFault(string(data)), err)
	}
	return text, documentFault(text)
}

// oddities are what editors and web pages put into text, each with its plain form. A mark of
// byte order may stand in the middle of files that were joined.
var oddities = [][2]string{{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u3000", " "},
	{"\ufeff", ""}, {"\u200b", ""}, {"\x1a", ""}}

func decode(data []byte) (string, error) {
	data, err := io.ReadAll(plaintext.Decode(bytes.NewReader(data)))
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("is not a text file, or has UTF-16 without a byte order mark; save it as UTF-8")
	}
	text := string(data)
	for _, oddity := range oddities {
		text = strings.ReplaceAll(text, oddity[0], oddity[1])
	}
	return text, nil
}

// unavailableError is the fault of a file whose content could not be had, and may be sound.
type unavailableError struct{ error }

// whyNot words a failure so that it reads on from the file's name.
func whyNot(path string, err error) error {
	var failure *fs.PathError
	switch {
	case isInCloud(path, err):
		return unavailableError{errInCloud}
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("does not exist")
	case errors.As(err, &failure):
		err = failure.Err
	}
	return unavailableError{fmt.Errorf("cannot be read: %w", err)}
}

// resolved follows links, as far as the path exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path && len(path) < 1024 {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}

// exists also holds for a file that is only in iCloud.
func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || isInCloud(path, err)
}

func homeFolder() string {
	home, _ := os.UserHomeDir()
	return home
}
