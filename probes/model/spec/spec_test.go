package spec

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/pyenv"
)

func TestParsePip(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(stored.WriteBytes(dir+"/my project/setup.py", nil), stored.WriteBytes(dir+"/x-1-py3-none-any.whl", nil), stored.WriteBytes(dir+"/needs.txt", nil)); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		" Scikit_Learn[tests] >= 1.5 ":                   "scikit-learn: scikit-learn[tests]>=1.5",
		`pywin32; sys_platform == "win32"`:               `pywin32: pywin32 if sys_platform == "win32"`,
		"lib[a] @ git+https://host.test/lib.git@v3":      "lib: git+https://host.test/lib.git@v3[a]",
		"git+ssh://git@host.test/lib.git#egg=My_Lib":     "my-lib: git+ssh://git@host.test/lib.git#egg=My_Lib",
		"./my project[dev, docs]; python_version >= '3'": ": " + dir + "/my project[dev,docs] if python_version >= '3'",
		"x-1-py3-none-any.whl":                           "x: " + dir + "/x-1-py3-none-any.whl",
		"x @ file://" + dir + "/my%20project":            "x: " + dir + "/my project",
		"my project[dev]":                                ": " + dir + "/my project[dev]",
		"ftp://host.test/x.zip":                          "",
		"./needs.txt":                                    "",
		"./absent":                                       "",
		".":                                              "",
		"pandas=>2":                                      "",
		"--index-url x":                                  "",
		"":                                               "",
	} {
		request, marker, err := ParsePip(line, dir, false)
		if got := strings.TrimSuffix(request.Name+": "+request.String()+" if "+marker, " if "); err == nil && got != want || err != nil && want != "" {
			t.Errorf("%q gave %q, %v", line, got, err)
		}
	}
}

func TestParseConda(t *testing.T) {
	for line, want := range map[string]string{"FFmpeg": "ffmpeg", "conda-forge::graphviz>=12,<14": "graphviz>=12,<14", "x=1.2": "x=1.2",
		"x 1|2": "x 1|2", "x=1.2=h1": "x 1.2 h1", "x[build=h1]": "x * h1", "x===9e": "x===9e", "x[channel=other]": "",
		"other::x": "", "--force": "", "x; rm": ""} {
		if request, err := ParseConda(line); request.Line != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %+v, %v", line, request, err)
		}
	}
	request, _ := ParseConda("x=1.2")
	if !request.Admits(&pyenv.Package{Version: "1.2.7"}) || request.Admits(&pyenv.Package{Version: "1.20"}) {
		t.Error("=1.2 means 1.2.*")
	}
}

func TestARequestReplacesTheLastForItsPackage(t *testing.T) {
	before := Spec{}.With(Named(pyenv.Pip, "graphviz"), Named(pyenv.Conda, "graphviz"))
	after := before.With(Request{Manager: pyenv.Pip, Name: "graphviz", Line: "graphviz<1"})
	if fmt.Sprint(before.Asked, after.Asked) != "[graphviz graphviz] [graphviz graphviz<1]" {
		t.Error(before.Asked, after.Asked)
	}
}
