package conda

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"metalready/installer/tree"
	"metalready/probes/base/flush"
	"metalready/probes/base/listing"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/lockfile"
)

// Unpacked is a folder in which packages stay unpacked from one change to the next. A package is used
// again only if none of its files has been touched since it came out of its verified archive.
// Only the holder of the turn may use it.
type Unpacked string

func (u Unpacked) seal(file lockfile.File) string {
	return filepath.Join(string(u), distName(file)+".seal")
}

// foldersOf searches for a package, since later releases of mamba sort packages into folders by their address.
func (u Unpacked) foldersOf(files []lockfile.File) map[lockfile.File][]string {
	byName, found := map[string]lockfile.File{}, map[lockfile.File][]string{}
	for _, file := range files {
		byName[distName(file)] = file
	}
	for queue := []string{string(u)}; len(queue) > 0; queue = queue[1:] {
		for _, folder := range plainfile.List(queue[0], os.DirEntry.IsDir) {
			if file, isWanted := byName[filepath.Base(folder)]; isWanted {
				found[file] = append(found[file], folder)
			} else if !plainfile.Present(filepath.Join(folder, "info", "index.json")) { // or it is another package
				queue = append(queue, folder)
			}
		}
	}
	return found
}

func digestOf(file lockfile.File, folders []string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, file.SHA256, folders)
	for _, folder := range folders {
		for _, entry := range listing.Of(folder) {
			fmt.Fprintln(hash, entry.Path, entry.Size(), entry.Changed())
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// dropTouched deletes each package that cannot be trusted, and gives those that have to be unpacked.
func (u Unpacked) dropTouched(files []lockfile.File) (missing []lockfile.File, err error) {
	folders := u.foldersOf(files)
	for _, file := range files {
		if sealed, _ := plainfile.Start(u.seal(file), 100); string(sealed) == digestOf(file, folders[file]) {
			continue
		}
		missing, err = append(missing, file), errors.Join(err, os.RemoveAll(u.seal(file)))
		for _, folder := range folders[file] {
			err = errors.Join(err, tree.Remove(folder))
		}
	}
	return missing, err
}

// sealNew vouches for packages that have just been unpacked, and drops the client's copies of their archives.
func (u Unpacked) sealNew(files []lockfile.File) error {
	found := u.foldersOf(files)
	if len(found) < len(files) { // what cannot be watched must not be used again
		return tree.Remove(string(u))
	}
	for file, folders := range found {
		_ = os.Remove(filepath.Join(filepath.Dir(folders[0]), file.File))
	}
	// A power cut must not leave a seal for files that were never written.
	if err := flush.Volumes(string(u)); err != nil {
		return err
	}
	for file, folders := range found {
		if err := os.WriteFile(u.seal(file), []byte(digestOf(file, folders)), 0o644); err != nil {
			return err
		}
	}
	return nil
}
