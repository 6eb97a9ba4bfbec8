package sources

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	pep440 "github.com/aquasecurity/go-pep440-version"

	"metalready/installer/store"
	"metalready/probes/pep508"
)

// Release is one version of a package, as the user's indexes offer it.
type Release struct {
	Version        string
	Pre            bool
	RequiresPython string
	Wheels         []string  // their file names, for any machine
	Uploaded       time.Time // zero if the index does not say
	source         *link
}

// HasSource reports whether the release has a source archive.
func (r Release) HasSource() bool { return r.source != nil }

// SourceOnly reports whether the release has a source archive and no wheel at all.
func (r Release) SourceOnly() bool { return r.HasSource() && len(r.Wheels) == 0 }

var sourceName = regexp.MustCompile(`^(.+)-(\d[^-]*)\.(?:tar\.gz|zip)$`)

// Releases lists a package's versions, the newest first. It is empty if no index knows the name.
// As with pip, a source that fails matters only if no other has the package.
func (s *Sources) Releases(ctx context.Context, name string) ([]Release, error) {
	links, failure := s.links(ctx, name)
	releases := releasesOf(name, links)
	if len(releases) == 0 && failure != nil {
		return nil, store.Describe(ctx, name, failure)
	}
	return releases, context.Cause(ctx)
}

func releasesOf(name string, links []link) []Release {
	byVersion, parsed := map[string]Release{}, map[string]pep440.Version{}
	for _, link := range links {
		file := path.Base(link.address.Path)
		parts, isWheel := strings.Split(file, "-"), strings.HasSuffix(file, ".whl")
		if match := sourceName.FindStringSubmatch(file); match != nil {
			parts = match[1:]
		} else if !isWheel || len(parts) < 5 {
			continue
		}
		version, err := pep440.Parse(parts[1])
		if err != nil || link.yanked || pep508.Normalize(parts[0]) != name {
			continue
		}
		release := byVersion[version.String()]
		release.Version, release.Pre, release.RequiresPython = version.String(), version.IsPreRelease(), cmp.Or(link.requiresPython, release.RequiresPython)
		if uploaded, err := time.Parse(time.RFC3339, link.uploaded); err == nil && (release.Uploaded.IsZero() || uploaded.Before(release.Uploaded)) {
			release.Uploaded = uploaded
		}
		if isWheel {
			release.Wheels = append(release.Wheels, file)
		} else {
			release.source = &link
		}
		byVersion[release.Version], parsed[release.Version] = release, version
	}
	return slices.SortedFunc(maps.Values(byVersion), func(a, b Release) int { return parsed[b.Version].Compare(parsed[a.Version]) })
}

// maxSourceBytes bounds what is fetched only to be looked at.
const maxSourceBytes = 512 << 20

// FetchSource downloads a release's source archive into dir.
func (s *Sources) FetchSource(ctx context.Context, release Release, dir string) (string, error) {
	address := release.source.address
	if address.Scheme == "file" {
		return address.Path, nil
	}
	name := path.Base(address.Path)
	err := store.Retry(ctx, func() error {
		response, err := store.Get(ctx, s.pipClient(), address.String(), http.Header{})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		file, err := os.Create(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		_, err = io.Copy(file, io.LimitReader(response.Body, maxSourceBytes))
		return errors.Join(err, file.Close())
	})
	if err != nil {
		return "", store.Describe(ctx, name, err)
	}
	return filepath.Join(dir, name), nil
}
