package known

import (
	"strings"
	"sync"

	"metalready/assets"
	"metalready/probes/pep508"
)

var importNames = sync.OnceValue(func() (names struct {
	Vague   Names
	Modules map[string]string
}) {
	if err := assets.DecodeTOML("import-names.toml", &names); err != nil {
		panic(err) // it is built in, and a test reads it
	}
	return names
})

// Provider gives the package that holds a dotted module. Without sure, that is a guess from
// its name, and "" where the name is too common to guess from.
func Provider(module string) (name string, sure bool) {
	top, _, _ := strings.Cut(module, ".")
	for prefix := module; prefix != ""; prefix = prefix[:max(0, strings.LastIndex(prefix, "."))] {
		if name, listed := importNames().Modules[prefix]; listed {
			return name, true
		}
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
