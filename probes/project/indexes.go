package project

import (
	"cmp"
	"slices"
	"strings"

	"metalready/probes/model/spec"
	"metalready/probes/requirement"
)

// This file has how each tool searches the indexes that a project names.

// indexOptions are pip's, and the last two uv's.
var indexOptions = map[string]spec.Search{
	"-i":                {Pooled: true, Replaces: true},
	"--index-url":       {Pooled: true, Replaces: true},
	"--extra-index-url": {Pooled: true},
	"-f":                {Pooled: true, Links: true},
	"--find-links":      {Pooled: true, Links: true},
	"--index":           {},
	"--default-index":   {Replaces: true},
}

var namedIndex = pattern(`^([\w.-]+)=(\w+://.*)$`)

func (r *reader) indexOption(option, value string, line Line, search spec.Search, dir string) {
	if value == "" {
		r.unreadable(line.Text, line.Where, option+" needs an address after it.")
		return
	}
	if match := namedIndex().FindStringSubmatch(value); match != nil {
		line.Name, value = match[1], match[2]
	}
	line.Kind, line.Place, line.Search = Index, requirement.PlaceOf(value, dir), search
	r.add(line)
}

// keepIndexesToCommand is for the lines of one command. Its indexes serve its packages and what
// those need, and not the rest of the project.
func keepIndexesToCommand(lines []Line) {
	var packages, indexes []string
	for _, line := range lines {
		switch line.Kind {
		case Pip:
			packages = append(packages, line.Name)
		case Index:
			indexes = append(indexes, line.Place)
		}
	}
	for i, line := range lines {
		if line.Kind != Index || line.Where != lines[0].Where { // an included file's index is that file's
			continue
		}
		if line.Search.Replaces && len(indexes) == 1 {
			assign(lines, line.Place)
		}
		lines[i].Serves, lines[i].Search.Replaces = packages, false
	}
}

func assign(lines []Line, index string) {
	for i, line := range lines {
		if line.Kind == Pip {
			lines[i].Place = index
		}
	}
}

func (r *reader) addIndex(url *value, name string, search spec.Search, file source) {
	if url != nil && url.text != "" {
		r.add(Line{Kind: Index, Text: url.text, Where: file.at(url.line), Name: name, Place: requirement.PlaceOf(url.text, file.dir()), Search: search})
	}
}

// indexes adds those of a pyproject.toml, and of the uv.toml beside it, which uv reads instead.
func (p pyproject) indexes(uv *value) {
	if own := p.uvToml(); own.text != "" {
		p.remember(own.path)
		p.uvIndexes(p.toml(own), own)
	} else {
		p.uvIndexes(uv, p.file)
	}
	p.poetrySources()
	for _, index := range p.root.list("tool", "pdm", "source") {
		search := spec.Search{Pooled: true, Links: index.str("type") == "find_links", Replaces: index.str("name") == "pypi"}
		p.addIndex(index.at("url"), "", search, p.file)
	}
}

func (p pyproject) uvToml() source {
	if !isPackageFile(p.file.path) {
		return source{} // a script's metadata stands alone
	}
	return p.beside(p.file.dir(), "uv.toml")
}

// uvIndexes adds them as uv asks them: in turn, with the default one last.
func (r *reader) uvIndexes(uv *value, file source) {
	pooled := strings.HasPrefix(uv.str("index-strategy"), "unsafe")
	for _, url := range uv.list("find-links") {
		r.addIndex(url, "", spec.Search{Pooled: true, Links: true}, file)
	}
	add := func(isDefault bool) {
		for _, index := range uv.list("index") {
			if (index.str("default") == "true") == isDefault {
				search := spec.Search{Pooled: pooled, Links: index.str("format") == "flat", Explicit: index.str("explicit") == "true", Replaces: isDefault}
				r.addIndex(index.at("url"), index.str("name"), search, file)
			}
		}
	}
	add(false)
	for _, url := range uv.list("extra-index-url") {
		r.addIndex(url, "", spec.Search{Pooled: pooled}, file)
	}
	add(true)
	r.addIndex(uv.at("index-url"), "", spec.Search{Pooled: pooled, Replaces: true}, file)
}

// poetrySources adds the primary ones first. Any of those turns the public index off, unless that is listed too.
func (p pyproject) poetrySources() {
	all := p.root.list("tool", "poetry", "source")
	withPublic := slices.ContainsFunc(all, func(index *value) bool {
		return strings.EqualFold(index.str("name"), "pypi") && index.at("url") == nil && index.str("priority") != "explicit"
	})
	isPrimary := func(index *value) bool {
		priority := cmp.Or(index.str("priority"), "primary")
		return (priority == "primary" || priority == "default") && index.str("secondary") != "true"
	}
	for _, index := range all {
		if isPrimary(index) {
			p.addIndex(index.at("url"), "", spec.Search{Pooled: true, Replaces: !withPublic}, p.file)
		}
	}
	for _, index := range all {
		if !isPrimary(index) {
			p.addIndex(index.at("url"), "", spec.Search{Explicit: index.str("priority") == "explicit"}, p.file)
		}
	}
}

// pipenvSources takes the first for the public index's stand-in. The others serve only the packages that name them.
func (r *reader) pipenvSources(all []*value, file source) {
	for i, index := range all {
		r.addIndex(index.at("url"), "", spec.Search{Replaces: i == 0, Explicit: i > 0}, file)
	}
}

// PublicIndex is the Place of a package that Poetry is told to take from the public index, which needs no address there.
const PublicIndex = "the public index"

// indexNamed gives the address of the index with that name, or "".
func indexNamed(name string, indexes []*value, dir string) string {
	for _, index := range indexes {
		if name != "" && strings.EqualFold(index.str("name"), name) && index.at("url") != nil {
			return requirement.PlaceOf(index.str("url"), dir)
		}
	}
	if strings.EqualFold(name, "pypi") {
		return PublicIndex
	}
	return ""
}
