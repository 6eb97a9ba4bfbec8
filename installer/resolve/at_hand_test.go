package resolve

import (
	"slices"
	"testing"

	"metalready/installer/wheels"
	"metalready/probes/base/lists"
	"metalready/probes/model/lockfile"
	"metalready/probes/pyenv"
)

func TestOnlyWhatHeldPackagesMeetIsKeptFromUV(t *testing.T) {
	held := map[string]pyenv.Package{
		"a":    {Version: "2", Requires: []string{"b>=1", `fast; extra == "speed"`, `win; sys_platform == "win32"`, `absent; extra == "all"`}},
		"b":    {Version: "1.5", Requires: []string{"a"}},
		"fast": {Version: "1"},
	}
	for _, c := range []struct {
		line, constraint string
		want             []string // nil where uv has to be asked
	}{
		{line: "a", want: []string{"a", "b"}},
		{line: "A[speed]>=2", constraint: "absent<1", want: []string{"a", "b", "fast"}},
		{line: "a[all]"},
		{line: "a<2"},
		{line: "new"},
		{line: "a @ https://example.test/a.whl"},
		{line: "a", constraint: "b<1.5"},
	} {
		request := wheels.Request{
			Target:       &lockfile.Lock{Platform: "osx-arm64", Conda: []lockfile.File{{Name: "python", Version: "3.12.1"}}},
			Requirements: []string{c.line}, Known: func(string, string) bool { return true },
		}
		if c.constraint != "" {
			request.Constraints = []string{c.constraint}
		}
		files, open := setAsideMet(request, held)
		if got := lists.Map(files, func(f lockfile.File) string { return f.Name }); !slices.Equal(got, c.want) || (open == nil) == (c.want == nil) {
			t.Errorf("%+v gave %v, and left %v", c, got, open)
		}
	}
}
