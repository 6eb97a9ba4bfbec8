package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/installer/tree"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// Donor is a folder in which the app has installed wheels: another environment, or a state kept from one.
// Copying their files is quicker than unpacking them again, and on APFS the copies take no room.
type Donor struct {
	Folder   string
	Prefix   string // at which its files worked
	Manifest *manifest.Manifest
}

// SharedWheels lists the wheels of lock that have the same files under the other lock.
func SharedWheels(lock, other *lockfile.Lock) []lockfile.File {
	if pyenv.MinorVersion(lock.Version("python")) != pyenv.MinorVersion(other.Version("python")) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(lock.Wheels), func(wheel lockfile.File) bool {
		return !slices.ContainsFunc(other.Wheels, func(f lockfile.File) bool { return f.SHA256 == wheel.SHA256 })
	})
}

// borrow copies into a folder the wheels that donors hold undamaged, and gives the others.
func (b Builder) borrow(ctx context.Context, lock *lockfile.Lock, wanted []lockfile.File, prefix, into string) (rest []lockfile.File, err error) {
	rest = wanted
	if b.Donors == nil || len(wanted) == 0 {
		return rest, nil
	}
	for donor := range b.Donors(wanted) {
		before := len(rest)
		if rest, err = donor.lend(ctx, lock, rest, prefix, into); err != nil {
			return nil, err
		}
		if len(rest) < before {
			b.Sink.Logf("Copied %d verified packages from %s", before-len(rest), donor.Folder)
		}
		if len(rest) == 0 {
			break
		}
	}
	return rest, nil
}

func (d Donor) lend(ctx context.Context, lock *lockfile.Lock, wanted []lockfile.File, prefix, into string) ([]lockfile.File, error) {
	var packages []pyenv.Package
	for _, wheel := range SharedWheels(lock, d.Manifest.Lock) {
		// Where a link leads depends on the donor's other packages.
		if pkg := d.Manifest.Find(pyenv.Pip, wheel.Name); pkg != nil && slices.Contains(wanted, wheel) && !manifest.SharesALibrary(*pkg) {
			packages = append(packages, *pkg)
		}
	}
	damage, err := pyenv.VerifyTouched(ctx, d.Folder, packages)
	if err != nil {
		return nil, err
	}
	unsound := map[string]bool{}
	for _, file := range damage {
		unsound[file.Package.Name] = true
	}
	sound := slices.DeleteFunc(slices.Clone(packages), func(pkg pyenv.Package) bool { return unsound[pkg.Name] })
	if err := d.copy(ctx, sound, prefix, into); err != nil {
		return nil, err
	}
	lent := pyenv.Env{Packages: sound}
	return slices.DeleteFunc(slices.Clone(wanted), func(wheel lockfile.File) bool { return lent.Find(pyenv.Pip, wheel.Name) != nil }), nil
}

func (d Donor) copy(ctx context.Context, packages []pyenv.Package, prefix, into string) error {
	if err := os.MkdirAll(into, 0o755); err != nil {
		return err
	}
	// The records go first, so that after a kill they show whose the other files are.
	var records, paths []string
	for _, pkg := range packages {
		records, paths = append(records, pkg.Metadata+"/METADATA", pkg.Metadata+"/RECORD"), append(paths, pkg.Paths()...)
	}
	for _, batch := range [][]string{records, paths} {
		if err := tree.Copy(ctx, d.Folder, into, batch); err != nil {
			return err
		}
	}
	damage, err := pyenv.Verify(ctx, into, packages, false)
	if len(damage) > 0 {
		return fmt.Errorf("%s changed while it was being copied", filepath.Join(d.Folder, damage[0].Path))
	}
	for _, pkg := range packages {
		if err == nil {
			err = d.repointScripts(pkg, prefix, into)
		}
	}
	return err
}

// repointScripts makes a copied package's commands start the new environment's Python.
// They are all that a wheel's installer writes the prefix into.
func (d Donor) repointScripts(pkg pyenv.Package, prefix, into string) error {
	var entries []string // old and new, for the package's RECORD
	for _, file := range pkg.Files {
		if path.Dir(file.Path) != "bin" {
			continue
		}
		old, err := os.ReadFile(filepath.Join(into, file.Path))
		if err != nil {
			return err
		}
		if bytes.HasPrefix(old, []byte("#!")) {
			script := bytes.ReplaceAll(old, []byte(d.Prefix+"/bin/"), []byte(prefix+"/bin/"))
			entries = append(entries, recordEntry(old), recordEntry(script))
			if err := os.WriteFile(filepath.Join(into, file.Path), script, 0o755); err != nil {
				return err
			}
		}
	}
	if entries == nil {
		return nil
	}
	record := filepath.Join(into, pkg.Metadata, "RECORD")
	old, err := os.ReadFile(record)
	if err != nil {
		return err
	}
	return os.WriteFile(record, []byte(strings.NewReplacer(entries...).Replace(string(old))), 0o644)
}

func recordEntry(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("sha256=%s,%d", base64.RawURLEncoding.EncodeToString(sum[:]), len(content))
}
