package wheels

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
)

// Request is what to resolve, and for which machine.
type Request struct {
	Target       *lockfile.Lock // gives the platform, the oldest system and Python
	Requirements []string       // earlier ones get their way first
	Constraints  []string
	Prefer       map[string]string // versions to keep where they fit
	Stubs        string            // a folder of wheels to choose from besides the indexes'
	// Known reports whether the caller needs no file for that version.
	Known    func(name, version string) bool
	Settings network.PipSettings
	Python   string // any Python that runs here
}

// NoSolution is uv's account of why a request cannot be met.
type NoSolution string

func (n NoSolution) Error() string { return string(n) }

type pylockWheel struct {
	URL, Path string
	Size      int64
	Hashes    struct{ SHA256 string }
}

// Resolve gives one wheel for every package that the request needs. It builds nothing, and
// runs no package's code. A package that is known has only its name and version.
func (u UV) Resolve(ctx context.Context, request Request) ([]lockfile.File, error) {
	// uv takes its preferences from the file that it is about to write.
	preferred := []string{`lock-version = "1.0"`, `created-by = "metalready"`}
	for name, version := range request.Prefer {
		preferred = append(preferred, fmt.Sprintf("[[packages]]\nname = %q\nversion = %q", name, version))
	}
	if len(request.Prefer) == 0 {
		preferred = append(preferred, "packages = []")
	}
	for name, lines := range map[string][]string{"wanted.in": request.Requirements, "held.txt": request.Constraints, "pylock.toml": preferred} {
		if err := os.WriteFile(filepath.Join(u.Scratch, name), []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			return nil, err
		}
	}
	args, env := targetOf(request.Target)
	args = append([]string{
		"pip", "compile", "wanted.in", "--quiet", "--constraint", "held.txt", "--only-binary", ":all:",
		"--output-file", "pylock.toml", "--python", request.Python,
	}, args...)
	if _, err := os.Stat(request.Stubs); err == nil {
		args = append(args, "--find-links", request.Stubs)
	}
	args, env = withSources(request.Settings, args, env)
	err := u.Run.Run(ctx, u.command(append(env, "UV_NO_WRAP=1"), args...))
	if failure, ok := errors.AsType[*child.Error](err); ok && strings.Contains(failure.Tail, "No solution found") {
		return nil, NoSolution(failure.Tail)
	}
	if err != nil {
		return nil, err
	}
	return u.readAnswer(ctx, request)
}

func (u UV) readAnswer(ctx context.Context, request Request) ([]lockfile.File, error) {
	var resolved struct {
		Packages []struct {
			Name, Version string
			Wheels        []pylockWheel
		}
	}
	answer, err := os.ReadFile(filepath.Join(u.Scratch, "pylock.toml"))
	if err == nil {
		err = toml.Unmarshal(answer, &resolved)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read uv's answer: %w", err)
	}
	var files []lockfile.File
	for _, pkg := range resolved.Packages {
		file := lockfile.File{Name: pkg.Name, Version: pkg.Version}
		if !request.Known(pkg.Name, pkg.Version) {
			if len(pkg.Wheels) == 0 {
				return nil, fmt.Errorf("%s %s has no wheel for this machine", pkg.Name, pkg.Version)
			}
			wheel := slices.MaxFunc(pkg.Wheels, func(a, b pylockWheel) int { return compareWheels(a.name(), b.name()) })
			if err := wheel.measure(ctx, u.Scratch, request.Settings); err != nil {
				return nil, fmt.Errorf("cannot learn the size and hash of %s: %w", wheel.name(), err)
			}
			file.File, file.Size, file.SHA256 = wheel.name(), wheel.Size, wheel.Hashes.SHA256
		}
		files = append(files, file)
	}
	return files, nil
}

// withSources passes indexes by variable, where other users cannot read their passwords.
func withSources(settings network.PipSettings, args, env []string) ([]string, []string) {
	env = append(env, settings.Environ()...)
	if len(settings.Indexes) == 0 {
		args = append(args, "--no-index")
	} else {
		env = append(env, "UV_INDEX_URL="+settings.Indexes[0], "UV_NATIVE_TLS=true")
	}
	if len(settings.Indexes) > 1 {
		env = append(env, "UV_EXTRA_INDEX_URL="+strings.Join(settings.Indexes[1:], " "))
	}
	for _, link := range settings.FindLinks {
		if _, err := os.Stat(link); err == nil || strings.Contains(link, "://") { // pip passes over a missing folder
			args = append(args, "--find-links", link)
		}
	}
	return args, env
}

func (w pylockWheel) name() string {
	if address, err := url.Parse(w.URL); err == nil && w.URL != "" {
		return path.Base(address.Path)
	}
	return path.Base(w.Path)
}

// compareWheels prefers, among wheels that all fit, the one most specific to the machine.
func compareWheels(a, b string) int {
	specificity := func(name string) int {
		score := 0
		for clue, cost := range map[string]int{"-any.whl": 4, "universal2": 2, "-abi3-": 1, "-none-": 1} {
			if strings.Contains(name, clue) {
				score -= cost
			}
		}
		return score
	}
	return cmp.Or(specificity(a)-specificity(b), strings.Compare(a, b))
}

// measure reads the wheel itself where its source publishes no size or hash.
func (w *pylockWheel) measure(ctx context.Context, dir string, settings network.PipSettings) error {
	if w.Size > 0 && w.Hashes.SHA256 != "" {
		return nil
	}
	body, err := w.open(ctx, dir, settings)
	if err != nil {
		return err
	}
	defer body.Close()
	hash := sha256.New()
	w.Size, err = io.Copy(hash, body)
	w.Hashes.SHA256 = cmp.Or(w.Hashes.SHA256, hex.EncodeToString(hash.Sum(nil)))
	return err
}

func (w *pylockWheel) open(ctx context.Context, dir string, settings network.PipSettings) (io.ReadCloser, error) {
	address, err := url.Parse(w.URL)
	switch {
	case err != nil:
		return nil, err
	case address.Scheme == "file":
		return os.Open(address.Path)
	case w.URL == "" && filepath.IsAbs(w.Path):
		return os.Open(w.Path)
	case w.URL == "":
		return os.Open(filepath.Join(dir, w.Path))
	}
	client, err := settings.Client()
	if err != nil {
		return nil, err
	}
	for _, index := range settings.Indexes { // uv leaves passwords out of its answer
		if known, err := url.Parse(index); err == nil && known.Host == address.Host {
			address.User = known.User
		}
	}
	response, err := store.Get(ctx, client, address.String(), http.Header{})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
