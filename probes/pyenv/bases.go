package pyenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"metalready/probes/base/plainfile"
)

var homebrewPrefixes = []string{"/opt/homebrew", "/usr/local"}

// CondaBases lists the conda installations that exist in their usual places.
func CondaBases(userHome string) []string {
	var places []string
	for _, name := range []string{"miniforge3", "mambaforge", "miniforge", "miniconda3", "miniconda", "anaconda3", "anaconda"} {
		places = append(places, filepath.Join(userHome, name), filepath.Join(userHome, "opt", name), filepath.Join("/opt", name))
		for _, brew := range homebrewPrefixes {
			places = append(places, filepath.Join(brew, name), filepath.Join(brew, "Caskroom", name, "base"))
		}
	}
	places = append(places, children(filepath.Join(pyenvRoot(userHome), "versions"))...)
	var bases []string
	for _, place := range places {
		if exists(filepath.Join(place, "conda-meta")) {
			bases = append(bases, place)
		}
	}
	return bases
}

// ReadCondaPackage reads one conda record without the rest of the environment, or gives nil.
func ReadCondaPackage(prefix, name string) *Package {
	for _, path := range namesIn(prefix, "conda-meta", ".json") {
		// The rest of the file's name is version-build.json.
		if rest, ok := strings.CutPrefix(path, "conda-meta/"+name+"-"); ok && strings.Count(rest, "-") == 1 {
			if pkg, err := readCondaRecord(prefix, path); err == nil {
				return &pkg
			}
		}
	}
	return nil
}

func children(dir string) []string {
	return plainfile.List(dir, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") })
}

// Fingerprint changes when a package is added, removed or replaced. It reads only names,
// so it is quick enough for a screen of environments.
func Fingerprint(prefix string) string {
	names := namesIn(prefix, "conda-meta", ".json")
	for _, folder := range sitePackagesFolders(prefix) {
		names = append(names, namesIn(prefix, folder, "-info", ".egg", EggLink)...)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "\n"))))
}
