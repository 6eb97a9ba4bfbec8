//go:build long

package reconcile

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

func TestRealWheelsShareALibraryThatHasAllTheirSymbols(t *testing.T) {
	m := newMac(t)
	m.install = func(file lockfile.File, into string) error {
		if file.Manager() == pyenv.Conda {
			return installMadeUp(file, into)
		}
		pip := exec.CommandContext(t.Context(), sharedtest.Root()+"/.tools/python/bin/python", "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile",
			"--only-binary=:all:", "--python-version=3.12", "--platform=macosx_15_0_arm64", "--target", t.TempDir(), file.SHA256)
		if output, err := pip.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		unpacked := pip.Args[len(pip.Args)-2]
		return errors.Join(os.RemoveAll(unpacked+"/bin"), os.RemoveAll(unpacked+"/share"), os.CopyFS(filepath.Join(into, site), os.DirFS(unpacked)))
	}
	m.become("torch==2.6.0 scikit-learn==1.6.1")
	m.expect(sharedTorch)
	m.become("torch==2.6.0 scikit-learn==1.6.1 faiss-cpu==1.16.1")
	m.expect(sharedFaiss)
	m.become("torch==2.6.0")
	m.expect(ownTorch)
}
