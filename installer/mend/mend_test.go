package mend

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"metalready/installer/sources"
	"metalready/probes/machine"
	"metalready/probes/model/spec"
	"metalready/probes/proof"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

func wheelOf(files map[string]string) *zip.Reader {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		file, _ := archive.Create(name)
		_, _ = file.Write([]byte(content))
	}
	_ = archive.Close()
	wheel, _ := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	return wheel
}

func TestAWheelIsRuledOutOnlyWhereItCannotHaveTheName(t *testing.T) {
	wheel := wheelOf(map[string]string{
		"lib/__init__.py": "from .a import Plain", "lib/a.py": "class Plain: pass\nclass Hidden: pass", "lib/space/b.py": "",
		"lib/star/__init__.py": "from .c import *", "lib/star/c.py": "def deep(): '''Unlike Told'''", "lib/fast.cpython-312-darwin.so": "\x00Compiled\x00",
	})
	for name, want := range map[string]bool{
		"lib.Plain": true, "lib.a": true, "lib.space": true, "lib.star.deep": true, "lib.fast.Compiled": true,
		"lib.Hidden": false, "lib.star.Told": false, "lib.gone.Plain": false, "lib.Plai": false, "other": false,
	} {
		if mayHave(wheel, proof.Fault{Cause: name}) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
	if mayHave(wheel, proof.Fault{Cause: "lib.Plain", IsModule: true}) {
		t.Error("an attribute is taken for a module")
	}
}

// shelf has lib 1.1 to 1.60, in which each name lives from one release to another.
type shelf struct {
	lives      map[string][2]int
	needs      pycode.Needs
	start      int
	unreadable bool
	trials     int
}

func (s *shelf) Freedom(string) Freedom { return Open }

func (s *shelf) Releases(context.Context, string) (all []sources.Release, _ error) {
	for minor := 60; minor > 0; minor-- {
		for _, patch := range []int{1, 0} {
			all = append(all, sources.Release{Version: fmt.Sprintf("1.%d.%d", minor, patch), Wheels: []string{"lib-1-py3-none-any.whl"}})
		}
	}
	return all, nil
}

func (s *shelf) has(version, name string) bool {
	var minor int
	_, _ = fmt.Sscanf(version, "1.%d", &minor)
	return s.lives[name][0] <= minor && minor <= s.lives[name][1]
}

func (s *shelf) Wheel(_ context.Context, _ string, release sources.Release) *zip.Reader {
	if s.unreadable {
		return nil
	}
	source := ""
	for name := range s.lives {
		if s.has(release.Version, name) {
			source += name + " = 1\n"
		}
	}
	return wheelOf(map[string]string{"lib/__init__.py": source})
}

func (s *shelf) Try(_ context.Context, mends []spec.Mend) (*proof.Proof, error) {
	s.trials++
	return s.prove(mends[0].Version), nil
}

func (s *shelf) prove(version string) *proof.Proof {
	outcomes := make([]proof.Outcome, len(s.needs.Names))
	for i, name := range s.needs.Names {
		if !s.has(version, name.Whole[len("lib."):]) {
			outcomes[i] = proof.Outcome{Error: "no", Lacks: name.Whole}
		}
	}
	lib := pyenv.Package{Name: "lib", Version: version, Manager: pyenv.Pip, Files: []pyenv.File{{Path: "lib/python3.12/site-packages/lib/__init__.py"}}}
	return proof.Judge(s.needs, outcomes, &pyenv.Env{Packages: []pyenv.Package{lib}})
}

func TestTheNearestReleaseThatHasAllNamesIsTaken(t *testing.T) {
	for name, c := range map[string]struct {
		shelf
		want   string
		trials int
	}{
		"removed":               {shelf{start: 60, lives: map[string][2]int{"Old": {1, 23}, "Any": {1, 60}}}, "1.23.1", 1},
		"not yet there":         {shelf{start: 5, lives: map[string][2]int{"New": {18, 60}}}, "1.18.1", 1},
		"removed at two times":  {shelf{start: 60, lives: map[string][2]int{"A": {1, 40}, "B": {1, 23}}}, "1.23.1", 2},
		"in a narrow stretch":   {shelf{start: 60, lives: map[string][2]int{"Old": {1, 23}, "New": {22, 60}}}, "1.23.1", 1},
		"never together":        {shelf{start: 60, lives: map[string][2]int{"Old": {1, 23}, "New": {30, 60}}}, "", 1},
		"in no release":         {shelf{start: 30, lives: map[string][2]int{"Typo": {0, 0}}}, "", 0},
		"found only by running": {shelf{start: 30, unreadable: true, lives: map[string][2]int{"Old": {1, 24}}}, "1.24.1", 6},
		"bounded":               {shelf{start: 30, unreadable: true, lives: map[string][2]int{"X": {0, 0}, "Y": {0, 0}}}, "", MaxTrials},
	} {
		s := &c.shelf
		program := pycode.Program{Name: "train.py"}
		for _, word := range slices.Sorted(maps.Keys(s.lives)) {
			program.Names = append(program.Names, len(s.needs.Names))
			s.needs.Names = append(s.needs.Names, pycode.Taken{Module: "lib", Whole: "lib." + word, Where: "train.py", Need: pycode.AtStart})
		}
		s.needs.Programs = []pycode.Program{program}
		search := Search{Lab: s, Target: sources.Target{Platform: machine.IntelLinux, Python: "3.12.0"}, Proof: s.prove(fmt.Sprintf("1.%d.1", s.start))}
		err := search.Run(t.Context())
		got := ""
		for _, mend := range search.Mends {
			got += mend.Version
		}
		if err != nil || got != c.want || s.trials != c.trials || search.GaveUp != (c.trials == MaxTrials) {
			t.Errorf("%s: got %q in %d trials, %v", name, got, s.trials, err)
		}
	}
}
