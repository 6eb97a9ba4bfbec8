package pyenv

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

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
	return verify(ctx, prefix, packages, func(*Package, *unix.Stat_t) bool { return deep })
}

// VerifyTouched finds all that a deep Verify does, but for the decay of a disk. It hashes only the
// files that have been touched since their package was sealed.
func VerifyTouched(ctx context.Context, prefix string, packages []Package) ([]Damage, error) {
	return verify(ctx, prefix, packages, func(pkg *Package, stat *unix.Stat_t) bool { return !pkg.Written.holds(stat) })
}

type claim struct {
	pkg  *Package
	file *File
}

func verify(ctx context.Context, prefix string, packages []Package, needsHash func(*Package, *unix.Stat_t) bool) ([]Damage, error) {
	const large, neighbours = 16 << 20, 128
	var claims, small []claim
	for i := range packages {
		for j := range packages[i].Files {
			if c := (claim{&packages[i], &packages[i].Files[j]}); c.file.Size >= large {
				claims = append(claims, c)
			} else {
				small = append(small, c)
			}
		}
	}
	// One library is half of TensorFlow, so it must not come last. Small files go in batches.
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.file.Size, a.file.Size) })
	var starts []int
	for at := range len(claims) {
		starts = append(starts, at)
	}
	for at := 0; at < len(small); at += neighbours {
		starts = append(starts, len(claims)+at)
	}
	claims = append(claims, small...)
	starts = append(starts, len(claims))

	faults := make([]string, len(claims))
	err := InParallel(ctx, len(starts)-1, func(batch int) {
		files := Statter{Prefix: prefix}
		defer files.Close()
		var stat unix.Stat_t
		for i := starts[batch]; i < starts[batch+1]; i++ {
			faults[i] = Missing
			if files.Lstat(claims[i].file.Path, &stat) == nil {
				faults[i] = claims[i].file.fault(prefix, &stat, needsHash(claims[i].pkg, &stat))
			}
		}
	})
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

func (f *File) fault(prefix string, stat *unix.Stat_t, deep bool) string {
	path := prefix + "/" + f.Path
	if f.Link != "" {
		if target, _ := os.Readlink(path); target != f.Link && !leadsTo(path, f.Link) {
			return Altered
		}
		return ""
	}
	if f.Size == UnknownSize && f.SHA256 == "" {
		return ""
	}
	isLink := stat.Mode&unix.S_IFMT == unix.S_IFLNK // installers may link to their cache
	if isLink && unix.Stat(path, stat) != nil {
		return Missing
	}
	switch {
	case stat.Mode&unix.S_IFMT != unix.S_IFREG, f.Exec && stat.Mode&0o100 == 0:
		return Altered
	case f.Size != UnknownSize && f.Size != stat.Size:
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
