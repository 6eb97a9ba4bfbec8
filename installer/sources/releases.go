package sources

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"metalready/installer/store"
	"metalready/probes/base/lists"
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
	parsed         *pep508.Version // Version, if it has been read
}

// HasSource reports whether the release has a source archive.
func (r Release) HasSource() bool { return r.source != nil }

// SourceOnly reports whether the release has a source archive and no wheel at all.
func (r Release) SourceOnly() bool { return r.HasSource() && len(r.Wheels) == 0 }

// Releases lists a package's versions, the newest first. It is empty if no index knows the name.
// As with pip, a source that fails matters only if no other has the package.
func (s *Sources) Releases(ctx context.Context, name string) ([]Release, error) {
	if known, found := s.releases.Load(name); found {
		return known.([]Release), context.Cause(ctx)
	}
	links, failure := s.links(ctx, name)
	releases := releasesOf(name, links)
	if len(releases) == 0 && failure != nil {
		return nil, store.Describe(ctx, name, failure)
	}
	if failure == nil {
		s.releases.Store(name, releases)
	}
	return releases, context.Cause(ctx)
}

func releasesOf(name string, links []link) []Release {
	byVersion := map[string]*Release{}
	var versions []*pep508.Version
	for i, link := range links {
		of, written := link.release()
		if link.yanked || of != name {
			continue
		}
		version, err := pep508.ParseVersion(written)
		if err != nil {
			continue
		}
		release := byVersion[version.Text]
		if release == nil {
			release = &Release{Version: version.Text, Pre: version.Pre, parsed: version}
			byVersion[version.Text], versions = release, append(versions, version)
		}
		release.RequiresPython = cmp.Or(link.requiresPython, release.RequiresPython)
		if uploaded, err := time.Parse(time.RFC3339, link.uploaded); err == nil && (release.Uploaded.IsZero() || uploaded.Before(release.Uploaded)) {
			release.Uploaded = uploaded
		}
		if link.isWheel() {
			release.Wheels = append(release.Wheels, link.file)
		} else {
			release.source = &links[i]
		}
	}
	slices.SortStableFunc(versions, func(a, b *pep508.Version) int { return b.Compare(a) })
	return lists.Map(versions, func(version *pep508.Version) Release { return *byVersion[version.Text] })
}

// maxSourceBytes bounds what is fetched only to be looked at.
const maxSourceBytes = 512 << 20

// SourceQuestion names a release's source archive for the memo. It is nil if the page gives no hash, so that the file might change.
func (s *Sources) SourceQuestion(release Release) []string {
	if release.source.hash == "" {
		return nil
	}
	return append(s.question("source", release.source.address()), release.source.hash)
}

// FetchSource downloads a release's source archive into dir.
func (s *Sources) FetchSource(ctx context.Context, release Release, dir string) (string, error) {
	path := filepath.Join(dir, release.source.file)
	return path, s.read(ctx, *release.source, func(body io.Reader) error {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, io.LimitReader(body, maxSourceBytes))
		return errors.Join(err, file.Close())
	})
}

// read hands a file's content to use, and again from its start if the connection is cut.
func (s *Sources) read(ctx context.Context, l link, use func(io.Reader) error) error {
	err := store.Retry(ctx, func() error {
		if l.address().Scheme == "file" {
			file, err := os.Open(l.address().Path)
			if err != nil {
				return err
			}
			defer file.Close()
			return use(file)
		}
		response, err := store.Get(ctx, s.pipClient(), l.address().String(), http.Header{})
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return use(response.Body)
	})
	if err != nil {
		return store.Describe(ctx, l.file, err)
	}
	return nil
}
