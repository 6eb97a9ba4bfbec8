package network

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"metalready/probes/base/address"
	"metalready/probes/base/lists"
)

// takeFromUV follows uv's settings where pip's main index is still the public one: uv's default
// index takes its place, and uv's further ones are asked first. Otherwise it words those that stay unused.
func (s *PipSettings) takeFromUV(indexes []setting) (err error) {
	pipHasMirror := !address.Same(indexes[0].text, s.Public)
	mirror, further, err := readUV()
	switch {
	case err != nil && pipHasMirror:
		return nil // those settings would not have counted
	case err != nil:
		return err
	case !pipHasMirror:
		indexes[0] = firstSet(mirror, indexes[0])
		s.First, err = addresses(further)
		return err
	}
	for _, index := range append(further, mirror) {
		if index.text != "" && !slices.ContainsFunc(indexes, func(used setting) bool { return address.Same(used.text, index.text) }) {
			s.Unused = append(s.Unused, fmt.Sprintf("uv's index at %s (%s) is not used, since pip's settings name an index-url.", HostOf(index.text), index.place))
		}
	}
	return nil
}

// readUV reads the indexes in uv's variables, and in the user's and the system's uv.toml.
func readUV() (mirror setting, further []setting, err error) {
	mirror = namedIndex(firstSet(variable("UV_DEFAULT_INDEX"), variable("UV_INDEX_URL")))
	for _, given := range []setting{variable("UV_INDEX"), variable("UV_EXTRA_INDEX_URL")} {
		for _, text := range strings.Fields(given.text) {
			further = append(further, namedIndex(setting{text, given.place}))
		}
	}
	for _, file := range uvFiles() {
		type oldStyle struct {
			Main  string   `toml:"index-url"`
			Extra []string `toml:"extra-index-url"`
		}
		var config struct {
			oldStyle
			Pip   oldStyle
			Index []struct {
				Name, URL         string
				Default, Explicit bool
			}
		}
		data, _ := os.ReadFile(file)
		if err := toml.Unmarshal(data, &config); err != nil {
			line := 0
			if failure, ok := errors.AsType[*toml.DecodeError](err); ok {
				line, _ = failure.Position()
			}
			return setting{}, nil, mistake(placeIn(file, line), "it is not valid TOML, or a value is of the wrong kind")
		}
		placed := func(text string) setting { return setting{text, placeOf(text, "UV_", []string{file})} }
		for _, index := range config.Index {
			if index.Default {
				mirror = firstSet(mirror, placed(WithLoginOf(index.Name, index.URL)))
			} else if !index.Explicit { // which serves only the projects that name it
				further = append(further, placed(WithLoginOf(index.Name, index.URL)))
			}
		}
		mirror = firstSet(mirror, placed(config.Pip.Main), placed(config.Main))
		further = slices.Concat(further, lists.Map(config.Pip.Extra, placed), lists.Map(config.Extra, placed))
	}
	return mirror, further, nil
}

var indexName = regexp.MustCompile(`^([\w.-]+)=(.*)`)

// namedIndex reads a variable's "address" or "name=address".
func namedIndex(index setting) setting {
	if match := indexName.FindStringSubmatch(index.text); match != nil {
		return setting{WithLoginOf(match[1], match[2]), index.place}
	}
	return index
}

// WithLoginOf adds to an index's address the login that uv's variables hold for its name.
func WithLoginOf(name, index string) string {
	prefix := "UV_INDEX_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
	user, password := os.Getenv(prefix+"_USERNAME"), os.Getenv(prefix+"_PASSWORD")
	parsed, err := parseAddress(index)
	if err != nil || user+password == "" {
		return index
	}
	parsed.User = url.UserPassword(user, password)
	return parsed.String()
}
