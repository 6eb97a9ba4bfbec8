package resolve

import (
	"context"
	"testing"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

func TestCompilingIsTheLastResort(t *testing.T) {
	resolver, lock := realResolver(t)
	bare := spec.Spec{Stack: []spec.Request{spec.Named(pyenv.Conda, "python")}}
	resolver.HasCompiler = func(context.Context) bool { return true }
	for asked, want := range map[string]string{
		"fast>=2": "fast 2.0 to build",
		"singer":  "singer 1.0, voice 1.0 to build",
		"fast":    "fast 1.0 | fast is 1.0, not the newest, 2.0: fast would need a compiler",
	} {
		input := Input{Previous: lock, Spec: bare}
		input.ask(asked)
		if got := describe(resolver.Resolve(t.Context(), input)); got != want {
			t.Errorf("%q gave %q, not %q", asked, got, want)
		}
	}

	resolver.HasCompiler, lock.Platform, lock.MinOS = nil, machine.AppleSiliconMac, "14.0"
	input := Input{Previous: lock, Spec: bare, Loose: true}
	input.ask("singer")
	result, err := resolver.Resolve(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	findings := result.CompilerFindings()
	if len(findings) != 1 || len(findings[0].Cures) != 1 || findings[0].Cures[0].ID != report.ActionCompiler {
		t.Errorf("a Mac without Apple's tools gets %+v", findings)
	}
}
