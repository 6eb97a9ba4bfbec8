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

func (u Unpacked) folder(file lockfile.File) string { return filepath.Join(string(u), distName(file)) }
func (u Unpacked) seal(file lockfile.File) string   { return u.folder(file) + ".seal" }

func (u Unpacked) digest(file lockfile.File) string {
	hash := sha256.New()
	fmt.Fprintln(hash, file.SHA256)
	for _, entry := range listing.Of(u.folder(file)) {
		fmt.Fprintln(hash, entry.Path, entry.Size(), entry.Changed())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// dropTouched deletes each package that cannot be trusted, and gives those that have to be unpacked.
func (u Unpacked) dropTouched(files []lockfile.File) (missing []lockfile.File, err error) {
	for _, file := range files {
		if sealed, _ := plainfile.Start(u.seal(file), 100); string(sealed) != u.digest(file) {
			missing = append(missing, file)
			err = errors.Join(err, os.RemoveAll(u.seal(file)), tree.Remove(u.folder(file)), os.RemoveAll(filepath.Join(string(u), file.File)))
		}
	}
	return missing, err
}

// sealNew vouches for packages that have just been unpacked, and drops the client's copies of their archives.
func (u Unpacked) sealNew(files []lockfile.File) error {
	// A power cut must not leave a seal for files that were never written.
	if err := flush.Volumes(string(u)); err != nil {
		return err
	}
	for _, file := range files {
		_ = os.Remove(filepath.Join(string(u), file.File))
		if err := os.WriteFile(u.seal(file), []byte(u.digest(file)), 0o644); err != nil {
			return err
		}
	}
	return nil
}
