package lockfile

import (
	"errors"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/pyenv"
)

func sound() *Lock {
	sum := strings.Repeat("a", 64)
	return &Lock{
		Header: stored.Header{Format: Format},
		Conda:  []File{{Name: "python", Version: "3.12.4", Build: "h1_0", Subdir: "noarch", File: "p.conda", Size: 1, SHA256: sum}, {Name: "graphviz", Version: "12", Build: "0", Subdir: "noarch", File: "g.conda", Size: 1, SHA256: sum}},
		Wheels: []File{{Name: "graphviz", Version: "0.21", File: "g.whl", Size: 1, SHA256: sum}},
		UV:     &File{Name: "uv", Version: "1", File: "uv.whl", Size: 1, SHA256: sum},
	}
}

func TestOnlyASafeAndCompleteLockIsValid(t *testing.T) {
	if err := sound().Validate(); err != nil {
		t.Fatal(err)
	}
	for name, spoil := range map[string]func(*Lock){
		"a build that leaves its folder": func(l *Lock) { l.Conda[0].Build = "0/../../x" },
		"no build":                       func(l *Lock) { l.Conda[0].Build = "" },
		"a conda package as a wheel":     func(l *Lock) { l.Conda[0].Subdir = "" },
		"a wheel as a conda package":     func(l *Lock) { l.Wheels[0].Subdir = "noarch" },
		"wheels without uv":              func(l *Lock) { l.UV = nil },
		"a name that is a flag":          func(l *Lock) { l.Wheels[0].Name = "--index-url" },
		"a file that leaves its folder":  func(l *Lock) { l.UV.File = "../uv.whl" },
		"a short hash":                   func(l *Lock) { l.Wheels[0].SHA256 = "aa" },
		"a wheel that was never built":   func(l *Lock) { l.Wheels[0] = File{Name: "x", Version: "1", Built: true} },
		"a package twice":                func(l *Lock) { l.Wheels = append(l.Wheels, l.Wheels[0]) },
		"no Python":                      func(l *Lock) { l.Conda = l.Conda[1:] },
	} {
		lock := sound()
		if spoil(lock); lock.Validate() == nil {
			t.Errorf("%s passed", name)
		}
	}
}

func TestNamesakesOfTwoManagersStayApart(t *testing.T) {
	if lock := sound(); lock.Find(pyenv.Pip, "graphviz").Version != "0.21" || lock.Find(pyenv.Conda, "graphviz").Version != "12" || lock.Find(pyenv.Pip, "python") != nil {
		t.Error("they are confused")
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	if _, err := Parse([]byte(`{"format": 99}`)); !errors.Is(err, stored.ErrNewer) {
		t.Error(err)
	}
}
