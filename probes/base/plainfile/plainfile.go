// Package plainfile reads files that the app did not write. Such a file may be a pipe or a
// device, on which a read would never end, or larger than memory.
package plainfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/dustin/go-humanize"
)

// Small is the limit for a file of settings, or a short record.
const Small = 4 << 20

// Open opens a regular file, or a link to one.
func Open(path string) (*os.File, error) {
	file, _, err := open(path)
	return file, err
}

func open(path string) (file *os.File, size int64, err error) {
	// Looking first spares a device from being opened, which can itself do something.
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a file", path)
	}
	file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info.Size(), err
}

// Read reads a whole file, and refuses one of more than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > limit {
		return nil, fmt.Errorf("%s is larger than %s", path, humanize.IBytes(uint64(limit)))
	}
	return take(file, size)
}

// Start reads at most the first limit bytes of a file.
func Start(path string, limit int64) ([]byte, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return take(file, min(size, limit))
}

func take(file io.Reader, size int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := data.ReadFrom(io.LimitReader(file, size))
	return data.Bytes(), err
}

// List gives the paths of the wanted entries of a folder, by name. One that cannot be read has none.
func List(folder string, wanted func(fs.DirEntry) bool) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if wanted(entry) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
