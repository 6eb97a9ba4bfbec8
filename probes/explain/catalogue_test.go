package explain

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

func rules(t *testing.T) []*rule {
	c, err := loadCatalogue()
	if err != nil {
		t.Fatal(err)
	}
	return c.rules
}

func hasRule(t *testing.T, id string) bool {
	return slices.ContainsFunc(rules(t), func(r *rule) bool { return r.ID == id })
}

// factsSource is the code that sets facts, in which each one's name has to appear.
func factsSource() (source string) {
	paths, _ := filepath.Glob("logfacts/*.go")
	for _, path := range append(paths, "evidence.go", "questions.go") {
		if text, _ := os.ReadFile(path); !strings.HasSuffix(path, "_test.go") {
			source += string(text)
		}
	}
	return source
}

func TestRulesAreWhole(t *testing.T) {
	source := factsSource()
	kinds := []report.Kind{report.Environment, report.Limitation, report.Code, report.Harmless}
	actions := []string{report.ActionAdd, report.ActionUpgrade, report.ActionSetup, report.ActionProject, report.ActionRepair, report.ActionDoctor, report.ActionJupyter, report.ActionRun, report.ActionCheck}
	for _, r := range rules(t) {
		if !slices.Contains(kinds, r.Kind) || r.Title == "" || r.Cause == "" && r.Rank != hint || r.Fix == "" || len(r.Signs) == 0 {
			t.Errorf("%s is incomplete", r.ID)
		}
		var names []string
		for _, place := range placeholder.FindAllStringSubmatch(fmt.Sprint(r.wording, lists.Map(r.Cases, func(c *special) wording { return c.wording })), -1) {
			names = append(names, place[1])
		}
		for _, s := range r.allSigns() {
			for _, term := range s.terms() {
				if test, isFact := strings.CutPrefix(strings.TrimPrefix(term, "!"), "@"); isFact {
					name, _ := splitTest(test)
					names = append(names, name)
				}
			}
		}
		for _, name := range names {
			if r.patterns[name] == nil && !strings.Contains(source, `"`+name+`"`) {
				t.Errorf("%s uses %s, which nothing sets", r.ID, name)
			}
		}
		for _, special := range append(r.Cases, &special{wording: r.wording}) {
			for _, cure := range special.Cures {
				if !slices.Contains(actions, strings.Fields(cure)[0]) {
					t.Errorf("%s has the unknown cure %s", r.ID, cure)
				}
			}
			if !slices.Contains([]report.Certainty{report.Sure, report.Likely}, cmp.Or(special.Certainty, report.Sure)) {
				t.Errorf("%s is %s", r.ID, special.Certainty)
			}
		}
	}
}

func TestEveryReportedKindWithAMessageHasARule(t *testing.T) {
	for _, kind := range reportedKinds {
		if !hasRule(t, kind) {
			t.Errorf("%s is missing", kind)
		}
	}
}
