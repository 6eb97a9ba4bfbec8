package runs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// claimCopy makes the empty, private file that a notebook is run into. It never takes an earlier
// run's copy, which the user may have worked on, nor that of a run that starts at the same moment.
func claimCopy(notebook string) (string, error) {
	stem := strings.TrimSuffix(notebook, filepath.Ext(notebook))
	name := stem + "-run.ipynb"
	for n := 2; ; n++ {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return name, file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		name = fmt.Sprintf("%s-run-%d.ipynb", stem, n)
	}
}

// dropIfEmpty removes a claimed copy that the run never came to fill.
func dropIfEmpty(path string) {
	info, err := os.Lstat(path)
	if err == nil && info.Size() == 0 {
		_ = os.Remove(path) // an empty file does no harm
	}
}
