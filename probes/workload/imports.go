package workload

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/base/transient"
	"metalready/probes/pyenv"
)

// Imported is how importing one module went.
type Imported struct {
	Module  string
	Error   string // "" if it worked
	Missing string // the module that was not found, which may be one that it needs
}

// TryImports imports modules in one Python, and goes on in another after a crash.
func TryImports(ctx context.Context, run child.Runner, prefix string, modules []string) (results []Imported, err error) {
	script, err := assets.Files.ReadFile("python/try_imports.py")
	if err != nil {
		return nil, err
	}
	dir, err := transient.Folder("", "imports")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for len(results) < len(modules) {
		path := filepath.Join(dir, "results-"+strconv.Itoa(len(results)))
		err := run.Run(ctx, child.Command{
			Path: pyenv.Interpreter(prefix), Args: append([]string{"-I", "-X", "faulthandler", "-c", string(script), path}, modules[len(results):]...),
			Dir: dir, Timeout: 15 * time.Minute, Env: []string{"PATH=" + prefix + "/bin:" + child.SystemPath, "MPLBACKEND=Agg"},
		})
		failure, crashed := errors.AsType[*child.Error](err)
		if err != nil && !crashed {
			return nil, err
		}
		lines, _ := os.ReadFile(path)
		for line := range strings.Lines(string(lines)) {
			var result Imported
			if json.Unmarshal([]byte(line), &result) == nil {
				results = append(results, result)
			}
		}
		if len(results) < len(modules) {
			ending := "Python stopped"
			if crashed {
				ending = "Python " + failure.Ending()
			}
			results = append(results, Imported{Module: modules[len(results)], Error: ending})
		}
	}
	return results, context.Cause(ctx)
}
