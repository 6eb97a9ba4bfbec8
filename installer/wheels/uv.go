// Package wheels has uv resolve and install wheels.
package wheels

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
)

// UV is a uv program with a scratch folder for its cache.
type UV struct {
	Run     child.Runner
	Path    string
	Scratch string

	pythons  string    // a lasting folder for what uv has learnt of each Python, or ""
	measured *sync.Map // the wheels whose source publishes no size or hash, by their address
}

// Unpack takes uv out of its stored wheel, so that it depends on nothing in an environment.
// The program stays in the store, and is used again while it matches the wheel's checksum.
func Unpack(run child.Runner, from store.Store, wheel lockfile.File, scratch string) (UV, error) {
	uv := UV{Run: run, Path: from.Path(wheel.SHA256) + ".uv", Scratch: scratch, pythons: from.UVPythons(), measured: &sync.Map{}}
	archive, err := zip.OpenReader(from.Path(wheel.SHA256))
	if err != nil {
		return uv, err
	}
	defer archive.Close()
	at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == "uv-"+wheel.Version+".data/scripts/uv" })
	if at < 0 {
		return uv, fmt.Errorf("%s holds no uv", wheel.File)
	}
	isIntact := func() bool {
		return unix.Access(uv.Path, unix.X_OK) == nil && checksumOf(uv.Path) == archive.File[at].CRC32
	}
	if store.IsSound(uv.Path, isIntact) {
		return uv, nil
	}
	program, err := archive.File[at].Open()
	if err != nil {
		return uv, err
	}
	defer program.Close()
	// By renaming: another instance may be running it, and macOS kills a signed program that is rewritten in place.
	file, err := renameio.NewPendingFile(uv.Path, renameio.WithPermissions(0o755), renameio.WithTempDir(filepath.Dir(uv.Path)))
	if err != nil {
		return uv, err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, program); err != nil {
		return uv, err
	}
	return uv, file.CloseAtomicallyReplace()
}

func checksumOf(path string) uint32 {
	hash := crc32.NewIEEE()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(hash, file)
	}
	return hash.Sum32()
}

func (u UV) command(env []string, args ...string) child.Command {
	// The cache goes with the scratch folder, so nothing shares the files linked from it.
	cache := filepath.Join(u.Scratch, "uv-cache")
	u.rememberPythons(cache)
	args = append(args, "--no-config", "--no-progress", "--no-python-downloads", "--cache-dir", cache)
	return child.Command{Path: u.Path, Args: args, Dir: u.Scratch, Env: env, Timeout: 30 * time.Minute}
}

// rememberPythons has one part of uv's cache outlast the rest, since starting a Python to ask about it
// takes most of a small install. uv asks again when the program has changed. If this fails it is only slower.
func (u UV) rememberPythons(cache string) {
	const part = "interpreter-v6"
	if u.pythons != "" && os.MkdirAll(u.pythons, 0o700) == nil && os.MkdirAll(cache, 0o755) == nil {
		_ = os.Symlink(u.pythons, filepath.Join(cache, part))
	}
}

// Install puts stored wheels, already checked by hash, into a folder: the environment at
// prefix itself, or one from which they will be moved there.
func (u UV) Install(ctx context.Context, from store.Store, files []lockfile.File, prefix, into string) error {
	defer os.Remove(filepath.Join(into, ".lock")) // uv's, which would pass for a file of the user's
	where := []string{"--python", pyenv.Interpreter(prefix)}
	if into != prefix {
		where = append(where, "--prefix", into)
	}
	return u.install(ctx, from, files, nil, where...)
}

// LayOut unpacks another platform's wheels into its site-packages, with this machine's python.
func (u UV) LayOut(ctx context.Context, from store.Store, lock *lockfile.Lock, prefix, python string) error {
	args, env := targetOf(lock)
	args = append(args, "--python", python, "--target", filepath.Join(prefix, pyenv.SitePackagesOf(lock.Version("python"))))
	return u.install(ctx, from, lock.Wheels, env, args...)
}

func (u UV) install(ctx context.Context, from store.Store, files []lockfile.File, env []string, where ...string) error {
	if len(files) == 0 {
		return nil
	}
	wheelhouse, err := os.MkdirTemp(u.Scratch, "wheels")
	if err != nil {
		return err
	}
	args := append([]string{"pip", "install", "--offline", "--no-index", "--no-deps", "--no-build", "--find-links", filepath.Base(wheelhouse)}, where...)
	for _, file := range files {
		if _, err := from.LinkInto(wheelhouse, file.File, file.SHA256); err != nil {
			return err
		}
		args = append(args, file.Name+"=="+file.Version)
	}
	return u.Run.Run(ctx, u.command(env, args...))
}

// targetOf tells uv the tags and markers of a lock's machine and oldest system.
func targetOf(lock *lockfile.Lock) (args, env []string) {
	platform := map[string]string{
		machine.AppleSiliconMac: "aarch64-apple-darwin", machine.IntelMac: "x86_64-apple-darwin", machine.IntelLinux: "x86_64-manylinux_" + strings.ReplaceAll(cmp.Or(lock.MinGlibc, "2.28"), ".", "_"),
	}[lock.Platform]
	if strings.HasPrefix(lock.Platform, "osx") {
		env = []string{"MACOSX_DEPLOYMENT_TARGET=" + lock.MinOS}
	}
	return []string{"--python-platform", platform, "--python-version", lock.Version("python")}, env
}
