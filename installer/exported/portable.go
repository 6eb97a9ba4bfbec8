package exported

import (
	"slices"
	"strings"

	"metalready/installer/handoff"
	"metalready/installer/stack"
	"metalready/probes/base/address"
	"metalready/probes/known"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

var platforms = []string{machine.AppleSiliconMac, machine.IntelMac, machine.IntelLinux}

// markers has one for each set of platforms, in their order. All three need none.
var markers = map[string]string{
	"osx-arm64":          "platform_machine == 'arm64'",
	"osx-64":             "sys_platform == 'darwin' and platform_machine == 'x86_64'",
	"linux-64":           "sys_platform == 'linux'",
	"osx-arm64 osx-64":   "sys_platform == 'darwin'",
	"osx-arm64 linux-64": "sys_platform != 'darwin' or platform_machine == 'arm64'",
	"osx-64 linux-64":    "platform_machine != 'arm64'",
}

// portable is a state, being worded for every platform.
type portable struct {
	*manifest.Manifest
	installed  *pyenv.Env
	stacks     stack.Catalogue
	frameworks []*workload.Framework // those that compute
	private    []string              // the packages that pip is not told of
}

// Portable words a state as an environment.yml that conda can solve on each platform.
func Portable(sealed *manifest.Manifest, installed *pyenv.Env, stacks stack.Catalogue) (file handoff.EnvironmentFile, err error) {
	p := portable{Manifest: sealed, installed: installed, stacks: stacks}
	for _, one := range sealed.Frameworks() {
		framework, err := workload.LoadFramework(one.Framework)
		if err != nil {
			return file, err
		}
		p.frameworks = append(p.frameworks, framework.Beneath(p.Lock.Stack))
		file.Variables = append(file.Variables, framework.VariablesFor(p.Lock.Stack, report.GPU)...)
	}
	shared, withheld := sharedVariables(sealed.Spec.Variables)
	file.Variables = append(slices.DeleteFunc(file.Variables, func(variable string) bool { return slices.Contains(shared, variable) }), shared...)
	if withheld != nil {
		file.Remarks = append(file.Remarks, "These variables are left out, since they may hold secrets: "+strings.Join(withheld, ", ")+".")
	}
	p.settlePrivate(&file)
	var lines []string
	where := map[string][]string{}
	for _, platform := range platforms {
		for _, line := range p.pipLines(platform) {
			if where[line] == nil {
				lines = append(lines, line)
			}
			where[line] = slices.Compact(append(where[line], platform))
		}
	}
	slices.Sort(lines)
	for _, line := range lines {
		marker := markers[strings.Join(where[line], " ")]
		if marker != "" && !strings.HasPrefix(line, "-e ") { // pip takes no marker there
			line += " ; " + marker
		}
		file.Pip = append(file.Pip, line)
	}
	file.Conda = p.condaLines()
	return file, nil
}

// settlePrivate keeps pip from taking a namesake for a package of a project's index, and keeps private addresses out.
func (p *portable) settlePrivate(file *handoff.EnvironmentFile) {
	for _, request := range p.Spec.Asked {
		if request.Direct && !address.IsWhole(request.String()) {
			p.private = append(p.private, request.Name)
			file.Remarks = append(file.Remarks, request.Name+" is left out, since its address may hold a secret: "+request.String()+".")
		}
	}
	for _, source := range spec.InUse(p.Spec.Sources) {
		var pins, names []string
		for _, wheel := range p.Lock.Wheels {
			if slices.Contains(source.Supplied, wheel.Name) {
				pins, names = append(pins, wheel.Name+"=="+wheel.Version), append(names, wheel.Name)
			}
		}
		place, whose := address.Public(source.Address), ""
		if !address.IsWhole(place) || !strings.HasPrefix(place, "http") {
			place, whose = "${PROJECT_INDEX}", " Set PROJECT_INDEX to its whole address, which may hold a secret and is left out."
		}
		option := "--index-url " + place
		if source.Links {
			option = "--no-index --find-links " + place
		}
		switch {
		case pins == nil:
		case len(pins) == len(p.Lock.Wheels):
			file.Pip = append(file.Pip, option)
			file.Remarks = append(file.Remarks, "The wheels come from the project's own index."+whose)
		default: // pip cannot be told to take only some names from an index
			p.private = append(p.private, names...)
			file.Remarks = append(file.Remarks, "The packages of the project's own index are left out, or pip might take a stranger's."+whose+
				" Add them with: pip install --no-deps --force-reinstall "+option+" "+strings.Join(pins, " "))
		}
	}
}

// condaLines names what was asked for and what Python imports, and leaves libraries to the solver.
// conda has no markers, and its platforms lag each other, so each gets its nearest version.
func (p portable) condaLines() []string {
	lines := []string{"python=" + pyenv.MinorVersion(p.Lock.Version("python"))}
	graph := p.installed.Graph(p.Lock.Platform, nil)
	for _, file := range p.Lock.Conda {
		pkg := p.installed.Find(pyenv.Conda, file.Name)
		asked := slices.ContainsFunc(p.Spec.Requests(), spec.Named(pyenv.Conda, file.Name).Same)
		// Such as a program that a wheel runs.
		unneeded := pkg != nil && !slices.ContainsFunc(graph.NeededBy[pkg], func(by *pyenv.Package) bool { return by.Manager == pyenv.Conda })
		imported := pkg != nil && slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return strings.HasSuffix(f.Path, ".dist-info/METADATA") })
		if file.Name != "python" && (asked || (unneeded || imported) && known.ForeignAs(pep508.Normalize(file.Name), true) == nil) {
			lines = append(lines, file.Name+"<="+file.Version)
		}
	}
	slices.Sort(lines[1:])
	return lines
}

