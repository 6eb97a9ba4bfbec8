package miniforge

import (
	"cmp"
	"os"
	"strings"

	"metalready/assets"
	"metalready/probes/model/lockfile"
)

// Release is the official installer, and the pins of the equivalent base.
type Release struct {
	Release    string
	URL        string
	AboutBytes int64 `toml:"about_bytes"`
	DiskBytes  int64 `toml:"disk_bytes"`
	Conda      []string
	SHA256     map[string]string // by platform
	Installer  map[string]string
	Micromamba map[string]lockfile.File // its conda package
}

// LoadRelease reads the built-in release. METALREADY_MINIFORGE_MIRROR names another place
// for its files; their hashes stay the same.
func LoadRelease() (Release, error) {
	var release Release
	err := assets.DecodeTOML("miniforge.toml", &release)
	release.URL = strings.TrimRight(cmp.Or(os.Getenv("METALREADY_MINIFORGE_MIRROR"), release.URL), "/")
	return release, err
}

// LockName is the name of the base's lock in assets/locks.
func LockName(platform string) string { return "miniforge." + platform + ".json" }
