package network

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// condarc is what conda's and mamba's files say about the network. They are read here because
// mamba masks the passwords in its answers, and passes over a file that has a mistake.
// A map's entries have keys such as "proxy_servers https". The strongest file's values come first.
type condarc map[string][]setting

type shape struct {
	isMap  bool
	values yaml.Kind
	words  string
}

var (
	oneValue    = shape{false, yaml.ScalarNode, "one value"}
	list        = shape{false, yaml.SequenceNode, `a list, with "- " before each entry`}
	namedValues = shape{true, yaml.ScalarNode, `indented lines of the form "name: value"`}
	namedLists  = shape{true, yaml.SequenceNode, "indented names, each with a list"}

	condaKeys = map[string]shape{
		"channel_alias": oneValue, "ssl_verify": oneValue, "client_ssl_cert": oneValue, "client_ssl_cert_key": oneValue,
		"channels": list, "default_channels": list, "custom_channels": namedValues, "proxy_servers": namedValues,
		"custom_multichannels": namedLists, "mirrored_channels": namedLists,
	}
	condaAliases = map[string]string{
		"channel": "channels", "verify_ssl": "ssl_verify", "client_cert": "client_ssl_cert", "client_cert_key": "client_ssl_cert_key",
	}
)

// readCondarc merges files, the weakest first, and then the variables.
func readCondarc(files []string) (condarc, error) {
	rc, final := condarc{}, map[string]bool{}
	for _, file := range files {
		entries, err := readYAML(file)
		if err != nil {
			return nil, err
		}
		for pair := range slices.Chunk(entries, 2) {
			key := cmp.Or(condaAliases[pair[0].Value], pair[0].Value)
			want, known := condaKeys[key]
			if !known || final[key] {
				continue
			}
			final[key] = strings.Contains(pair[0].LineComment+pair[1].LineComment, "#!final")
			if !rc.take(file, key, pair[1], want) {
				return nil, mistake(placeIn(file, pair[0].Line), key+" must be "+want.words)
			}
		}
	}
	for key, want := range condaKeys {
		given := firstSet(variable("MAMBA_"+strings.ToUpper(key)), variable("CONDA_"+strings.ToUpper(key)))
		if given.text == "" || want.isMap || final[key] {
			continue
		}
		texts := []string{given.text}
		if want == list {
			texts = strings.Split(given.text, ",")
		}
		for _, text := range slices.Backward(texts) {
			rc[key] = slices.Insert(rc[key], 0, setting{expand(strings.TrimSpace(text)), given.place})
		}
	}
	return rc, nil
}

// take puts a node's values before those of weaker files, and reports whether it has the right shape.
func (rc condarc) take(file, key string, node *yaml.Node, want shape) bool {
	node = cmp.Or(node.Alias, node)
	switch {
	case node.Tag == "!!null":
	case want.isMap && node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			delete(rc, key+" "+pair[0].Value)
			if !rc.take(file, key+" "+pair[0].Value, pair[1], shape{values: want.values}) {
				return false
			}
		}
	case want.isMap || node.Kind != want.values:
		return false
	case node.Kind == yaml.ScalarNode:
		rc[key] = slices.Insert(rc[key], 0, setting{expand(node.Value), placeIn(file, node.Line)})
	default:
		for _, entry := range slices.Backward(node.Content) {
			if !rc.take(file, key, entry, oneValue) {
				return false
			}
		}
	}
	return true
}

func (rc condarc) one(key string) setting { return firstSet(rc[key]...) }

var variableUse = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// expand leaves a variable that is not set as it is written, as conda does.
func expand(text string) string {
	return variableUse.ReplaceAllStringFunc(text, func(use string) string {
		if value, set := os.LookupEnv(strings.Trim(use, "${}")); set {
			return value
		}
		return use
	})
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readYAML gives a file's keys and values in turn, and none if it is absent.
func readYAML(file string) ([]*yaml.Node, error) {
	if !isFile(file) {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, mistake(file, "it cannot be read: "+failure.Err.Error())
	}
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil {
		return nil, mistake(placeIn(file, firstBadLine(string(data))), "it is not valid YAML. Look at its indentation, colons, quotes and brackets")
	}
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return nil, nil
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode {
		return nil, mistake(placeIn(file, top.Line), `a setting must have the form "name: value"`)
	}
	return top.Content, nil
}

// firstBadLine is the line after the longest start that holds settings. The parser's own number
// is often that of the block around the mistake.
func firstBadLine(text string) int {
	lines := slices.Collect(strings.Lines(text))
	for count := len(lines) - 1; count > 0; count-- {
		var start map[string]any
		if yaml.Unmarshal([]byte(strings.Join(lines[:count], "")), &start) == nil {
			return count + 1
		}
	}
	return 1
}

// BlameCondarc gives the mistake that made a conda fail with that output although it had an empty
// home, or nil if there is none.
func BlameCondarc(base, output string) error {
	for _, file := range SharedCondarcs(base) {
		entries, err := readYAML(file)
		if err != nil {
			return err
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(entries, 2) {
			key, place := pair[0].Value, placeIn(file, pair[0].Line)
			if seen[key] {
				return mistake(place, key+" is given twice")
			}
			if seen[key] = true; strings.Contains(output, "Parameter "+key+" ") {
				return mistake(place, "conda does not accept that value of "+key)
			}
		}
	}
	return nil
}
