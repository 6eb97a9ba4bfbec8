package resolve

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

const scipyTrap = "macOS 27 refuses the wheels of SciPy 1.15 (macos 27.0 with scipy 1.15.3)"

func TestTheResolverKeepsOutOfKnownTraps(t *testing.T) {
	resolver, bare := realResolver(t)
	bare.Platform, bare.MinOS = machine.AppleSiliconMac, "12.0"
	for _, c := range []struct {
		macOS, installed, asked string // ^ upgrades
		loose                   bool
		want, said              string
	}{
		{macOS: "26.5", asked: "stats", want: "scipy 1.15.3, stats 1.0"},
		{asked: "stats", want: "scipy 1.14.1, stats 1.0", said: "scipy is 1.14.1, not 1.15.3. " + scipyTrap},
		{asked: "scipy", want: "scipy 1.14.1 | scipy is 1.14.1, not the newest, 1.15.3: " + scipyTrap},
		{asked: "scipy==1.15.3", want: "scipy-unloadable scipy==1.15.3"},
		{asked: "plain strict", want: "scipy-unloadable strict"},
		{installed: "scipy-1.14.1", asked: "^scipy", want: " | scipy is 1.14.1, not the newest, 1.15.3: " + scipyTrap},
		{installed: "scipy-1.15.3 stats-1.0", asked: "mover<2", want: "mover 1.0, scipy 1.14.1", said: scipyTrap},
		{installed: "scipy-1.15.3 strict-1.0", asked: "mover<2", want: "mover 1.0", said: "This remains"},
		{asked: "torch==2.2.2 numpy<2.1", want: "numpy 1.26, torch 2.2.2 | numpy is 1.26, not the newest, 2.0.5", said: "NumPy 2"},
		{asked: "torch==2.2.2 torchvision==0.12.0", want: "torch-companion-mismatch torchvision==0.12.0"},
		{asked: "tensorflow transformers", want: "keras 3.0, tensorflow 2.18.1, tf-keras 2.18.0, transformers 4.50", said: "tf-keras comes too"},
		{loose: true, asked: "scipy==1.15.3", want: "scipy 1.14.1", said: "scipy: " + scipyTrap},
		{loose: true, asked: "torch==2.2.2 numpy<2.1 scipy==1.15.3", want: "numpy 1.26, scipy 1.14.1, torch 2.2.2", said: "scipy: " + scipyTrap},
		{loose: true, asked: "scipy", want: "scipy 1.14.1", said: "scipy: 1.15.3 is held back: " + scipyTrap},
		{loose: true, asked: "strict mover==1.0", want: "mover 1.0", said: "left: strict"},
		{loose: true, asked: "torch==2.2.2 torchvision==0.12.0", want: "torch 2.2.2, torchvision 0.17.2", said: "torchvision: This torchvision was built for another"},
	} {
		resolver.OSVersion = cmp.Or(c.macOS, "27.0")
		input := Input{Previous: bare.Clone(), Installed: &pyenv.Env{Prefix: "/nowhere"}, Loose: c.loose}
		for _, release := range strings.Fields(c.installed) {
			name, version, _ := strings.Cut(release, "-")
			input.Previous.Wheels = append(input.Previous.Wheels, lockfile.File{Name: name, Version: version, SHA256: "locked"})
			input.Installed.Packages = append(input.Installed.Packages, pyenv.Package{Name: name, Version: version, Manager: pyenv.Pip, Requires: published[release]})
			input.Spec = input.Spec.With(spec.Named(pyenv.Pip, name))
		}
		input.ask(c.asked)
		result, err := resolver.Resolve(t.Context(), input)
		if got := describe(result, err); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v gave %s", c, got)
		}
		if err == nil && !strings.Contains(everythingSaid(result), c.said) {
			t.Errorf("%+v said %s", c, everythingSaid(result))
		}
	}
}

func everythingSaid(result *Result) string {
	said := slices.Clone(result.Notes)
	for _, name := range slices.Sorted(maps.Keys(result.Why)) {
		said = append(said, name+": "+result.Why[name])
	}
	for _, conflict := range result.Left {
		said = append(said, "left: "+conflict.Name)
	}
	return strings.Join(said, " | ")
}
