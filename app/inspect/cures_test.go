package inspect

import (
	"strings"
	"testing"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/probes/machine"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// jaxClinic is that of an environment with a pinned JAX, which has one requirement.
func jaxClinic(need string) clinic {
	h := &home.Home{}
	h.Machine = func() machine.Machine { return machine.Machine{} }
	return clinic{
		Inspector: &Inspector{Home: h},
		target:    home.Target{Path: "/envs/a", Record: &state.Record{Name: "a"}},
		seen: &home.Examined{
			Sealed: &manifest.Manifest{Spec: &spec.Spec{Protected: []spec.Limit{{Name: "jax", Specifier: "==0.12.1"}}}},
			Env: &pyenv.Env{Python: "3.12.15", Packages: []pyenv.Package{
				{Manager: pyenv.Pip, Name: "jax", Version: "0.12.1", Requires: []string{need}},
				{Manager: pyenv.Pip, Name: "numpy", Version: "2.6.0"},
				{Manager: pyenv.Pip, Name: "transformers", Version: "4.46.3"},
			}},
		},
	}
}

func offered(c clinic, id, line string) string {
	var commands []string
	for _, action := range c.fit(report.Action{ID: id, Packages: []string{line}}) {
		commands = append(commands, action.Command)
	}
	return strings.Join(commands, "; ")
}

func TestAReleaseThatThePinnedFrameworkRefusesIsNotOffered(t *testing.T) {
	const add = "metalready add --env a 'numpy<2'"
	for need, want := range map[string]string{
		"numpy>=2.2":                         "metalready setup --project FOLDER",
		"numpy>=1.26":                        add,
		"numpy>=2.2; extra == 'newest'":      add,
		"numpy>=2.2; python_version>='3.13'": add,
		"scipy>=2.2":                         add,
	} {
		if got := offered(jaxClinic(need), report.ActionAdd, "numpy<2"); got != want {
			t.Errorf("beside %q: got %q, want %q", need, got, want)
		}
	}
}

func TestAProjectsEnvironmentIsNotSentToBeBuiltAgain(t *testing.T) {
	c := jaxClinic("numpy>=2.2")
	c.target.Record.Project = &spec.Project{}
	if got := c.fit(report.Action{ID: report.ActionProject}); got != nil {
		t.Errorf("got %+v", got)
	}
	for line, want := range map[string]string{"jax<0.6": "metalready add --env a 'jax<0.6'", "numpy<2": ""} {
		if got := offered(c, report.ActionAdd, line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestAnUpgradeGoesPastTheUsersOwnPin(t *testing.T) {
	for asked, want := range map[string]string{
		"transformers==4.46.3": "metalready add --env a 'transformers>4.46.3'",
		"transformers>=4":      "metalready upgrade --env a transformers",
	} {
		c := jaxClinic("numpy")
		c.seen.Sealed.Spec.Asked = []spec.Request{{Manager: pyenv.Pip, Name: "transformers", Line: asked}}
		if got := offered(c, report.ActionUpgrade, "transformers"); got != want {
			t.Errorf("asked for as %s: got %q, want %q", asked, got, want)
		}
	}
}
