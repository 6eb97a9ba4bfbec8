package pep508

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	_ "metalready/probes/sharedtest/seeded"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]Requirement{
		"Typing_Extensions":                    {Name: "typing-extensions"},
		"numpy (<2.1.0, >=1.26.0)":             {Name: "numpy", Specifier: "<2.1.0,>=1.26.0"},
		`jax[cpu, Dev_X]==0.4.*; extra == "a"`: {Name: "jax", Extras: []string{"cpu", "dev-x"}, Specifier: "==0.4.*", Marker: `extra == "a"`},
		"a @ file:///a.whl ; os_name=='nt'":    {Name: "a", URL: "file:///a.whl", Marker: "os_name=='nt'"},
	} {
		got, err := Parse(line)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", line, err, diff)
		}
	}
	for _, line := range []string{"", "-r x.txt", "../pkg", "two words", "a>=1\nb"} {
		if _, err := Parse(line); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}

func TestVersions(t *testing.T) {
	for _, c := range []struct {
		version, specifier string
		want               bool
	}{
		{"2.16.0rc0", ">=2.15", true}, {"2.16.0rc0", ">=2.16.0", false}, {"15.0.6.1", ">=13.0.0", true},
		{"2.0.2", "<2", false}, {"1.26.4", "~=1.23", true}, {"4.21.0", "!=4.21.0,<6.0.0dev", false},
		{"2.2.2+cpu", "==2.2.2", true}, {"2.11.1", "==2.11.*", true}, {"junk", ">=1", false},
		{"2.0.1", "~=2.0.0rc1", true}, {"2.0.1", "~=2.0.0-RC.1", true}, {"2.1", "~=2.0.0rc1", false}, {"2.0", "==2.0.0.*", true},
		{"2", "!=2.0.*", false}, {"2025.5", "==2025.05.*", true}, {"1!2.0", "==2.*", false}, {"2.0rc1", "<2", false},
		{"2.0.post1", ">2", false}, {"2.0.post1", ">2.0rc1", true}, {"2.0+cpu", ">2", false}, {"2.0+cpu", "<=2", true},
		{"2.0+cpu-01", "==2+CPU.1", true}, {"2.0", "==2+cpu", false}, {"junk", "===JUNK", true}, {"2.0", "===2", false},
		{"2.0", ">=1.*", false}, {"2.0", "~=2", false},
	} {
		if got := Meets(c.version, c.specifier); got != c.want {
			t.Errorf("%s %s: got %v", c.version, c.specifier, got)
		}
	}
}

func TestMarkersUseTheTargetNotThisMachine(t *testing.T) {
	mac := NewTarget("osx-arm64", "3.10.4")
	for marker, want := range map[string]bool{
		`platform_system == "Darwin" and platform_machine == "arm64"`: true,
		`platform_machine != "arm64" or platform_system != "Darwin"`:  false,
		`python_version > "3.9"`:   true,
		`"3.11" <= python_version`: false,
		`os_name == "nt" and python_version > "3" or sys_platform=='darwin'`: true,
		`os_name == "nt" and (python_version > "3" or os_name == 'posix')`:   false,
		`sys_platform not in "linux win32"`:                                  true,
		`extra == "and-cuda"`:                                                false,
	} {
		if got, err := mac.Applies(marker, ""); err != nil || got != want {
			t.Errorf("%s: got %v, %v", marker, got, err)
		}
	}
	for _, marker := range []string{`(os_name == "posix"`, `nonsense == "1"`, `os_name`, `os_name == "a" "b"`} {
		if _, err := mac.Applies(marker, ""); err == nil {
			t.Errorf("%s was accepted", marker)
		}
	}
}

func TestPythonVersionsCompareAsNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		have, want := rapid.IntRange(0, 30).Draw(t, "have"), rapid.IntRange(0, 30).Draw(t, "want")
		got, err := NewTarget("linux-64", fmt.Sprintf("3.%d.1", have)).Applies(fmt.Sprintf(`python_version < "3.%d"`, want), "")
		if err != nil || got != (have < want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func FuzzRequirement(f *testing.F) {
	f.Add(`a[b]>=1,<2; (python_version < "3.9" or extra == 'x') and os_name not in "nt"`)
	f.Fuzz(func(t *testing.T, line string) {
		requirement, err := Parse(line)
		if err == nil && (requirement.Name == "" || requirement.Name != Normalize(requirement.Name)) {
			t.Errorf("bad name %q", requirement.Name)
		}
		Meets("1.0", requirement.Specifier)
		if ok, err := NewTarget("osx-64", "3.9.1").Applies(requirement.Marker, ""); ok && err != nil {
			t.Error("an unreadable marker applied")
		}
	})
}

func TestACeilingUnderAFloorLeavesNoVersion(t *testing.T) {
	for _, c := range []struct {
		specifier, other string
		want             bool
	}{
		{"<2", ">=2.2", true}, {"<2", "<3,>=2.0", true}, {">=1,<=1.9", ">2", true},
		{"<=2", ">=2", false}, {"<2", ">=1.26", false}, {"<2", "", false}, {"", ">=2", false}, {"<x", ">=2", false},
	} {
		if got := EndsBelow(c.specifier, c.other); got != c.want {
			t.Errorf("%q under %q: %t", c.specifier, c.other, got)
		}
	}
}
