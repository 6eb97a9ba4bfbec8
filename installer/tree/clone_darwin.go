package tree

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// clone copies on write, which on APFS takes no time and no space.
func clone(from, to string, _ fs.FileInfo) error {
	return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW)
}
