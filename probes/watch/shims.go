package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"metalready/probes/base/plainfile"
)

var pythonName = regexp.MustCompile(`^python[\d.]*$`)

// shim is put on the PATH in place of each of the environment's Pythons and Python programs.
// Shell scripts often set PYTHONPATH anew, which would leave the watch out.
const shim = `#!/bin/sh
watch=%s
case ":$PYTHONPATH:" in
*":$watch:"*) ;;
*) export PYTHONPATH="$watch${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
exec %s/"${0##*/}" "$@"
`

// writeShims makes their folder inside the watch's, and gives its path.
func writeShims(folder, prefix string) (string, error) {
	shims, bin := filepath.Join(folder, "bin"), filepath.Join(prefix, "bin")
	script := fmt.Sprintf(shim, shellescape.Quote(folder), shellescape.Quote(bin))
	errs := []error{os.Mkdir(shims, 0o700), os.WriteFile(filepath.Join(folder, "shim"), []byte(script), 0o700)}
	for _, path := range plainfile.List(bin, func(fs.DirEntry) bool { return true }) {
		if startsPython(path) {
			errs = append(errs, os.Symlink("../shim", filepath.Join(shims, filepath.Base(path))))
		}
	}
	return shims, errors.Join(errs...)
}

// startsPython is true of an interpreter, and of a script for one. A long path's is named on the second line.
func startsPython(path string) bool {
	if pythonName.MatchString(filepath.Base(path)) {
		return true
	}
	start, _ := plainfile.Start(path, 1024)
	first, rest, _ := strings.Cut(string(start), "\n")
	return strings.HasPrefix(first, "#!") && (strings.Contains(first, "python") || strings.HasPrefix(rest, "'''exec'"))
}
