package translate

import (
	"net/url"
	"regexp"
	"slices"

	"metalready/installer/stack"
	"metalready/probes/base/address"
	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/pep508"
	"metalready/probes/project"
)

var (
	// The paths under which the makers of PyTorch, JAX and their add-ons serve a build for each kind of processor.
	buildsPath = regexp.MustCompile(`^/whl/((nightly|test|lts/[\d.]+)/)?((cpu|xpu|cu\d{2,3}|rocm[\d.]+)(/torch_\w+\.html)?|torch_\w+\.html|torch-[\d.]+(\+|%2B)\w+\.html)/?$|` +
		`^/jax-releases/|^/(mmcv/dist|detectron2/wheels|wheels(/torch-[\d.]+)?|pytorch-wheels|[\w-]+/whl)/(cu\d{2,3}|rocm[\d.]+)(/|$)`)
	// NVIDIA's public indexes have no path to tell them by.
	nvidiasHost = regexp.MustCompile(`^pypi\.(ngc\.)?nvidia\.`)
)

// servesOtherMachines reports whether an index is known to exist for builds that no Mac can use.
func servesOtherMachines(place string) bool {
	parsed, err := url.Parse(address.WithoutLogin(place))
	return err == nil && parsed.Host != "" && (buildsPath.MatchString(parsed.EscapedPath()) || nvidiasHost.MatchString(parsed.Host))
}

// Sources gives a project's own indexes, as its tool would search them on a platform. public is
// pip's default index, for which the user's own settings stand in.
func Sources(p *project.Project, platform, public string) []spec.Source {
	list := sourceList{public: public}
	replaced, withPublic := false, false
	for _, line := range p.Lines {
		switch {
		case line.Kind == project.Option:
			replaced = replaced || line.Search.Replaces
		case line.Kind != project.Index || servesOtherMachines(line.Place):
		case list.isPublic(line.Place):
			withPublic = withPublic || !line.Search.Explicit
		default:
			list.add(line, p)
		}
	}
	var fromPublic []string
	for _, line := range p.Lines {
		switch {
		case line.Kind != project.Pip || line.Place == "" || !mayApply(line.Marker, platform) || servesOtherMachines(line.Place):
		case list.isPublic(line.Place):
			fromPublic = append(fromPublic, line.Name)
		default:
			source := list.at(line.Place)
			source.Assigned = append(source.Assigned, line.Name)
		}
	}
	// An explicit index with no package here is never contacted.
	all := slices.DeleteFunc(list.all, func(source spec.Source) bool { return source.Explicit && source.Assigned == nil })
	for i := range all {
		all[i].Except = slices.Concat(all[i].Except, fromPublic)
		all[i].Replaces = (all[i].Replaces || replaced) && !withPublic
	}
	return all
}

type sourceList struct {
	all    []spec.Source
	public string
}

func (l *sourceList) isPublic(place string) bool {
	return place == project.PublicIndex || address.Same(place, l.public)
}

// at finds or adds a source. One that only a package's line names is explicit.
func (l *sourceList) at(place string) *spec.Source {
	at := slices.IndexFunc(l.all, func(source spec.Source) bool { return address.Same(source.Address, place) })
	if at < 0 {
		at, l.all = len(l.all), append(l.all, spec.Source{Address: place, Search: spec.Search{Explicit: true}})
	}
	source := &l.all[at]
	if address.WithoutLogin(place) != place {
		source.Address, source.NeedsLogin = place, true
	}
	return source
}

func (l *sourceList) add(line project.Line, p *project.Project) {
	source := l.at(line.Place)
	if isNew := source.Explicit; isNew {
		source.Name, source.Search = line.Name, line.Search
		source.Except = othersThan(line.Serves, p)
	}
	source.Replaces = source.Replaces || line.Search.Replaces
	source.Except = slices.DeleteFunc(source.Except, func(name string) bool { return line.Serves == nil || slices.Contains(line.Serves, name) })
}

// othersThan lists what an index must not serve if one command names it for some packages alone:
// what the rest of the project asks for, and what the stacks are made of.
func othersThan(served []string, p *project.Project) []string {
	if served == nil {
		return nil
	}
	others := stack.Used()
	for _, line := range p.Lines {
		if line.Kind == project.Pip {
			others = append(others, line.Name)
		} else if name, _ := known.Provider(line.Name); line.Kind == project.Import && name != "" {
			others = append(others, name)
		}
	}
	return others
}

func mayApply(marker, platform string) bool {
	return slices.ContainsFunc(stack.Pythons(), func(python string) bool {
		applies, _ := pep508.NewTarget(platform, python+".99").Applies(marker, "")
		return applies
	})
}

// readIndex settles the line that names an index.
func (r *row) readIndex(in Input) {
	at := slices.IndexFunc(in.Sources, func(source spec.Source) bool { return address.Same(source.Address, r.Place) })
	switch r.name = ""; {
	case servesOtherMachines(r.Place):
		r.settle(report.Dropped, "That index serves builds for other machines, and is not contacted.")
	case at < 0 && r.Search.Explicit:
		r.settle(report.Dropped, "No package comes from that index here, so it is not contacted.")
	case at < 0:
		r.settle(report.Kept, "That is the public index, so your own settings say where it is.")
	case in.Sources[at].Declined:
		r.settle(report.Replaced, "You chose your own index in its place.")
	case in.Sources[at].Explicit:
		r.settle(report.Kept, "The packages that are assigned to it come only from there.")
	default:
		r.settle(report.Kept, "Every package that it has comes only from there.")
	}
}

// refuseNamesake is for a package that is assigned to an index which is dropped.
func (r *row) refuseNamesake() {
	if r.Kind != project.Pip || r.role != asked || !servesOtherMachines(r.Place) {
		return
	}
	if _, wellKnown := known.Provider(r.name); !wellKnown && !stack.Uses(r.name) {
		r.settle(report.Manual, "Its index serves builds for other machines, and a package of that name elsewhere may be a stranger's. "+
			"If it is not, run `metalready add %s`.", r.name)
	}
}

// confinedTo gives the host of the project's source to which a name is held although that lacks it, or "".
func (t *Translation) confinedTo(name string) string {
	for _, source := range spec.InUse(t.in.Sources) {
		if slices.Contains(source.Assigned, name) || slices.Contains(source.Supplied, name) || source.Replaces && !slices.Contains(source.Except, name) {
			return network.HostOf(source.Address)
		}
	}
	return ""
}
