package engine

import (
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/build"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/lockfile"
	"metalready/probes/pep508"
)

// mostDonors bounds the manifests that are read, each of which takes as long as unpacking a small wheel.
const mostDonors = 4

// donors gives the environments and kept states that seem to hold the most of some wheels.
func (e *Engine) donors(wanted []lockfile.File) iter.Seq[build.Donor] {
	type candidate struct {
		state  *state.Record
		folder string
		prefix string
		holds  []lockfile.File
	}
	records, _ := e.State.Records() // without a donor, it is only slower
	var candidates []candidate
	for _, record := range records {
		candidates = append(candidates, candidate{record, record.Path, record.Path, wheelsIn(record.Path, wanted)})
		for _, kept := range slices.Backward(record.Kept) {
			if kept.Path != "" {
				candidates = append(candidates, candidate{record.As(kept), kept.Path, record.Path, wheelsIn(kept.Path, wanted)})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(lockfile.Size(b.holds), lockfile.Size(a.holds)) })
	return func(yield func(build.Donor) bool) {
		var offered []lockfile.File
		isNew := func(wheel lockfile.File) bool { return !slices.Contains(offered, wheel) }
		read := 0
		for _, c := range candidates {
			if read == mostDonors || !slices.ContainsFunc(c.holds, isNew) {
				continue
			}
			read++
			if sealed, err := e.State.Manifest(c.state); err == nil {
				offered = append(offered, c.holds...)
				if !yield(build.Donor{Folder: c.folder, Prefix: c.prefix, Manifest: sealed}) {
					return
				}
			}
		}
	}
}

// wheelsIn goes by the names of the folders in site-packages alone.
func wheelsIn(folder string, wanted []lockfile.File) []lockfile.File {
	present := map[string]bool{}
	for _, python := range plainfile.List(filepath.Join(folder, "lib"), os.DirEntry.IsDir) {
		if !strings.HasPrefix(filepath.Base(python), "python") {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(python, "site-packages"))
		for _, entry := range entries {
			if release, isOne := strings.CutSuffix(entry.Name(), ".dist-info"); isOne {
				name, version, _ := strings.Cut(release, "-")
				present[pep508.Normalize(name)+" "+version] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(wheel lockfile.File) bool { return !present[wheel.Name+" "+wheel.Version] })
}
