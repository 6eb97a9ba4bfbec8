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
	"sync"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
	"metalready/probes/pyenv"
)

// Request is what to resolve, and for which machine.
type Request struct {
	Target       *lockfile.Lock // gives the platform, the oldest system and Python
	Requirements []string       // earlier ones get their way first
	Lowest       []string       // more of them, which get the lowest version that fits and not the highest
	Constraints  []string
	Prefer       map[string]string // versions to keep where they fit
	Stubs        string            // a folder of wheels to choose from besides the indexes'
	// Known reports whether the caller needs no file for that version.
	Known    func(name, version string) bool
	Settings network.PipSettings
	// Relayed says that the settings lead to a relay, which may be waiting for a busy server.
	Relayed bool
	Python  string // any Python that runs here
}

// TheRest stands in uv's accounts for the requirements that are not among Lowest.
const TheRest = "metalready-request"

// NoSolution is uv's account of why a request cannot be met.
type NoSolution string

func (n NoSolution) Error() string { return string(n) }

type pylockPackage struct {
	Name, Version string
	Wheels        []pylockWheel
}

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
	args, env := targetOf(request.Target)
	if len(request.Lowest) > 0 { // uv tells only direct requirements from the rest, so the others go into a stub
		folder, err := os.MkdirTemp(u.Scratch, "wanted") // uv remembers a stub by its path
		if err != nil {
			return nil, err
		}
		path, err := Stub(folder, pyenv.Package{Name: TheRest, Version: "1", Requires: request.Requirements})
		if err != nil {
			return nil, err
		}
		args = append(args, "--resolution", "lowest-direct")
		request.Requirements = append([]string{TheRest + " @ " + (&url.URL{Scheme: "file", Path: path}).String()}, request.Lowest...)
	}
	for name, lines := range map[string][]string{"wanted.in": request.Requirements, "held.txt": request.Constraints, "pylock.toml": preferred} {
		if err := os.WriteFile(filepath.Join(u.Scratch, name), []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			return nil, err
		}
	}
	args = append([]string{
		"pip", "compile", "wanted.in", "--quiet", "--constraint", "held.txt", "--only-binary", ":all:",
		"--output-file", "pylock.toml", "--python", request.Python,
	}, args...)
	settings := request.Settings
	if _, err := os.Stat(request.Stubs); err == nil {
		settings.FindLinks = append([]string{(&url.URL{Scheme: "file", Path: request.Stubs}).String()}, settings.FindLinks...)
	}
	if request.Relayed {
		env = append(env, "UV_HTTP_TIMEOUT=600")
	}
	var account []string // an error has only the end of it
	log := u.Run.Log
	u.Run.Log = func(line string) {
		if account != nil || strings.Contains(line, "No solution found") {
			account = append(account, line)
		}
		if log != nil {
			log(line)
		}
	}
	err := u.runOnline(ctx, settings, append(env, "UV_NO_WRAP=1"), args...)
	if _, failed := errors.AsType[*child.Error](err); failed && account != nil {
		return nil, NoSolution(strings.Join(account, "\n"))
	}
	if err != nil {
		return nil, err
	}
	return u.readAnswer(ctx, request)
}

func (u UV) readAnswer(ctx context.Context, request Request) ([]lockfile.File, error) {
	var resolved struct{ Packages []pylockPackage }
	answer, err := os.ReadFile(filepath.Join(u.Scratch, "pylock.toml"))
	if err == nil {
		err = toml.Unmarshal(answer, &resolved)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read uv's answer: %w", err)
	}
	packages := slices.DeleteFunc(resolved.Packages, func(pkg pylockPackage) bool { return pkg.Name == TheRest })
	files := make([]lockfile.File, len(packages))
	client := sync.OnceValue(request.Settings.Client)
	measured := cmp.Or(u.measured, &sync.Map{})
	var group errgroup.Group
	group.SetLimit(8)
	for i, pkg := range packages {
		files[i] = lockfile.File{Name: pkg.Name, Version: pkg.Version}
		if request.Known(pkg.Name, pkg.Version) {
			continue
		}
		group.Go(func() error {
			if len(pkg.Wheels) == 0 {
				return fmt.Errorf("%s %s has no wheel for this machine", pkg.Name, pkg.Version)
			}
			wheel := slices.MaxFunc(pkg.Wheels, func(a, b pylockWheel) int { return compareWheels(a.name(), b.name()) })
			if earlier, has := measured.Load(wheel.URL + wheel.Path); has {
				wheel = earlier.(pylockWheel)
			}
			if err := store.Retry(ctx, func() error { return wheel.measure(ctx, u.Scratch, client) }); err != nil {
				return store.Describe(ctx, wheel.name(), err)
			}
			measured.Store(wheel.URL+wheel.Path, wheel)
			files[i].File, files[i].Size, files[i].SHA256 = wheel.name(), wheel.Size, wheel.Hashes.SHA256
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return files, nil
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
func (w *pylockWheel) measure(ctx context.Context, dir string, client func() *http.Client) error {
	if w.Size > 0 && w.Hashes.SHA256 != "" {
		return nil
	}
	body, stated, err := w.open(ctx, dir, client)
	if err != nil {
		return err
	}
	defer body.Close()
	if stated > 0 && w.Hashes.SHA256 != "" {
		w.Size = stated
		return nil
	}
	hash := sha256.New()
	size, err := io.Copy(hash, body)
	if err == nil {
		w.Size, w.Hashes.SHA256 = size, cmp.Or(w.Hashes.SHA256, hex.EncodeToString(hash.Sum(nil)))
	}
	return err
}

// open also gives the size that a server states, or 0.
func (w *pylockWheel) open(ctx context.Context, dir string, client func() *http.Client) (body io.ReadCloser, size int64, err error) {
	address, err := url.Parse(w.URL)
	switch {
	case err != nil:
	case address.Scheme == "file":
		body, err = os.Open(address.Path)
	case w.URL == "" && filepath.IsAbs(w.Path):
		body, err = os.Open(w.Path)
	case w.URL == "":
		body, err = os.Open(filepath.Join(dir, w.Path))
	default:
		response, err := store.Get(ctx, client(), w.URL, http.Header{})
		if err != nil {
			return nil, 0, err
		}
		return response.Body, response.ContentLength, nil
	}
	return body, 0, err
}
