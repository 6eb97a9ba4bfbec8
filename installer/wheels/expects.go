package wheels

import (
	"archive/zip"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/dyld"
)

// Expects reports whether a Mac wheel loads a library through @rpath that it does not bring.
// conda's Python has its own lib folder on that path, so a conda package can supply it.
func Expects(wheel, library, scratch string) (bool, error) {
	archive, err := zip.OpenReader(wheel)
	if err != nil {
		return false, err
	}
	defer archive.Close()
	expects := false
	for _, file := range archive.File {
		if path.Base(file.Name) == library {
			return false, nil
		}
		if !strings.HasSuffix(file.Name, ".dylib") && !strings.HasSuffix(file.Name, ".so") {
			continue
		}
		data, err := fs.ReadFile(archive, file.Name)
		unpacked := filepath.Join(scratch, "library")
		if err == nil {
			err = os.WriteFile(unpacked, data, 0o644)
		}
		if err != nil {
			return false, err
		}
		images, _ := dyld.Read(unpacked)
		for _, image := range images {
			expects = expects || slices.ContainsFunc(image.Libraries, func(l dyld.Library) bool { return l.Name == "@rpath/"+library && !l.Weak })
		}
	}
	return expects, nil
}
