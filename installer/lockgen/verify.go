package lockgen

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"metalready/installer/tree"
	"metalready/installer/wheels"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
)

// LayOut downloads a lock's files, checks their hashes and unpacks them under prefix as
// they would stand on the lock's platform. Nothing in them is run.
func (t Tools) LayOut(ctx context.Context, lock *lockfile.Lock, prefix, scratch string) error {
	if err := t.fetch(ctx, lock.Files()); err != nil {
		return err
	}
	if err := t.linkConda(ctx, lock, prefix, scratch); err != nil {
		return err
	}
	return wheels.UV{Run: t.Run, Path: t.UV, Scratch: scratch}.LayOut(ctx, t.Store, lock, prefix, t.Python)
}

// Verify lays a lock out and proves it complete for its platform. It says what it proved.
func (t Tools) Verify(ctx context.Context, spec Spec, lock *lockfile.Lock) (string, error) {
	scratch, err := os.MkdirTemp("", "lockgen")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	prefix := filepath.Join(scratch, "env")
	if err := t.LayOut(ctx, lock, prefix, scratch); err != nil {
		return "", err
	}
	env := pyenv.Read(prefix)
	var faults []error
	for _, unreadable := range env.Unreadable {
		faults = append(faults, fmt.Errorf("%s: %s", unreadable.Path, unreadable.Reason))
	}
	for _, unmet := range env.UnmetRequirements(lock.Platform) {
		faults = append(faults, errors.New(unmet.String()))
	}
	if installed, locked := len(env.Owners()), len(lock.Packages()); installed != locked {
		faults = append(faults, fmt.Errorf("%d packages are locked, but %d were installed", locked, installed))
	}
	size := tree.Size(prefix)
	if size > spec.DiskBytes {
		faults = append(faults, fmt.Errorf("it takes %d MB, more than its recipe says", size/1e6))
	}
	binaries, err := verifyBinaries(env, lock)
	return fmt.Sprintf("%d files hashed, requirements complete, %d MB%s", len(lock.Files()), size/1e6, binaries), errors.Join(append(faults, err)...)
}
