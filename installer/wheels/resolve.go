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
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
)

// Request is what to resolve, and for which machine.
type Request struct {
	Target       *lockfile.Lock // gives the platform, the oldest system and Python
	Requirements []string
	// Held are versions that may not move. These packages are left out of the answer.
	Held     map[string]string
	Settings network.PipSettings
	Python   string // any Python that runs here
}

type pylockWheel struct {
	URL, Path string
	Size      int64
	Hashes    struct{ SHA256 string }
}

// Resolve gives one wheel for every package that the request needs and does not hold.
func (u UV) Resolve(ctx context.Context, request Request) ([]lockfile.File, error) {
	var held []string
	for name, version := range request.Held {
		held = append(held, name+"=="+version)
	}
	write := func(name string, lines []string) error {
		return os.WriteFile(filepath.Join(u.Scratch, name), []byte(strings.Join(lines, "\n")+"\n"), 0o644)
	}
	if err := errors.Join(write("wanted.in", request.Requirements), write("held.txt", held)); err != nil {
		return nil, err
	}
	args, env := targetOf(request.Target)
	args = append([]string{
		"pip", "compile", "wanted.in", "--quiet", "--constraint", "held.txt", "--only-binary", ":all:",
		"--format", "pylock.toml", "--python", request.Python,
	}, args...)
	args, env = withSources(request.Settings, args, env)
	out, err := u.Run.Output(ctx, u.command(env, args...))
	if err != nil {
		return nil, err
	}
	var resolved struct {
		Packages []struct {
			Name, Version string
			Wheels        []pylockWheel
		}
	}
	if err := toml.Unmarshal(out, &resolved); err != nil {
		return nil, fmt.Errorf("cannot read uv's answer: %w", err)
	}
	var files []lockfile.File
	for _, pkg := range resolved.Packages {
		if request.Held[pkg.Name] != "" {
			continue
		}
		if len(pkg.Wheels) == 0 {
			return nil, fmt.Errorf("%s %s has no wheel for this machine", pkg.Name, pkg.Version)
		}
		wheel := slices.MaxFunc(pkg.Wheels, func(a, b pylockWheel) int { return compareWheels(a.name(), b.name()) })
		if err := wheel.measure(ctx, u.Scratch, request.Settings); err != nil {
			return nil, fmt.Errorf("cannot learn the size and hash of %s: %w", wheel.name(), err)
		}
		files = append(files, lockfile.File{Name: pkg.Name, Version: pkg.Version, File: wheel.name(), Size: wheel.Size, SHA256: wheel.Hashes.SHA256})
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
