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
	"strings"
	"time"

	"golang.org/x/net/html"

	"metalready/installer/store"
	"metalready/probes/model/lockfile"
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
	pages := append([]string(nil), settings.FindLinks...)
	for _, index := range settings.Indexes {
		pages = append(pages, strings.TrimRight(index, "/")+"/"+file.Name+"/")
	}
	var failure error
	for _, page := range pages {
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

func findOnPage(ctx context.Context, client *http.Client, page, name string) (string, error) {
	base, err := url.Parse(page)
	if err != nil || base.Scheme == "" {
		base = &url.URL{Scheme: "file", Path: page}
	}
	if base.Scheme == "file" {
		local := filepath.Join(base.Path, name)
		if _, err := os.Stat(local); err != nil {
			return "", store.ErrNotOffered
		}
		return (&url.URL{Scheme: "file", Path: local}).String(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, pageDeadline)
	defer cancel()
	response, err := store.Get(ctx, client, page, http.Header{"Accept": {"text/html"}})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	link, err := findLink(io.LimitReader(response.Body, maxPageBytes), response.Request.URL, name)
	if err != nil {
		return "", err
	}
	if link.Host == base.Host && link.User == nil {
		link.User = base.User
	}
	return link.String(), nil
}

// findLink reads a simple index's page (PEP 503).
func findLink(page io.Reader, base *url.URL, name string) (*url.URL, error) {
	tokens := html.NewTokenizer(page)
	for tokens.Next() != html.ErrorToken {
		for _, more := tokens.TagName(); more; {
			var key, value []byte
			if key, value, more = tokens.TagAttr(); string(key) != "href" {
				continue
			}
			link, err := base.Parse(string(value))
			if err == nil && path.Base(link.Path) == name && strings.HasPrefix(link.Scheme, "http") {
				link.Fragment = ""
				return link, nil
			}
		}
	}
	if !errors.Is(tokens.Err(), io.EOF) {
		return nil, tokens.Err()
	}
	return nil, store.ErrNotOffered
}
