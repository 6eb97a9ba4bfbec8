// Package conda has mamba, micromamba or conda link locked packages, offline.
package conda

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/base/plainfile"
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
	// Unpacked is "" where the packages are to be unpacked anew, in the scratch folder.
	Unpacked Unpacked
}

// Link installs stored files into prefix. No two environments come to share a file: the
// client copies from Unpacked, and makes hard links only to what goes with the scratch folder.
func (l Linker) Link(ctx context.Context, from store.Store, files []lockfile.File, prefix, scratch string) error {
	if err := l.install(ctx, from, files, prefix, scratch); err != nil {
		return err
	}
	for _, file := range files {
		if err := l.relabel(prefix, file, files); err != nil {
			return fmt.Errorf("%s was not linked: %w", file.File, err)
		}
	}
	return nil
}

// StandAlone reports whether packages can be linked without the rest of an environment. One that has
// scripts to run cannot, nor one that is laid out for the environment's Python.
func (l Linker) StandAlone(ctx context.Context, from store.Store, files []lockfile.File, scratch string) (bool, error) {
	if l.Unpacked == "" {
		return false, nil
	}
	if err := l.install(ctx, from, files, filepath.Join(scratch, "unpacking"), scratch, "--download-only"); err != nil {
		return false, err
	}
	found := l.Unpacked.foldersOf(files)
	return len(found) == len(files) && !slices.ContainsFunc(files, func(file lockfile.File) bool {
		folder := found[file][0]
		scripts := plainfile.List(filepath.Join(folder, "bin"), func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), "-link.sh") })
		return len(scripts) > 0 || plainfile.Present(folder+"/site-packages") || plainfile.Present(folder+"/info/link.json")
	}), nil
}

func (l Linker) install(ctx context.Context, from store.Store, files []lockfile.File, prefix, scratch string, options ...string) (err error) {
	cache := filepath.Join(scratch, "pkgs")
	if l.Unpacked == "" {
		return l.runClient(ctx, from, files, prefix, scratch, cache, options)
	}
	// After a kill, that is where the client's files are told from the user's.
	if err := os.Symlink(string(l.Unpacked), cache); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	missing, err := l.Unpacked.dropTouched(files)
	if err != nil || missing == nil && slices.Contains(options, "--download-only") {
		return err
	}
	if err := l.runClient(ctx, from, files, prefix, scratch, string(l.Unpacked), append(options, "--copy")); err != nil {
		return err
	}
	if missing == nil {
		return nil
	}
	return l.Unpacked.sealNew(missing)
}

func (l Linker) runClient(ctx context.Context, from store.Store, files []lockfile.File, prefix, scratch, cache string, options []string) error {
	list := "@EXPLICIT\n"
	channel := filepath.Join(cmp.Or(string(l.Unpacked), scratch), "conda-forge") // the client knows a package by its address
	for _, file := range files {
		path, err := from.LinkInto(filepath.Join(channel, file.Subdir), file.File, file.SHA256)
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
	args := append([]string{"install", "--yes", "--offline", "--prefix", prefix, "--file", explicit}, options...)
	if filepath.Base(l.Tool) != "conda" {
		args = append(args, "--no-rc", "--no-pyc", "--platform", l.Platform) // its --quiet would hide errors too
	} else {
		args = append(args, "--quiet")
	}
	// An empty home keeps the user's channels and default packages out.
	env := append(network.WithoutCondarc(home), "MAMBA_ROOT_PREFIX="+home, "CONDA_PKGS_DIRS="+cache, "CONDA_SUBDIR="+l.Platform,
		"CONDA_ALWAYS_SOFTLINK=false", "CONDA_ALLOW_SOFTLINKS=false", "CONDA_NO_PLUGINS=true", "CONDA_SOLVER=classic",
	)
	return l.Run.Run(ctx, child.Command{Path: l.Tool, Args: args, Dir: scratch, Env: env, Timeout: 30 * time.Minute})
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
