package network

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/assets"
	"metalready/probes/base/child"
)

// PipSettings is where wheels are for this user. Folders and files are given as file addresses.
type PipSettings struct {
	Route
	Indexes   []string // simple indexes, the main one first
	First     []string // uv's further indexes. As with uv, a name that one of them has comes only from there
	FindLinks []string // folders and pages of files
	Public    string   // the index that pip uses unless told otherwise
	Unused    []string // sentences about settings that are passed over
}

// pipAnswer is what assets.PipSettings prints.
type pipAnswer struct {
	Files               []string // those that pip reads
	DependsOn           []string `json:"depends_on"` // with those that it would read, were they there
	Mistake             *struct{ Place, Why string }
	Indexes, Links      []string
	DefaultIndex        string `json:"default_index"`
	Proxy, Cert, Client string
	Roots               string
}

// AskPip asks the pip of a Python for its network settings. Where pip has no mirror, uv's is taken.
// Starting pip takes longer than a small change, so its answer is kept in the file memory, unless that is "".
func AskPip(ctx context.Context, run child.Runner, python, memory string, system Route) (PipSettings, error) {
	if answer := recallPip(memory, python); answer != nil {
		return answer.settings(system)
	}
	asked := time.Now()
	run.Log = nil // pip quotes the lines that it dislikes
	out, err := run.Output(ctx, child.Command{Path: python, Args: []string{"-I", "-c", assets.PipSettings}, Dir: "/", Timeout: askDeadline})
	if err != nil {
		return PipSettings{}, err
	}
	var answer pipAnswer
	if err := json.Unmarshal(out, &answer); err != nil {
		return PipSettings{}, fmt.Errorf("cannot read pip's settings: %w", err)
	}
	if answer.Mistake != nil {
		return PipSettings{}, mistake(answer.Mistake.Place, answer.Mistake.Why)
	}
	rememberPip(memory, python, answer, asked)
	return answer.settings(system)
}

func (a pipAnswer) placed(texts ...string) (settings []setting) {
	for _, text := range texts {
		settings = append(settings, setting{text, placeOf(text, "PIP_", a.Files)})
	}
	return settings
}

func (a pipAnswer) settings(system Route) (settings PipSettings, err error) {
	settings.Public = a.DefaultIndex
	indexes := a.placed(a.Indexes...)
	if len(indexes) > 0 {
		if err := settings.takeFromUV(indexes); err != nil {
			return PipSettings{}, err
		}
	}
	if settings.Indexes, err = addresses(indexes); err != nil {
		return PipSettings{}, err
	}
	links, err := addresses(a.placed(a.Links...))
	if err != nil {
		return PipSettings{}, err
	}
	for _, link := range links {
		settings.FindLinks = append(settings.FindLinks, withPagesInside(link)...)
	}
	proxy, err := a.placed(a.Proxy)[0].proxy()
	if err != nil {
		return PipSettings{}, err
	}
	route := system.Reaching(slices.Concat(settings.First, settings.Indexes, links)...).trusting(a.Cert).through(proxy, proxy)
	route.publicRoots = a.Roots
	settings.Route, err = route.presenting(a.placed(a.Client)[0], setting{})
	return settings, err
}

// withPagesInside does as pip does with a folder: it passes over a missing one, and reads the pages in one.
func withPagesInside(link string) []string {
	address, _ := url.Parse(link)
	if address.Scheme != "file" {
		return []string{link}
	}
	if _, err := os.Stat(address.Path); err != nil {
		return nil
	}
	links := []string{link}
	entries, _ := os.ReadDir(address.Path)
	for _, entry := range entries {
		if strings.HasPrefix(filepath.Ext(entry.Name()), ".htm") {
			links = append(links, (&url.URL{Scheme: "file", Path: filepath.Join(address.Path, entry.Name())}).String())
		}
	}
	return links
}
