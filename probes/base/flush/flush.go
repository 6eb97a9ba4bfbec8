// Package flush puts what has been written onto the drive, so that it outlasts a power cut.
package flush

import (
	"errors"
	"os"
	"syscall"
)

// Folder flushes the names in one folder, and not what its files hold.
func Folder(path string) error { return through(path, (*os.File).Sync) }

// Volumes flushes everything on the volumes of those folders that exist. That empties each
// drive's cache once, where File.Sync would do so for every file of an environment.
func Volumes(folders ...string) error {
	var errs []error
	done := map[uint64]bool{}
	for _, folder := range folders {
		volume, exists := volumeOf(folder)
		if exists && !done[volume] {
			done[volume] = true
			errs = append(errs, through(folder, syncVolume))
		}
	}
	return errors.Join(errs...)
}

// SameVolume reports whether two paths exist on one volume.
func SameVolume(a, b string) bool {
	first, firstExists := volumeOf(a)
	second, secondExists := volumeOf(b)
	return firstExists && secondExists && first == second
}

func volumeOf(path string) (volume uint64, exists bool) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	return uint64(stat.Dev), err == nil //nolint:unconvert // it is an int32 on a Mac
}

// through fails only if data was not written. A network disk that cannot flush, or a folder
// that may be written but not read, stays usable.
func through(path string, sync func(*os.File) error) error {
	folder, err := os.Open(path)
	if err == nil {
		defer folder.Close()
		err = sync(folder)
	}
	if errors.Is(err, syscall.EIO) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return err
	}
	return nil
}
