package known

import (
	"slices"
	"strings"
	"sync"

	"metalready/assets"
	"metalready/probes/pep508"
)

var importNames = sync.OnceValue(func() (names struct {
	Vague   Names
	Same    []string
	Modules map[string]string
	Likely  map[string]string
}) {
	if err := assets.DecodeTOML("import-names.toml", &names); err != nil {
		panic(err) // it is built in, and a test reads it
	}
	return names
})

var providers = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, module := range importNames().Same {
		names[pep508.Normalize(module)] = true
	}
	for _, name := range importNames().Modules {
		names[name] = true
	}
	for _, name := range importNames().Likely {
		names[name] = true
	}
	return names
})

// IsWellKnown reports whether one of the tables has a package of this normalised name.
func IsWellKnown(name string) bool {
	_, listed := All()[RealName(name)]
	return listed || providers()[name] || KindOf(name) == Python || ForeignAs(name, false) != nil || CounterpartOf(name, false) != nil
}

// Provider gives the package that holds a dotted module. Without sure, that is a guess from
// its name, and "" where the name is too common to guess from.
func Provider(module string) (name string, sure bool) {
	top, _, _ := strings.Cut(module, ".")
	for prefix := module; prefix != ""; prefix = prefix[:max(0, strings.LastIndex(prefix, "."))] {
		if name, listed := importNames().Modules[prefix]; listed {
			return name, true
		}
	}
	if slices.Contains(importNames().Same, top) {
		return pep508.Normalize(top), true
	}
	if name, listed := importNames().Likely[top]; listed {
		return name, false
	}
	name = RealName(pep508.Normalize(top))
	if _, listed := All()[name]; listed || table().Conda.Same.Has(name) || ForeignAs(name, false) != nil {
		return name, true
	}
	if importNames().Vague.Has(name) || top == "google" || strings.HasPrefix(top, "_") {
		return "", false
	}
	return name, false
}
