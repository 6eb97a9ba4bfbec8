package miniforge

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"metalready/installer/memo"
	"metalready/probes/base/child"
	"metalready/probes/base/listing"
	"metalready/probes/base/plainfile"
	"metalready/probes/network"
)

type passed struct {
	Base  Base
	Stamp string
}

// InspectIfChanged is Inspect, but starts nothing in a base that has passed and is still the same.
// conda alone takes as long to start as a small plan does.
func InspectIfChanged(ctx context.Context, run child.Runner, kept memo.Folder, prefix, platform string) (Base, error) {
	question, stamp := []string{"miniforge", prefix, platform}, stampOf(prefix)
	var last passed
	if kept.Load(question, &last) && last.Stamp == stamp {
		return last.Base, nil
	}
	base, err := Inspect(ctx, run, prefix, platform)
	// A first plan, which the user may refuse, leaves no folder behind.
	if err == nil && plainfile.Present(filepath.Dir(string(kept))) {
		kept.Save(question, passed{base, stamp})
	}
	return base, err
}

// stampOf changes with any file that the base's programs load.
func stampOf(prefix string) string {
	hash := sha256.New()
	for _, folder := range []string{"bin", "conda-meta", "lib"} {
		for _, entry := range listing.Of(filepath.Join(prefix, folder)) {
			fmt.Fprintln(hash, folder, entry.Path, entry.Size(), entry.Changed())
		}
	}
	for _, path := range network.SharedCondarcs(prefix) {
		settings, _ := os.ReadFile(path)
		fmt.Fprintf(hash, "%s %q\n", path, settings)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
