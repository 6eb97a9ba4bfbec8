package sources

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"metalready/installer/store"
)

// download is a page as its server sent it.
type download struct {
	Address            string // after redirects
	Type               string
	ETag, LastModified string
	CacheControl       string
	Asked, FreshUntil  time.Time
	body               []byte
}

// longestFreshness holds a server's word to what the public index gives.
const longestFreshness = 10 * time.Minute

// Revalidate has the server asked about each page that is still to be read, however fresh the kept one is.
func (s *Sources) Revalidate() { s.revalidates.Store(true) }

// download keeps pages by HTTP's rules for a private cache (RFC 9111). It never guesses a freshness.
func (s *Sources) download(ctx context.Context, address *url.URL) (download, error) {
	question := s.question("page", address)
	kept, isKept := s.keptPage(question)
	now := time.Now()
	if isKept && !s.revalidates.Load() && !now.Before(kept.Asked) && now.Before(kept.FreshUntil) {
		return kept, nil
	}
	header := http.Header{"Accept": {pageTypes}}
	for name, value := range map[string]string{"If-None-Match": kept.ETag, "If-Modified-Since": kept.LastModified} {
		if value != "" {
			header.Set(name, value)
		}
	}
	if s.revalidates.Load() {
		header.Set("Cache-Control", "no-cache") // for the caches on the way
	}
	response, err := store.Get(ctx, s.indexClient(), address.String(), header)
	if unchanged, ok := store.Unchanged(err); ok && isKept {
		kept.CacheControl = cmp.Or(cacheControl(unchanged), kept.CacheControl)
		s.keepPage(question, kept, unchanged, now)
		return kept, nil
	} else if err != nil {
		return download{}, err
	}
	defer response.Body.Close()
	body := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), maxPageBytes)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(response.Body, maxPageBytes)); err != nil {
		return download{}, err
	}
	page := download{
		Address: response.Request.URL.String(), Type: response.Header.Get("Content-Type"), body: body.Bytes(),
		ETag: response.Header.Get("ETag"), LastModified: response.Header.Get("Last-Modified"), CacheControl: cacheControl(response.Header),
	}
	if response.Header.Get("Vary") == "*" {
		page.CacheControl = "no-store"
	}
	s.keepPage(question, page, response.Header, now)
	return page, nil
}

// question names what an address gives to this user, since another login may be shown other things.
func (s *Sources) question(kind string, address *url.URL) []string {
	return []string{kind, address.String(), s.identity()(address)}
}

func (s *Sources) keptPage(question []string) (page download, found bool) {
	data, found := s.Memo.Get(question)
	head, body, _ := bytes.Cut(data, []byte("\n"))
	if !found || json.Unmarshal(head, &page) != nil {
		return download{}, false
	}
	page.body = body
	return page, true
}

func (s *Sources) keepPage(question []string, page download, header http.Header, asked time.Time) {
	page.Asked, page.FreshUntil = asked, asked.Add(freshness(page.CacheControl, header))
	isUseful := page.ETag != "" || page.LastModified != "" || page.FreshUntil.After(asked)
	if !isUseful || strings.Contains(page.CacheControl, "no-store") {
		s.Memo.Forget(question)
	} else if head, err := json.Marshal(page); err == nil {
		s.Memo.Put(question, bytes.Join([][]byte{head, page.body}, []byte("\n")))
	}
}

func cacheControl(header http.Header) string {
	return strings.ToLower(strings.Join(header.Values("Cache-Control"), ","))
}

// freshness gives how long an answer may be used without asking again.
func freshness(cacheControl string, header http.Header) time.Duration {
	var lifetime time.Duration
	for directive := range strings.SplitSeq(cacheControl, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-cache":
			return 0
		case "max-age":
			lifetime = seconds(value)
		}
	}
	return min(lifetime-seconds(header.Get("Age")), longestFreshness)
}

func seconds(text string) time.Duration {
	count, _ := strconv.ParseUint(text, 10, 31) // 0 if it is no number, and the greatest if it is too large
	return time.Duration(count) * time.Second
}
