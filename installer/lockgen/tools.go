package lockgen

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"metalready/installer/sources"
	"metalready/installer/store"
)

// FindTools takes the programs from PATH, where the Makefile puts them. Downloads are kept
// in the user's cache folder.
func FindTools(ctx context.Context) (Tools, error) {
	micromamba, micromambaErr := exec.LookPath("micromamba")
	uv, uvErr := exec.LookPath("uv")
	python, pythonErr := exec.LookPath("python3")
	cache, cacheErr := os.UserCacheDir()
	if err := errors.Join(micromambaErr, uvErr, pythonErr, cacheErr); err != nil {
		return Tools{}, fmt.Errorf("run this through make, which installs its tools: %w", err)
	}
	tools := Tools{Micromamba: micromamba, UV: uv, Python: python, Store: store.Store{Dir: filepath.Join(cache, "metalready-dev", "store")}}
	tools.Sources = sources.New(ctx, tools.Run, micromamba, python)
	return tools, nil
}
