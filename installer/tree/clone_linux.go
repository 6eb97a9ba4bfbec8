package tree

import (
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// clone has the kernel copy a file, on write if the file system can. Through os.File that takes twice the system calls.
func clone(from, to string, info fs.FileInfo) error {
	source, err := unix.Open(from, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(source)
	mode := uint32(info.Mode().Perm())
	target, err := unix.Open(to, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, mode)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	err = unix.Fchmod(target, mode)
	for left := int(info.Size()); left > 0 && err == nil; {
		var copied int
		if copied, err = unix.CopyFileRange(source, nil, target, nil, left, 0); copied == 0 {
			err = io.ErrUnexpectedEOF
		}
		left -= copied
	}
	if err != nil {
		_ = unix.Unlink(to)
	}
	return err
}
