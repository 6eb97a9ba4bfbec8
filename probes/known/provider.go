package known

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"metalready/probes/base/lazy"
	"metalready/probes/pep508"
)

type importTable struct {
	Vague   Names
	Same    []string
	Aliases map[string]string
	Modules map[string]string
	Likely  map[string]string
}

var importNames = lazy.Table[importTable]("import-names.toml")

var providers = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, module := range importNames().Same {
		names[pep508.Normalize(module)] = true
	}
	for _, packages := range []map[string]string{importNames().Modules, importNames().Likely} {
		for _, name := range packages {
			names[name] = true
		}
	}
	return names
})

// RealName gives the package that people mean by a normalised name.
func RealName(typed string) string { return cmp.Or(importNames().Aliases[typed], typed) }

// hasEntry reports whether a package has an entry of its own, or an alias.
func hasEntry(name string) bool {
	_, listed := All()[name]
	return listed || slices.Contains(slices.Collect(maps.Values(importNames().Aliases)), name)
}

// IsWellKnown reports whether one of the tables has a package of this normalised name.
func IsWellKnown(name string) bool {
	return hasEntry(RealName(name)) || providers()[name] || KindOf(name) == Python || ForeignAs(name, false) != nil || CounterpartOf(name, false) != nil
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
	if hasEntry(name) || table().Conda.Same.Has(name) || ForeignAs(name, false) != nil {
		return name, true
	}
	if importNames().Vague.Has(name) || top == "google" || strings.HasPrefix(top, "_") {
		return "", false
	}
	return name, false
}
