package home

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// Examined is one of the app's environments, compared with its manifest.
type Examined struct {
	Record *state.Record
	Sealed *manifest.Manifest
	Env    *pyenv.Env
	Drift  *drift.Drift
	// Fingerprint is that of the packages that were there.
	Fingerprint string
}

// Examine compares files by size, and with deep by hash. It is refused while another instance
// is changing them, since half a change looks like damage.
func (h *Home) Examine(ctx context.Context, record *state.Record, deep bool) (seen *Examined, err error) {
	err = h.Look(ctx, record, func(record *state.Record) error {
		seen, err = h.Compare(ctx, record, deep)
		return err
	})
	return seen, err
}

// Compare is Examine for a folder that no change can reach, such as a kept state.
func (h *Home) Compare(ctx context.Context, record *state.Record, deep bool) (*Examined, error) {
	defer CheckingFiles(ctx, record.Name)()
	seen := &Examined{Record: record, Fingerprint: pyenv.Fingerprint(record.Path)}
	var reading sync.WaitGroup
	reading.Go(func() { seen.Env = pyenv.Read(record.Path) })
	sealed, err := h.State.Manifest(record)
	if reading.Wait(); err != nil {
		return nil, err
	}
	seen.Sealed = sealed
	if seen.Drift, err = drift.Of(ctx, seen.Env, sealed, deep); err != nil {
		return nil, err
	}
	return seen, nil
}

func CheckingFiles(ctx context.Context, name string) (done func()) {
	return job.Busy(ctx, "checking the files of "+name)
}

// Read reads what is installed in any environment.
func Read(ctx context.Context, path string) (*pyenv.Env, error) {
	return job.Await(ctx, "listing the packages of "+filepath.Base(path), func() *pyenv.Env { return pyenv.Read(path) })
}

// Futile reports whether a repair of exactly these files has been tried in vain.
func (s *Examined) Futile() bool {
	return s.Record.Futile != "" && s.Record.Futile == drift.Inventory(s.Record.Path)
}

// Additions words the packages and files that the user put into the examined folder.
func (s *Examined) Additions() string { return s.AdditionsBeyond(&Examined{Env: &pyenv.Env{}}) }

// AdditionsBeyond leaves out those that another state has too.
func (s *Examined) AdditionsBeyond(other *Examined) string {
	var packages, parts []string
	for _, pkg := range slices.Concat(s.Drift.Added, s.Drift.StandIns()) {
		if twin := other.Env.Find(pkg.Manager, pkg.Name); twin == nil || twin.Version != pkg.Version {
			packages = append(packages, pkg.String())
		}
	}
	files := slices.DeleteFunc(s.Drift.Strays(s.Env.Prefix), func(name string) bool {
		return other.Env.Prefix != "" && sameContent(filepath.Join(s.Env.Prefix, name), filepath.Join(other.Env.Prefix, name))
	})
	for _, list := range [][]string{packages, files} {
		if len(list) > 0 {
			parts = append(parts, report.Few(list))
		}
	}
	return strings.Join(parts, "; ")
}

// sameContent goes by size and time, which a copy keeps.
func sameContent(a, b string) bool {
	first, firstErr := os.Lstat(a)
	second, secondErr := os.Lstat(b)
	return firstErr == nil && secondErr == nil && first.Size() == second.Size() &&
		(first.ModTime().Equal(second.ModTime()) || !first.Mode().IsRegular())
}
