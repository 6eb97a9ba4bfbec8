package wheels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
)

// Workshop builds wheels from source, which runs the packages' own code.
type Workshop struct {
	UV
	Python   string // of the version that the wheels are for, with pip
	Settings network.PipSettings
	Store    store.Store
	// NoDeveloperTools says that git and the compilers are Apple's stubs, which open a dialog.
	NoDeveloperTools bool
}

// Build makes the wheel of a request and puts it into the store.
func (w Workshop) Build(ctx context.Context, request spec.Request) (lockfile.File, error) {
	out, err := os.MkdirTemp(w.Scratch, "built")
	if err != nil {
		return lockfile.File{}, err
	}
	env, err := w.environ()
	if err != nil {
		return lockfile.File{}, err
	}
	if request.Editable {
		err = w.buildEditable(ctx, request.Line, out, env)
	} else {
		err = w.buildWheel(ctx, request, out, env)
	}
	if failure, ok := errors.AsType[*child.Error](err); ok {
		return lockfile.File{}, cmp.Or(refusalIn(ctx, request, failure.Tail), buildProblem(request, failure))
	} else if err != nil {
		return lockfile.File{}, err
	}
	built, _ := fs.Glob(os.DirFS(out), "*.whl")
	if len(built) != 1 {
		return lockfile.File{}, fmt.Errorf("building %s gave %d wheels", request, len(built))
	}
	pkg, err := Metadata(filepath.Join(out, built[0]))
	if err != nil {
		return lockfile.File{}, err
	}
	file := lockfile.File{Name: pkg.Name, Version: pkg.Version, File: built[0], Built: true}
	file.SHA256, file.Size, err = w.Store.Put(filepath.Join(out, built[0]))
	return file, err
}

func (w Workshop) buildWheel(ctx context.Context, request spec.Request, out string, env []string) error {
	args := []string{"-I", "-B", "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", "--no-input", "--disable-pip-version-check", "--wheel-dir", out}
	if len(request.Hashes) == 0 {
		return w.runPip(ctx, env, append(args, request.Line))
	}
	// pip takes hashes only from a file, and checks them before it runs anything.
	line, list := request.Line, filepath.Join(w.Scratch, "hashed.txt")
	if filepath.IsAbs(line) {
		line = (&url.URL{Scheme: "file", Path: line}).String()
	}
	line = strings.ReplaceAll(line, "$", "%24") // pip would fill in a variable there
	if err := os.WriteFile(list, []byte(line+" --hash="+strings.Join(request.Hashes, " --hash=")+"\n"), 0o600); err != nil {
		return err
	}
	return w.runPip(ctx, env, append(args, "--requirement", list))
}

// developerTools are the stubs that a build might start.
var developerTools = []string{"git", "cc", "c++", "clang", "clang++", "gcc", "g++", "ld", "make", "xcrun", "xcodebuild"}

const toolMissing = "MetalReady: this Mac has no"

// environ finds the environment's own programs first, and keeps Apple's stubs out of reach.
func (w Workshop) environ() ([]string, error) {
	path := []string{filepath.Dir(w.Python), "/opt/homebrew/bin", "/usr/local/bin"}
	env := []string{"GIT_TERMINAL_PROMPT=0", "SSH_AUTH_SOCK=" + os.Getenv("SSH_AUTH_SOCK"), "TMPDIR=" + w.Scratch}
	if w.NoDeveloperTools {
		shims := filepath.Join(w.Scratch, "shims")
		if err := os.MkdirAll(shims, 0o755); err != nil {
			return nil, err
		}
		for _, tool := range developerTools {
			script := fmt.Sprintf("#!/bin/sh\necho '%s %s' >&2\nexit 1\n", toolMissing, tool)
			if err := os.WriteFile(filepath.Join(shims, tool), []byte(script), 0o755); err != nil {
				return nil, err
			}
		}
		// A stub that is started by its full path fails on that folder, and asks nothing.
		path, env = append(path, shims), append(env, "DEVELOPER_DIR="+filepath.Join(shims, "absent"))
	}
	return append(env, "PATH="+strings.Join(append(path, child.SystemPath), ":")), nil
}

// buildEditable packs what an editable install leaves, which only points at the folder.
func (w Workshop) buildEditable(ctx context.Context, folder, out string, env []string) error {
	site := filepath.Join(out, "site")
	if err := w.runOnline(ctx, w.Settings, env, "pip", "install", "--no-deps", "--python", w.Python, "--target", site, "--editable", folder); err != nil {
		return err
	}
	files, info := map[string][]byte{}, ""
	err := fs.WalkDir(os.DirFS(site), ".", func(name string, entry fs.DirEntry, err error) error {
		remade := name == ".lock" || strings.HasPrefix(name, "bin/") || slices.Contains([]string{"INSTALLER", "REQUESTED", "uv_cache.json"}, path.Base(name))
		if err != nil || entry.IsDir() || remade {
			return err
		}
		if strings.HasSuffix(name, ".dist-info/METADATA") {
			info = path.Dir(name) + "/"
		}
		files[name], err = os.ReadFile(filepath.Join(site, name))
		return err
	})
	if err != nil {
		return err
	}
	wheel, err := Pack(info, files)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, strings.TrimSuffix(info, ".dist-info/")+"-py3-none-any.whl"), wheel, 0o644)
}

var (
	noGit      = regexp.MustCompile(toolMissing + ` git|Cannot find command 'git'`)
	noCompiler = regexp.MustCompile(toolMissing + `|command '[^']*(cc|clang|\+\+)' failed: No such file`)
)

func buildProblem(request spec.Request, failure *child.Error) error {
	lines := strings.Split(strings.TrimSpace(failure.Tail), "\n")
	evidence := strings.Join(lines[max(0, len(lines)-12):], "\n")
	switch {
	case strings.Contains(failure.Tail, "DO NOT MATCH THE HASHES"):
		return report.NewProblem(report.HashMismatch, request.String()+" has other bytes than the project lists", evidence,
			"Nothing was changed. It may have been tampered with, or the project's list may be out of date. Ask its authors, or correct that line.")
	case noGit.MatchString(failure.Tail):
		return report.NewProblem(report.ProgramMissing, "Fetching "+request.String()+" needs git, which is not installed", evidence,
			"Run `metalready add --conda git`, then add it again.")
	case noCompiler.MatchString(failure.Tail):
		problem := report.NewProblem(report.NeedsCompiler, request.String()+" needs a compiler, which is not installed", evidence, "")
		problem.Fix, problem.Cures = HowToGetCompiler(strings.Contains(failure.Tail, toolMissing))
		return problem
	case strings.Contains(failure.Tail, "can't find Rust compiler"):
		return report.NewProblem(report.NeedsCompiler, request.String()+" needs Rust's compiler, which is not installed", evidence,
			"Ask for a version that comes ready-built, or run `metalready add --conda rust` and add it again.")
	}
	return report.NewProblem(report.BuildFailed, request.String()+" could not be built from its source", evidence,
		"Nothing was changed. The log has its whole output. Another version of it may build, or come ready-built.")
}
