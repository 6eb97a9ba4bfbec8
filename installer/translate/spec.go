package translate

import (
	"slices"
	"strings"

	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Start gives the resolver's input for a new environment.
func (t *Translation) Start() (input resolve.Input, err error) {
	main := t.Frameworks[0]
	if input.Previous, err = main.Choice.BareLock(pyenv.MinorVersion(t.Target.Python)); err != nil {
		return input, err
	}
	if input.Previous.MinOS != "" {
		input.Previous.MinOS = t.Target.System
		if pep508.Meets(main.lock.MinOS, ">"+t.Target.System) {
			input.Previous.MinOS = main.lock.MinOS
		}
	}
	input.Prefer, input.Era, input.Undated = map[string]string{}, t.Era, t.in.undated()
	input.Spec.Protected = []spec.Limit{{Name: "python", Specifier: "==" + t.Target.Python}}
	for _, f := range t.Frameworks {
		t.addFramework(&input, f)
	}
	t.AddTo(&input)
	return input, nil
}

func (t *Translation) addFramework(input *resolve.Input, f Framework) {
	own, _ := f.Release.Limits()
	recipe := f.Choice.SpecWith(f.Release, f.Framework)
	// What the stack's lock has is known to work with its own release, but may be too new for another.
	if f.lock.Version(own.Name) == f.Version.Version && t.Era.IsZero() {
		for _, wheel := range f.lock.Wheels {
			input.Prefer[wheel.Name] = wheel.Version
		}
	}
	if keras := f.lock.Version("keras"); keras != "" && f.Release.Keras == 0 && t.Era.IsZero() {
		input.Prefer["keras"] = keras // the last that this machine's back end can import
	}
	// Where the author leaves it open, the other packages may move it.
	input.Prefer[own.Name], own.Specifier = f.Version.Version, strings.Trim(own.Specifier+","+f.wanted, ",")
	switch {
	case f.advance != nil && !f.advance.settled:
		own.Specifier = ">=" + f.advance.floor + ",<=" + f.Version.Version
	case f.advance != nil || !f.kept || f.Release.Conda != nil:
		own.Specifier = "==" + f.Version.Version
	case stack.KinOf(f.ID) != nil && t.datesFramework(f): // or its undated companions would pull it up
		own.Specifier += ",<=" + f.Version.Version
	}
	if f.Release.Conda != nil {
		own.Name = known.CondaName(own.Name)
	}
	input.Previous.MinGlibc = max(input.Previous.MinGlibc, f.lock.MinGlibc)
	for _, limit := range append(recipe.Protected, own) {
		if _, has := input.Spec.Limit(limit.Name); !has {
			input.Spec.Protected = append(input.Spec.Protected, limit)
		}
	}
	for _, request := range recipe.Stack {
		if !slices.ContainsFunc(input.Spec.Stack, request.Same) {
			input.Spec.Stack = append(input.Spec.Stack, request)
		}
	}
}

// AddTo asks for the project's packages, and lets the resolver move those that it must.
func (t *Translation) AddTo(input *resolve.Input) {
	if input.Prefer == nil {
		input.Prefer = map[string]string{}
	}
	for _, r := range t.rows {
		if admitted := sources.Admitted(t.in.Offers(r.name), r.wanted); r.role == limiting && len(admitted) > 0 && !t.yields(r.name) {
			input.Prefer[r.name] = sources.AsOf(admitted, input.Era).Version
		}
	}
	// What the user has typed beside a list wins over the list's line for it.
	requests := slices.DeleteFunc(t.requests(), func(r spec.Request) bool { return slices.ContainsFunc(input.Changed, r.Same) })
	input.Firm, input.Changed = input.Changed, append(slices.Clone(input.Changed), requests...)
	input.Spec, input.Loose = input.Spec.With(requests...), true
	input.Spec.Sources = t.in.Sources
	t.addHashes(&input.Spec)
}

// requests asks for each package once, in the versions that all of its lines allow.
func (t *Translation) requests() (requests []spec.Request) {
	for _, r := range t.rows {
		if r.role != asked || t.putsOff(r) {
			continue
		}
		request := r.request
		if request.Manager == pyenv.Pip && !request.Direct {
			requirement, _ := pep508.Parse(request.Line)
			requirement.Specifier = t.wants(r.name)
			if t.yields(r.name) {
				requirement.Specifier = ""
			}
			request.Line = requirement.String()
		}
		if t.comesFromConda(r) {
			request = spec.Named(pyenv.Conda, r.name) // the framework's version decides its own
		}
		switch at := slices.IndexFunc(requests, request.Same); {
		case at < 0:
			requests = append(requests, request)
		case request.Manager == pyenv.Pip && !request.Direct && !requests[at].Direct:
			first, _ := pep508.Parse(requests[at].Line)
			second, _ := pep508.Parse(request.Line)
			first.Extras = slices.Compact(slices.Sorted(slices.Values(append(first.Extras, second.Extras...))))
			requests[at].Line = first.String()
		case request.Direct:
			requests[at] = request
		}
	}
	return requests
}

func (t *Translation) comesFromConda(r *row) bool {
	return slices.ContainsFunc(t.Frameworks, func(f Framework) bool { return f.Release.Conda != nil && f.hasCompanion(r.name) })
}

// Protect gives the limits of a resolved environment: its frameworks exactly, and what goes with them.
func (t *Translation) Protect(lock *lockfile.Lock, earlier []spec.Limit) (limits []spec.Limit) {
	var all []spec.Limit
	for _, f := range t.Frameworks {
		all = append(all, t.in.Stacks.SpecOf(lock, f.Framework).Protected...)
	}
	for _, limit := range append(all, earlier...) {
		if !slices.ContainsFunc(limits, func(other spec.Limit) bool { return other.Name == limit.Name }) {
			limits = append(limits, limit)
		}
	}
	return limits
}

// Unplanned lists the frameworks that a lock has because the project's packages need them.
func (t *Translation) Unplanned(lock *lockfile.Lock) (ids []string) {
	for _, wheel := range lock.Wheels {
		framework := frameworkNaming(wheel.Name)
		planned := func(f Framework) bool {
			own, _ := f.Release.Limits()
			return slices.Contains(framework.Distributions, own.Name)
		}
		if framework != nil && !framework.Incidental(lock.Version) && !slices.ContainsFunc(t.Frameworks, planned) && !slices.Contains(ids, framework.ID) {
			ids = append(ids, framework.ID)
		}
	}
	return ids
}
