package sources

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"metalready/installer/store"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
)

const (
	pageDeadline = time.Minute
	maxPageBytes = 256 << 20
)

// locateWheel looks in pip's find-links and then its indexes. Any source will do,
// since the hash decides what is accepted.
func (s *Sources) locateWheel(ctx context.Context, file lockfile.File) (store.Location, error) {
	client, err := s.pipClient()
	if err != nil {
		return store.Location{}, err
	}
	settings, _ := s.Pip()
	var failure error
	for _, page := range pagesOf(settings, file.Name) {
		address, err := findOnPage(ctx, client, page, file.File)
		if err == nil {
			return store.Location{Client: client, URLs: []string{address}}, nil
		}
		if failure == nil && !errors.Is(err, store.ErrNotOffered) {
			failure = err
		}
	}
	return store.Location{}, cmp.Or(failure, store.ErrNotOffered)
}

func pagesOf(settings network.PipSettings, name string) []string {
	pages := slices.Clone(settings.FindLinks)
	for _, index := range settings.Indexes {
		pages = append(pages, strings.TrimRight(index, "/")+"/"+name+"/")
	}
	return pages
}

func findOnPage(ctx context.Context, client *http.Client, page, name string) (string, error) {
	links, err := readPage(ctx, client, page)
	if at := slices.IndexFunc(links, func(l link) bool { return path.Base(l.address.Path) == name }); at >= 0 {
		return links[at].address.String(), nil
	}
	return "", cmp.Or(err, store.ErrNotOffered)
}

// link is a file on a page.
type link struct {
	address        *url.URL
	requiresPython string
	yanked         bool
}

func readPage(ctx context.Context, client *http.Client, page string) ([]link, error) {
	base, err := url.Parse(page)
	if err != nil || base.Scheme == "" {
		base = &url.URL{Scheme: "file", Path: page}
	}
	if base.Scheme == "file" {
		var links []link
		entries, _ := os.ReadDir(base.Path)
		for _, entry := range entries {
			links = append(links, link{address: &url.URL{Scheme: "file", Path: filepath.Join(base.Path, entry.Name())}})
		}
		return links, nil
	}
	ctx, cancel := context.WithTimeout(ctx, pageDeadline)
	defer cancel()
	response, err := store.Get(ctx, client, page, http.Header{"Accept": {"text/html"}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	links, err := readLinks(io.LimitReader(response.Body, maxPageBytes), response.Request.URL)
	for _, link := range links {
		if link.address.Host == base.Host && link.address.User == nil {
			link.address.User = base.User
		}
	}
	return links, err
}

// readLinks reads a simple index's page (PEP 503).
func readLinks(page io.Reader, base *url.URL) (links []link, err error) {
	tokens := html.NewTokenizer(page)
	for tokens.Next() != html.ErrorToken {
		var found link
		for _, more := tokens.TagName(); more; {
			var key, value []byte
			switch key, value, more = tokens.TagAttr(); string(key) {
			case "href":
				found.address, _ = base.Parse(string(value))
			case "data-requires-python":
				found.requiresPython = string(value)
			case "data-yanked":
				found.yanked = true
			}
		}
		if found.address != nil && strings.HasPrefix(found.address.Scheme, "http") {
			found.address.Fragment = ""
			links = append(links, found)
		}
	}
	if !errors.Is(tokens.Err(), io.EOF) {
		return nil, tokens.Err()
	}
	return links, nil
}
