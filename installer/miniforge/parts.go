package miniforge

import (
	"archive/tar"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/model/lockfile"
)

// Parts lists the files from which a base can be made with no network and no other program.
func (r Release) Parts(platform string) ([]lockfile.File, error) {
	lock, err := stack.LoadLock(LockName(platform))
	if err != nil {
		return nil, err
	}
	linker := r.Micromamba[platform]
	linker.Name, linker.Subdir = "micromamba", platform
	return append(lock.Conda, linker), nil
}

func (i Installer) hasParts() bool {
	parts, err := i.Release.Parts(i.Platform)
	return err == nil && sources.MissingBytes(i.Store, parts) == 0 && i.Store.Holds(i.Release.Micromamba[i.Platform].SHA256)
}

// unpackMicromamba takes the one program out of its stored package.
func (i Installer) unpackMicromamba() error {
	pinned := i.Release.Micromamba[i.Platform]
	file, err := os.Open(i.Store.Path(pinned.SHA256))
	if err != nil {
		return err
	}
	defer file.Close()
	archive := tar.NewReader(bzip2.NewReader(file))
	for {
		header, err := archive.Next()
		if err != nil {
			return fmt.Errorf("%s holds no micromamba: %w", pinned.File, err)
		}
		if header.Name == "bin/micromamba" {
			break
		}
	}
	program, err := os.OpenFile(i.Micromamba, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(program, archive)
	return errors.Join(err, program.Close())
}
