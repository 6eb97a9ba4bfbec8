package pyenv

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"metalready/probes/base/plainfile"
)

// Faults of a file.
const (
	Missing = "missing"
	Resized = "resized"
	Altered = "altered"
)

// Damage is a file that is not as its package describes it.
type Damage struct {
	Package *Package
	Path    string
	Fault   string
}

// Verify compares the files of packages with the disk: by size, and with deep by hash.
// A file that several packages claim is sound if it is as any of them describes it.
func Verify(ctx context.Context, prefix string, packages []Package, deep bool) ([]Damage, error) {
	type claim struct {
		pkg  *Package
		file *File
	}
	var claims []claim
	for i := range packages {
		for j := range packages[i].Files {
			claims = append(claims, claim{&packages[i], &packages[i].Files[j]})
		}
	}
	if deep { // one library is half of TensorFlow, so it must not come last
		slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.file.Size>>24, a.file.Size>>24) })
	}
	faults := make([]string, len(claims))
	err := InParallel(ctx, len(claims), func(i int) { faults[i] = claims[i].file.fault(prefix, deep) })

	unsound := map[string]bool{}
	for i, fault := range faults {
		if fault != "" {
			unsound[claims[i].file.Path] = true
		}
	}
	if len(unsound) == 0 {
		return nil, err
	}
	for i, fault := range faults {
		if fault == "" {
			delete(unsound, claims[i].file.Path)
		}
	}
	var damage []Damage
	for i, c := range claims {
		if unsound[c.file.Path] {
			damage = append(damage, Damage{c.pkg, c.file.Path, faults[i]})
		}
	}
	return damage, err
}

func (f *File) fault(prefix string, deep bool) string {
	path := prefix + "/" + f.Path
	info, err := os.Lstat(path)
	if err != nil {
		return Missing
	}
	if f.Link != "" {
		if target, _ := os.Readlink(path); target != f.Link && !leadsTo(path, f.Link) {
			return Altered
		}
		return ""
	}
	if f.Size == UnknownSize && f.SHA256 == "" {
		return ""
	}
	if info.Mode()&fs.ModeSymlink != 0 { // installers may link to their cache
		if info, err = os.Stat(path); err != nil {
			return Missing
		}
	}
	switch {
	case !info.Mode().IsRegular(), f.Exec && info.Mode()&0o100 == 0:
		return Altered
	case f.Size != UnknownSize && f.Size != info.Size():
		return Resized
	case deep && f.SHA256 != "":
		if sum, _ := HashFile(path); sum != f.SHA256 {
			return Altered
		}
	}
	return ""
}

// leadsTo reports whether a link ends at the same file as it would with another target.
func leadsTo(link, target string) bool {
	found, foundErr := filepath.EvalSymlinks(link)
	wanted, wantedErr := filepath.EvalSymlinks(resolve(filepath.Dir(link), target))
	return foundErr == nil && wantedErr == nil && found == wanted
}

var hashBuffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// HashFile gives a file's SHA-256 in hex.
func HashFile(path string) (string, error) {
	file, err := plainfile.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	buffer := hashBuffers.Get().(*[256 << 10]byte)
	defer hashBuffers.Put(buffer)
	hash := sha256.New()
	// Hiding File's WriteTo makes the copy use our buffer.
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer[:]); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// InParallel calls work for 0 to n-1, in order of start, on every core.
func InParallel(ctx context.Context, n int, work func(i int)) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.NumCPU() {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}
