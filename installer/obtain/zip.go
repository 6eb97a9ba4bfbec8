package obtain

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

// Limits of a zip. docs/projects.md states them too.
const (
	MaxZipEntries = 200_000
	MaxZipBytes   = 20_000_000_000 // unpacked
	maxLinkBytes  = 4096
)

// Zip describes a project's archive.
type Zip struct {
	Path  string
	Name  string // of the folder that it makes
	Bytes int64  // unpacked
	top   string // the one folder that holds all of it, with its slash, or ""
}

// IsZip reports whether a path is that of a zip file.
func IsZip(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && plainfile.Extension(path) == ".zip"
}

// ReadZip looks through an archive, and refuses one that cannot be unpacked safely.
func ReadZip(path string) (*Zip, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	entries, bytes, err := entriesOf(archive)
	if err != nil {
		return nil, err
	}
	z := &Zip{Path: path, Name: plainfile.Stem(path), Bytes: bytes}
	first, _, _ := strings.Cut(nameOf(entries[0]), "/")
	isBeside := func(entry *zip.File) bool { return !strings.HasPrefix(nameOf(entry), first+"/") }
	if first != "." && !slices.ContainsFunc(entries, isBeside) {
		z.top = first + "/"
	}
	if z.top != "" && !strings.HasPrefix(first, ".") { // a stranger does not get to make a hidden folder, such as .ssh
		z.Name = first
	}
	return z, nil
}

// nameOf also reads the backslashes that some of Windows's programs write.
func nameOf(entry *zip.File) string { return strings.ReplaceAll(entry.Name, `\`, "/") }

func entriesOf(archive *zip.ReadCloser) (entries []*zip.File, bytes int64, err error) {
	for _, entry := range archive.File {
		name := nameOf(entry)
		switch {
		case !filepath.IsLocal(name) || slices.Contains(strings.Split(name, "/"), ".."):
			return nil, 0, fmt.Errorf("it has a file that would land outside its folder: %q", name)
		case entry.Flags&1 != 0:
			return nil, 0, errors.New("it is locked with a password")
		case entry.UncompressedSize64 > uint64(MaxZipBytes-bytes) || len(entries) == MaxZipEntries:
			return nil, 0, fmt.Errorf("it has more than %d GB or %d files", MaxZipBytes/1_000_000_000, MaxZipEntries)
		case !strings.HasPrefix(name, "__MACOSX/"):
			entries, bytes = append(entries, entry), bytes+int64(entry.UncompressedSize64)
		}
	}
	if len(entries) == 0 {
		return nil, 0, errors.New("it is empty")
	}
	return entries, bytes, nil
}

// Unpack makes the folder, with the files' own dates. It lists the links that it left out since they lead elsewhere.
func (z *Zip) Unpack(ctx context.Context, folder string) (leftOut []string, err error) {
	archive, err := zip.OpenReader(z.Path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	entries, _, err := entriesOf(archive)
	if err != nil {
		return nil, err
	}
	err = intoNew(folder, func(draft string) error {
		root, err := os.OpenRoot(draft)
		if err != nil {
			return err
		}
		defer root.Close()
		var links []string
		for _, entry := range entries {
			name := path.Clean(strings.TrimPrefix(nameOf(entry), z.top))
			if err := cmp.Or(context.Cause(ctx), unpackEntry(root, name, entry)); err != nil {
				return err
			}
			if entry.Mode()&fs.ModeSymlink != 0 {
				links = append(links, name)
			}
		}
		leftOut, err = removeStrayLinks(root, links)
		return err
	})
	return leftOut, err
}

func unpackEntry(root *os.Root, name string, entry *zip.File) error {
	if strings.HasSuffix(nameOf(entry), "/") {
		return root.MkdirAll(name, 0o755)
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	content, err := entry.Open() // it gives no more than the stated size
	if err != nil {
		return err
	}
	defer content.Close()
	if entry.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, maxLinkBytes))
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|entry.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close(), root.Chtimes(name, entry.Modified, entry.Modified))
}

// removeStrayLinks judges links once all is unpacked, since one may lead through another.
func removeStrayLinks(root *os.Root, links []string) (removed []string, err error) {
	for _, name := range links {
		if _, err := root.Stat(name); err == nil {
			continue
		}
		if err := root.Remove(name); err != nil {
			return nil, err
		}
		removed = append(removed, name)
	}
	return removed, nil
}
