package home

import (
	"slices"
	"strings"

	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// Graph says which of the installed packages need which.
func (s *Examined) Graph() pyenv.Graph {
	return s.Env.Graph(s.Sealed.Lock.Platform, s.Sealed.Spec.Extras())
}

// Packages lists what is installed, and why.
func (s *Examined) Packages() []report.Installed {
	return ListPackages(s.Env, s.Sealed.Lock.Platform, s.Sealed)
}

// ListPackages takes a nil manifest for someone else's environment.
func ListPackages(env *pyenv.Env, platform string, sealed *manifest.Manifest) []report.Installed {
	var wanted spec.Spec
	if sealed != nil {
		wanted = *sealed.Spec
	}
	requested := func(requests []spec.Request) map[*pyenv.Package]spec.Request {
		packages := map[*pyenv.Package]spec.Request{}
		for _, request := range requests {
			if pkg := env.Find(request.Manager, request.Name); pkg != nil {
				packages[env.Owner(pkg)] = request
			}
		}
		return packages
	}
	graph, asked, ofStack := env.Graph(platform, wanted.Extras()), requested(wanted.Asked), requested(wanted.Stack)
	list := []report.Installed{}
	for i := range env.Packages {
		pkg := &env.Packages[i]
		if pkg.FromConda {
			continue
		}
		limit, _ := wanted.Limit(pkg.Name)
		entry := report.Installed{Name: pkg.Name, Version: pkg.Version, Manager: pkg.Manager, Origin: report.Needed, Protected: limit.Specifier}
		for _, needer := range graph.NeededBy[pkg] {
			entry.NeededBy = append(entry.NeededBy, needer.Name)
		}
		slices.Sort(entry.NeededBy)
		switch {
		case sealed == nil && entry.NeededBy != nil:
		case sealed == nil || !isSealed(sealed, pkg):
			entry.Origin = report.ByHand
		case asked[pkg].Line != "":
			entry.Origin, entry.Request = report.Asked, asked[pkg].String()
		case ofStack[pkg].Line != "" || limit.Exact():
			entry.Origin = report.OfStack
		}
		list = append(list, entry)
	}
	slices.SortStableFunc(list, func(a, b report.Installed) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func isSealed(sealed *manifest.Manifest, pkg *pyenv.Package) bool {
	own := sealed.Find(pkg.Manager, pkg.Name)
	return own != nil && own.Metadata == pkg.Metadata
}
