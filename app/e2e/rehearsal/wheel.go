package rehearsal

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"metalready/installer/wheels"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
)

const pluginName = "tensorflow-metal"

// pack makes a wheel of the stand-in that is installed in site, under the real plug-in's name.
func (s Stage) pack(site, version string) (lockfile.File, error) {
	info := "tensorflow_metal-" + version + ".dist-info/"
	files := map[string][]byte{
		info + "METADATA": []byte("Metadata-Version: 2.1\nName: " + pluginName + "\nVersion: " + version + "\nSummary: A stand-in, for tests\n"),
		info + "WHEEL":    []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
	}
	for _, pattern := range []string{"tensorflow-plugins/*", "standin*"} {
		names, _ := fs.Glob(os.DirFS(site), pattern)
		for _, name := range names {
			var err error
			if files[name], err = os.ReadFile(filepath.Join(site, name)); err != nil {
				return lockfile.File{}, err
			}
		}
	}
	wheel, err := wheels.Pack(info, files)
	if err != nil {
		return lockfile.File{}, err
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(wheel))
	// The build tag keeps the stand-in's variants apart.
	name := fmt.Sprintf("tensorflow_metal-%s-0%s-py3-none-any.whl", version, sum[:8])
	file := lockfile.File{Name: pluginName, Version: version, File: name, Size: int64(len(wheel)), SHA256: sum}
	return file, stored.WriteBytes(filepath.Join(s.Dir, "wheels", name), wheel)
}
