package sources

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"golang.org/x/net/html"

	"metalready/installer/store"
	"metalready/probes/pep508"
)

const (
	pageDeadline = time.Minute
	maxPageBytes = 256 << 20
	// As pip asks. Only the first has dates.
	pageTypes = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.1, text/html;q=0.01"
)

// link is a file on a page.
type link struct {
	address        *url.URL
	requiresPython string
	yanked         bool
	uploaded       string
	hash           string // such as sha256=..., if the page gives one
	size           int64  // 0 if the page does not say
	hasMetadata    bool   // in a file of its own, as in PEP 658
	source         string // the address of the project's source that lists it, or ""
}

func (l link) file() string { return path.Base(l.address.Path) }

var sourceName = regexp.MustCompile(`^(.+)-(\d[^-]*)\.(?:tar\.gz|zip)$`)

// release gives the normalised name and the version in a wheel's or a source archive's name.
func (l link) release() (name, version string) {
	parts := strings.Split(l.file(), "-")
	if match := sourceName.FindStringSubmatch(l.file()); match != nil {
		parts = match[1:]
	} else if !l.isWheel() || len(parts) < 5 {
		return "", ""
	}
	return pep508.Normalize(parts[0]), parts[1]
}

func (l link) isWheel() bool { return strings.HasSuffix(l.file(), ".whl") }

func readPage(ctx context.Context, client *http.Client, page string) ([]link, error) {
	if local, err := url.Parse(page); err == nil && local.Scheme == "file" {
		return readLocal(local.Path)
	}
	ctx, cancel := context.WithTimeout(ctx, pageDeadline)
	defer cancel()
	response, err := store.Get(ctx, client, page, http.Header{"Accept": {pageTypes}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	read := readHTML
	if strings.Contains(response.Header.Get("Content-Type"), "json") {
		read = readJSON
	}
	links, err := read(io.LimitReader(response.Body, maxPageBytes), response.Request.URL)
	// A server has no business naming this machine's files.
	return slices.DeleteFunc(links, func(l link) bool { return !strings.HasPrefix(l.address.Scheme, "http") }), err
}

// readLocal reads a page, or a folder's files and its index.html.
func readLocal(path string) (links []link, err error) {
	if entries, err := os.ReadDir(path); err == nil {
		for _, entry := range entries {
			links = append(links, link{address: &url.URL{Scheme: "file", Path: filepath.Join(path, entry.Name())}})
		}
		path = filepath.Join(path, "index.html")
	} else if !strings.HasPrefix(filepath.Ext(path), ".htm") { // one archive, or nothing
		return []link{{address: &url.URL{Scheme: "file", Path: path}}}, nil
	}
	page, err := os.Open(path)
	if err != nil {
		return links, nil
	}
	defer page.Close()
	listed, err := readHTML(page, &url.URL{Scheme: "file", Path: path})
	return append(listed, links...), err
}

// readJSON reads a simple index's page (PEP 691).
func readJSON(page io.Reader, base *url.URL) (links []link, err error) {
	var listed struct {
		Files []struct {
			URL            string
			RequiresPython string `json:"requires-python"`
			Hashes         struct{ SHA256 string }
			Uploaded       string `json:"upload-time"`
			Yanked         any    // true, or the reason
			Size           int64
			Metadata       any `json:"core-metadata"` // true, or its hashes
		}
	}
	if err := json.NewDecoder(page).Decode(&listed); err != nil {
		return nil, err
	}
	for _, file := range listed.Files {
		if address, err := base.Parse(file.URL); err == nil {
			found := link{address: address, requiresPython: file.RequiresPython, yanked: file.Yanked != nil && file.Yanked != false, uploaded: file.Uploaded}
			found.size, found.hasMetadata = file.Size, file.Metadata != nil && file.Metadata != false
			if file.Hashes.SHA256 != "" {
				found.hash = "sha256=" + file.Hashes.SHA256
			}
			links = append(links, found)
		}
	}
	return links, nil
}

// readHTML reads a simple index's page (PEP 503).
func readHTML(page io.Reader, base *url.URL) (links []link, err error) {
	tokens := html.NewTokenizer(page)
	for tokens.Next() != html.ErrorToken {
		var found link
		tag, more := tokens.TagName()
		isBase := string(tag) == "base"
		for more {
			var key, value []byte
			switch key, value, more = tokens.TagAttr(); string(key) {
			case "href":
				found.address, _ = base.Parse(string(value))
			case "data-requires-python":
				found.requiresPython = string(value)
			case "data-upload-time":
				found.uploaded = string(value)
			case "data-core-metadata":
				found.hasMetadata = string(value) != "false"
			case "data-yanked":
				found.yanked = true
			}
		}
		if found.address != nil && isBase {
			base = found.address
		} else if found.address != nil {
			found.hash, found.address.Fragment = found.address.Fragment, ""
			links = append(links, found)
		}
	}
	if !errors.Is(tokens.Err(), io.EOF) {
		return nil, tokens.Err()
	}
	return links, nil
}
