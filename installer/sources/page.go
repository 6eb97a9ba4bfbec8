package sources

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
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
	base           *url.URL // of the page
	href           string
	file           string
	requiresPython string
	yanked         bool
	uploaded       string
	hash           string // such as sha256=..., if the page gives one
	size           int64  // 0 if the page does not say
	hasMetadata    bool   // in a file of its own, as in PEP 658
	source         string // the address of the project's source that lists it, or ""
}

// linkTo parses only an unusual address, since a page can have tens of thousands. It fails for a malformed one.
func linkTo(base *url.URL, href string) (l link, ok bool) {
	if isPlain(href) {
		return link{base: base, href: href, file: path.Base(href)}, true
	}
	address, err := base.Parse(href)
	if err != nil || base.Scheme != "file" && !isWeb(address.Scheme) { // a server has no business naming this machine's files
		return link{}, false
	}
	return link{base: base, href: href, file: path.Base(address.Path)}, true
}

// isPlain reports whether a text is an https address with a host and a path, and nothing else.
func isPlain(href string) bool {
	rest, isSecure := strings.CutPrefix(href, "https://")
	return isSecure && strings.Index(rest, "/") > 0 && strings.TrimLeft(rest, plainCharacters) == ""
}

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._/"

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

func localLink(path string) link {
	return link{base: &url.URL{Scheme: "file", Path: path}, file: filepath.Base(path)}
}

func (l link) address() *url.URL {
	address, _ := l.base.Parse(l.href) // linkTo has accepted it
	address.Fragment = ""
	return address
}

var sourceName = regexp.MustCompile(`^(.+)-(\d[^-]*)\.(?:tar\.gz|zip)$`)

// release gives the normalised name and the version in a wheel's or a source archive's name.
func (l link) release() (name, version string) {
	if l.isWheel() && strings.Count(l.file, "-") >= 4 {
		name, rest, _ := strings.Cut(l.file, "-")
		version, _, _ := strings.Cut(rest, "-")
		return pep508.Normalize(name), version
	}
	if match := sourceName.FindStringSubmatch(l.file); match != nil {
		return pep508.Normalize(match[1]), match[2]
	}
	return "", ""
}

func (l link) isWheel() bool { return strings.HasSuffix(l.file, ".whl") }

func (s *Sources) readPage(ctx context.Context, page string) ([]link, error) {
	address, err := url.Parse(page)
	if err != nil {
		return nil, fmt.Errorf("a configured address is malformed, so %w", store.ErrNotOffered)
	}
	if address.Scheme == "file" {
		return readLocal(address.Path)
	}
	ctx, cancel := context.WithTimeout(ctx, pageDeadline)
	defer cancel()
	got, err := s.download(ctx, address)
	if err != nil {
		return nil, err
	}
	base, _ := url.Parse(got.Address) // it was requested
	if strings.Contains(got.Type, "json") {
		return readJSON(got.body, base)
	}
	return readHTML(bytes.NewReader(got.body), base)
}

// readLocal reads a page, or a folder's files and its index.html.
func readLocal(path string) (links []link, err error) {
	if entries, err := os.ReadDir(path); err == nil {
		for _, entry := range entries {
			links = append(links, localLink(filepath.Join(path, entry.Name())))
		}
		path = filepath.Join(path, "index.html")
	} else if !strings.HasPrefix(filepath.Ext(path), ".htm") { // one archive, or nothing
		return []link{localLink(path)}, nil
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
func readJSON(page []byte, base *url.URL) (links []link, err error) {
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
	if err := json.Unmarshal(page, &listed); err != nil {
		return nil, err
	}
	links = make([]link, 0, len(listed.Files))
	for _, file := range listed.Files {
		found, ok := linkTo(base, file.URL)
		if !ok {
			continue
		}
		found.requiresPython, found.uploaded, found.size = file.RequiresPython, file.Uploaded, file.Size
		found.yanked, found.hasMetadata = file.Yanked != nil && file.Yanked != false, file.Metadata != nil && file.Metadata != false
		if file.Hashes.SHA256 != "" {
			found.hash = "sha256=" + file.Hashes.SHA256
		}
		links = append(links, found)
	}
	return links, nil
}

// readHTML reads a simple index's page (PEP 503).
func readHTML(page io.Reader, base *url.URL) (links []link, err error) {
	tokens := html.NewTokenizer(page)
	for tokens.Next() != html.ErrorToken {
		tag, more := tokens.TagName()
		attributes := map[string]string{}
		isBase := string(tag) == "base"
		for more {
			var key, value []byte
			key, value, more = tokens.TagAttr()
			attributes[string(key)] = string(value)
		}
		href, hasHref := attributes["href"]
		href, hash, _ := strings.Cut(href, "#")
		found, ok := linkTo(base, href)
		switch {
		case !hasHref || !ok:
		case isBase:
			base = found.address()
		default:
			metadata, hasMetadata := attributes["data-core-metadata"]
			found.hash, found.hasMetadata = hash, hasMetadata && metadata != "false"
			found.requiresPython, found.uploaded = attributes["data-requires-python"], attributes["data-upload-time"]
			_, found.yanked = attributes["data-yanked"]
			links = append(links, found)
		}
	}
	if !errors.Is(tokens.Err(), io.EOF) {
		return nil, tokens.Err()
	}
	return links, nil
}
