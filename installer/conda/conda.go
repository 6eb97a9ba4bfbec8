// Package conda has mamba, micromamba or conda link locked packages, offline.
package conda

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
	"metalready/probes/pyenv"
)

// Linker links conda packages.
type Linker struct {
	Run      child.Runner
	Tool     string // mamba 2, micromamba or conda
	Platform string
	Channel  string // conda-forge's public address, for the packages' records
}

// Link installs stored files into prefix. The package cache is made in scratch and thrown
// away with it, so that no two environments share a file through a hard link.
func (l Linker) Link(ctx context.Context, from store.Store, files []lockfile.File, prefix, scratch string) error {
	list := "@EXPLICIT\n"
	for _, file := range files {
		path, err := from.LinkInto(filepath.Join(scratch, "conda-forge", file.Subdir), file.File, file.SHA256)
		if err != nil {
			return err
		}
		list += (&url.URL{Scheme: "file", Path: path, Fragment: file.SHA256}).String() + "\n"
	}
	explicit, home := filepath.Join(scratch, "conda.txt"), filepath.Join(scratch, "home")
	err := errors.Join(
		os.WriteFile(explicit, []byte(list), 0o644),
		os.MkdirAll(home, 0o755),
		os.MkdirAll(filepath.Join(prefix, "conda-meta"), 0o755),
		os.WriteFile(filepath.Join(prefix, "conda-meta", "history"), nil, 0o644),
	)
	if err != nil {
		return err
	}
	args := []string{"install", "--yes", "--offline", "--prefix", prefix, "--file", explicit}
	if filepath.Base(l.Tool) != "conda" {
		args = append(args, "--no-rc", "--no-pyc", "--platform", l.Platform) // its --quiet would hide errors too
	} else {
		args = append(args, "--quiet")
	}
	// An empty home keeps the user's channels and default packages out.
	env := append(network.WithoutCondarc(home), "MAMBA_ROOT_PREFIX="+home,
		"CONDA_PKGS_DIRS="+filepath.Join(scratch, "pkgs"), "CONDA_SUBDIR="+l.Platform,
		"CONDA_ALWAYS_SOFTLINK=false", "CONDA_ALLOW_SOFTLINKS=false", "CONDA_NO_PLUGINS=true", "CONDA_SOLVER=classic",
	)
	if err := l.Run.Run(ctx, child.Command{Path: l.Tool, Args: args, Dir: scratch, Env: env, Timeout: 30 * time.Minute}); err != nil {
		return err
	}
	for _, file := range files {
		if err := l.relabel(prefix, file, files); err != nil {
			return fmt.Errorf("%s was not linked: %w", file.File, err)
		}
	}
	return nil
}

// relabel records the channel in place of the scratch folder, so that `conda list`,
// `conda install` and `conda env export` see an ordinary conda-forge package.
func (l Linker) relabel(prefix string, file lockfile.File, all []lockfile.File) error {
	path := filepath.Join(prefix, "conda-meta", distName(file)+".json")
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var record map[string]json.RawMessage
	if err := json.Unmarshal(data, &record); err != nil {
		return err
	}
	record["channel"], _ = json.Marshal(network.Channel) // by name, which stands for the user's mirror too
	record["url"], _ = json.Marshal(l.Channel + "/" + file.Subdir + "/" + file.File)
	var depends []string
	if json.Unmarshal(record["depends"], &depends) == nil && liftCeilings(depends, all) {
		record["depends"], _ = json.Marshal(depends)
	}
	for _, key := range []string{"link", "extracted_package_dir", "package_tarball_full_path"} {
		delete(record, key)
	}
	if data, err = json.Marshal(record); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// liftCeilings drops the upper limits that a lock exceeds, and reports whether there were any.
// conda-forge lifts such limits in its index, which the solver read, but cannot in the archives.
func liftCeilings(depends []string, all []lockfile.File) (lifted bool) {
	for i, line := range depends {
		name, versions, _ := strings.Cut(line, " ")
		floor, ceiling, _ := strings.Cut(versions, ",<")
		locked := (&lockfile.Lock{Conda: all}).Find(pyenv.Conda, name)
		if locked == nil || name == "python" || ceiling == "" || strings.ContainsAny(versions, " |") {
			continue
		}
		if pkg := (&pyenv.Package{Version: locked.Version}); pyenv.CondaRefuses([]string{versions}, pkg) && !pyenv.CondaRefuses([]string{floor}, pkg) {
			depends[i], lifted = name+" "+floor, true
		}
	}
	return lifted
}

func distName(file lockfile.File) string { return file.Name + "-" + file.Version + "-" + file.Build }
