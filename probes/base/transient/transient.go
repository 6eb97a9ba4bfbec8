// Package transient makes the drafts and temporary folders that last only as long as their
// work. Each is named after its process, so that a later launch finds what a killed one left.
package transient

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
)

// ShortTemp is for a folder whose path must be short. A Mac's own place for them has a long one.
const ShortTemp = "/tmp"

var ownName = regexp.MustCompile(`^\.?metalready-[a-z]+-pid([1-9][0-9]{0,8})-[0-9]+$`)

func prefix(purpose string) string { return fmt.Sprintf("metalready-%s-pid%d-", purpose, os.Getpid()) }

// Folder makes a private folder, which the caller deletes. parent is "" for the system's
// place, or ShortTemp. purpose is one word in lower case.
func Folder(parent, purpose string) (string, error) { return os.MkdirTemp(parent, prefix(purpose)) }

// Abandoned lists what processes that have ended left in some folders. A draft comes before
// the link that leads to it, which is the order in which to delete them.
func Abandoned(folders ...string) (paths []string) {
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if !isAbandoned(entry) {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			draft, _ := os.Readlink(path)
			if filepath.Base(draft) != "."+entry.Name() {
				paths = append(paths, path)
				continue
			}
			// A draft on a disk that is unplugged has to wait for a later launch.
			if _, err := os.Stat(filepath.Dir(draft)); err == nil {
				paths = append(paths, draft, path)
			}
		}
	}
	return paths
}

func isAbandoned(entry fs.DirEntry) bool {
	name := ownName.FindStringSubmatch(entry.Name())
	if name == nil {
		return false
	}
	info, err := entry.Info()
	if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return false
	}
	pid, _ := strconv.Atoi(name[1])
	return syscall.Kill(pid, 0) != nil // a refusal means that another user's process has the number now
}