// pipLines gives what one platform installs. Wheels for Intel Macs end years earlier than the
// rest, so from another platform those get only what was asked for, in the nearest versions.
func (p portable) pipLines(platform string) (lines []string) {
	own := platform == p.Lock.Platform
	nearest := !own && platform == machine.IntelMac
	unneeded := p.unneededOn(platform)
	for _, file := range p.Lock.Wheels {
		at := slices.IndexFunc(p.Spec.Requests(), spec.Named(pyenv.Pip, file.Name).Same)
		switch {
		case slices.Contains(p.private, file.Name):
		case !own && (p.lacksOn(platform, file.Name) || unneeded[file.Name] || nearest && at < 0):
		case at >= 0 && p.Spec.Requests()[at].Direct: // an index has no such package, or has a stranger's of that name
			request := p.Spec.Requests()[at]
			lines = append(lines, spec.Request{Line: request.Line, Editable: request.Editable}.String())
		case nearest:
			lines = append(lines, pep508.Requirement{Name: file.Name, Extras: p.Spec.Extras()[file.Name], Specifier: "<=" + public(file)}.String())
		case !own && platform == machine.IntelLinux && nameOnLinux(file.Name) != "":
			lines = append(lines, nameOnLinux(file.Name)+"=="+file.Version)
		default:
			lines = append(lines, file.Name+"=="+file.Version)
		}
	}
	if !own {
		lines = append(lines, p.recipeLines(platform, nearest)...)
	}
	return lines
}

// nameOnLinux gives Linux's name for a framework's distribution that only Macs have, or "".
func nameOnLinux(distribution string) string {
	for _, framework := range workload.Described() {
		if name := framework.OnLinux[distribution]; name != "" {
			return name
		}
	}
	return ""
}

func public(file lockfile.File) string {
	version, _, _ := strings.Cut(file.Version, "+")
	return version
}

// unneededOn names the wheels that are there only for the sake of the lock's own platform.
func (p portable) unneededOn(platform string) map[string]bool {
	var roots []*pyenv.Package
	for _, request := range p.Spec.Requests() {
		roots = append(roots, p.installed.Find(request.Manager, request.Name))
	}
	there, unneeded := p.installed.Graph(platform, p.Spec.Extras()).Closure(roots...), map[string]bool{}
	for pkg := range p.installed.Graph(p.Lock.Platform, p.Spec.Extras()).Closure(roots...) {
		if pkg.Manager == pyenv.Pip && !there[pkg] {
			unneeded[pkg.Name] = true
		}
	}
	return unneeded
}

// lacksOn reports whether a package is part of a framework, or of its way to the GPU, that another platform cannot have.
func (p portable) lacksOn(platform, name string) bool {
	return slices.ContainsFunc(p.frameworks, func(f *workload.Framework) bool {
		if name == f.GPUPackage { // what loads on an Intel Mac has a build for Apple silicon too
			return platform != machine.AppleSiliconMac
		}
		_, has := p.recipeOn(platform, f)
		return !has && (slices.Contains(f.Distributions, name) || known.RestsOn(name, f.ID))
	})
}

func (p portable) recipeOn(platform string, framework *workload.Framework) (stack.Choice, bool) {
	choice, err := p.stacks.Choose(framework.ID, machine.OfPlatform(platform))
	return choice, err == nil
}

// recipeLines gives what a platform's own recipe knows that a framework's metadata does not: an
// extra that it needs there, and with nearest its limits too.
func (p portable) recipeLines(platform string, nearest bool) (lines []string) {
	for _, framework := range p.frameworks {
		choice, has := p.recipeOn(platform, framework)
		if !has {
			continue
		}
		for _, line := range choice.PyPI {
			switch needed, _ := pep508.Parse(line); {
			case p.Lock.Find(pyenv.Pip, needed.Name) == nil:
			case len(needed.Extras) > 0:
				needed.Specifier = ""
				lines = append(lines, needed.String())
			case nearest && strings.HasPrefix(needed.Specifier, "<"):
				lines = append(lines, line)
			}
		}
	}
	return lines
}
