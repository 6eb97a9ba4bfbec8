package job

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sys/unix"

	"metalready/probes/model/report"
)

const tryAgain = " Then try again."

// notWritable names the file or folder behind a refusal of the system's, and the cure.
func notWritable(err error) (report.Finding, bool) {
	var paths []string
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		paths = []string{link.Old, link.New}
	} else if path, ok := errors.AsType[*fs.PathError](err); ok {
		paths = []string{path.Path}
	}
	if paths == nil || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return report.Finding{}, false
	}
	place, info := obstacle(paths)
	title, fix := "MetalReady may not change "+place, "Give yourself the right with `chmod -R u+rwX "+shellescape.Quote(place)+"`."
	switch {
	case errors.Is(err, syscall.EROFS):
		fix = "Its disk is read-only. Connect it for writing."
	case info == nil:
		fix = "In Finder's Get Info, see that it is not locked. macOS may also want your consent, under Privacy & Security in System Settings."
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid():
		title = place + " belongs to another user, as happens after `sudo pip` or `sudo conda`"
		fix = "Take it back with `sudo chown -R " + strconv.Itoa(os.Getuid()) + " " + shellescape.Quote(environmentAround(place)) + "`."
	}
	return report.Broken(report.NotWritable, title, err.Error(), fix+tryAgain), true
}

// obstacle gives the nearest thing around one of the paths that may not be written. If there
// is none, it gives the first path and no information.
func obstacle(paths []string) (string, fs.FileInfo) {
	for _, path := range paths {
		// Moving needs the folder around a thing, and the thing itself if that is a folder too.
		for place, seen := path, 0; seen < 2 && place != filepath.Dir(place); place = filepath.Dir(place) {
			info, err := os.Lstat(place)
			if err != nil {
				continue
			}
			if seen++; unix.Access(place, unix.W_OK|unix.R_OK) != nil || info.IsDir() && unix.Access(place, unix.X_OK) != nil {
				return place, info
			}
		}
	}
	return paths[0], nil
}

// environmentAround widens a path to its environment, where sudo will have left more.
func environmentAround(path string) string {
	for folder := path; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "conda-meta")); err == nil {
			return folder
		}
	}
	return path
}
