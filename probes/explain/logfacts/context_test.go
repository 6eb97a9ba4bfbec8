package logfacts

import (
	"strings"
	"testing"
)

func TestAModuleThatIsMissingStraightAfterPipInstallIsTheBuilds(t *testing.T) {
	for log, build := range map[string]string{
		"% pip install -U tiny-ext\nModuleNotFoundError: No module named 'torch'":                         "tiny-ext",
		"% pip install tiny-ext other\nModuleNotFoundError: No module named 'torch'":                      "",
		"% pip install torch\nModuleNotFoundError: No module named 'torch'":                               "",
		"% pip install tiny-ext\nSuccessfully installed it\nModuleNotFoundError: No module named 'torch'": "",
	} {
		subjects := Read(log).Subjects
		if len(subjects) == 0 {
			t.Fatalf("%q gave %+v", log, subjects)
		}
		facts := subjects[0].Facts
		if build == "" && subjects[0].Kind != Module || build != "" && (facts["package"] != build || facts["lacks-module"] != "torch") {
			t.Errorf("%q gave %+v", log, subjects[0])
		}
	}
}

func TestAWheelsNameShowsThePython(t *testing.T) {
	for _, arch := range []string{"x86_64", "arm64"} {
		facts := origin("Using cached tiny-1.0-cp39-cp39-macosx_11_0_"+arch+".whl", exception{})
		if facts["python"] != "3.9" || facts["python-arch"] != arch {
			t.Errorf("got %v", facts)
		}
	}
}

func TestASubjectThatComesTwiceKeepsAllItsFacts(t *testing.T) {
	kept := distinct([]Subject{{Facts: Facts{"package": "a", "asked": "1"}}, {Facts: Facts{"package": "a", "asked": "2", "tool": "pip"}}}, "package")
	if len(kept) != 1 || kept[0].Facts["asked"] != "1" || kept[0].Facts["tool"] != "pip" {
		t.Errorf("got %+v", kept)
	}
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	if got := shorten("é\n  "+strings.Repeat("ü", 9), 4); got != "é üü…" {
		t.Errorf("got %q", got)
	}
}
