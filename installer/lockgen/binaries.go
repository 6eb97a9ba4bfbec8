package lockgen

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"metalready/probes/diagnose"
	"metalready/probes/dyld"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// verifyBinaries proves a laid-out Mac environment from its Mach-O files.
func verifyBinaries(env *pyenv.Env, lock *lockfile.Lock) (string, error) {
	oldest := machine.OfPlatform(lock.Platform)
	if oldest.OSVersion = lock.MinOS; oldest.OS != machine.MacOS {
		return "", nil
	}
	count, faults := conformance(env.Prefix, oldest)
	proved := fmt.Sprintf(", %d Mach-O files fit %s and macOS %s", count, oldest.Arch, lock.MinOS)
	frameworks, err := workload.Frameworks()
	for _, framework := range frameworks {
		plugins := diagnose.Plugins(env, framework)
		if framework.Plugin != nil && lock.Version(framework.GPUPackage) != "" && len(plugins) == 0 {
			faults = errors.Join(faults, errors.New("the plug-in's library is missing"))
		}
		for _, plugin := range plugins {
			if prediction, err := diagnose.Predict(env, framework, plugin, oldest.Arch); err != nil || prediction == nil || !prediction.Loads() {
				faults = errors.Join(faults, err, fmt.Errorf("the plug-in does not resolve: %+v", prediction))
			}
			proved += ", the plug-in resolves"
		}
	}
	return proved, errors.Join(faults, err)
}

// conformance is stricter than `doctor`: every Mach-O file under the prefix, listed or not,
// must have the architecture and run on the system. It gives their number.
func conformance(prefix string, on machine.Machine) (count int, faults error) {
	err := filepath.WalkDir(prefix, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(path, ".a") || diagnose.NeverImported(path) {
			return err
		}
		images, err := dyld.Read(path)
		name := strings.TrimPrefix(path, prefix+"/")
		switch image := dyld.For(images, on.Arch); {
		case errors.Is(err, dyld.ErrNotMachO):
			return nil
		case err != nil:
			faults = errors.Join(faults, err)
		case image == nil:
			faults = errors.Join(faults, fmt.Errorf("%s is %s", name, images[0].Arch))
		case on.OlderThan(image.MinOS):
			faults = errors.Join(faults, fmt.Errorf("%s needs macOS %s", name, image.MinOS))
		}
		count++
		return nil
	})
	return count, errors.Join(faults, err)
}
