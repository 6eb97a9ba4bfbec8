package explain

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"metalready/probes/explain/logtext"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
)

// worded is a rule, or one of its cases.
type worded struct {
	name    string
	rule    *rule
	special *special // nil for the rule itself
	signs   []sign
	example example
}

func allWorded(t *testing.T) (all []worded) {
	for _, r := range rules(t) {
		name := fmt.Sprintf("%s (%s)", r.ID, r.Title)
		all = append(all, worded{name, r, nil, r.Signs, r.Example})
		for _, c := range r.Cases {
			all = append(all, worded{fmt.Sprintf("%s, case %q", name, c.Signs[0]), r, c, slices.Concat(r.Signs, c.Signs), c.Example})
		}
	}
	return all
}

func (e example) parts() (given []string, log string) {
	rest, hasGiven := strings.CutPrefix(string(e), "Given: ")
	if !hasGiven {
		return nil, rest
	}
	facts, log, _ := strings.Cut(rest, "\n")
	return strings.Fields(facts), log
}

func (e example) readBy(t *testing.T, c *catalogue) *reading {
	given, log := e.parts()
	text, err := Load(t.Context(), strings.NewReader(log))
	if err != nil {
		t.Fatal(err)
	}
	r := c.read(string(text), Context{})
	for _, fact := range given {
		name, value, _ := strings.Cut(fact, "=")
		r.Facts[name] = cmp.Or(value, "yes")
	}
	return r
}

func TestEachExampleLeadsToItsRuleAndCase(t *testing.T) {
	c, _ := loadCatalogue()
	for _, w := range allWorded(t) {
		r := w.example.readBy(t, c)
		shown := r.causes(r.matches())
		if w.rule.Rank == hint && !slices.ContainsFunc(shown, func(m match) bool { return m.Kind != report.Harmless }) {
			shown = slices.DeleteFunc(r.matches(), func(m match) bool { return m.rule != w.rule })
		}
		switch {
		case len(shown) == 0:
			t.Errorf("%s: its example gives nothing", w.name)
		case shown[0].rule != w.rule:
			t.Errorf("%s: its example leads with %s (%s)", w.name, shown[0].ID, shown[0].Title)
		case w.special != nil && shown[0].special != w.special:
			t.Errorf("%s: its example gets other words: %s", w.name, shown[0].words().Cause)
		}
	}
}

func TestEachExampleIsALogAndNotItsOwnPhrases(t *testing.T) {
	const fewestLines, leastBesidePhrases = 3, 40
	seen := map[example]string{}
	for _, w := range allWorded(t) {
		_, log := w.example.parts()
		lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
		squashed := func(text string) string { return strings.ToLower(string(logtext.Squash(nil, []byte(text)))) }
		rest := squashed(log)
		for _, s := range w.signs {
			for part := range strings.SplitSeq(strings.Join(s.phrases(), " … "), " … ") {
				rest = strings.ReplaceAll(rest, squashed(part), "")
			}
		}
		switch {
		case len(lines) < fewestLines || len(rest) < leastBesidePhrases:
			t.Errorf("%s needs an example with the lines that a real log has around it", w.name)
		case seen[w.example] != "":
			t.Errorf("%s has the example of %s", w.name, seen[w.example])
		}
		seen[w.example] = w.name
	}
}

// An example shows one sign of a rule. This keeps the others from being dead.
func TestNoPhraseIsAlwaysHidden(t *testing.T) {
	c, _ := loadCatalogue()
	for _, rule := range c.rules {
		for _, s := range rule.Signs {
			if strings.Contains(string(s), "@") || rule.Rank == hint {
				continue
			}
			r := c.read(strings.Join(slices.DeleteFunc(s.terms(), func(term string) bool { return term[0] == '!' }), "\n"), Context{})
			if !slices.ContainsFunc(r.causes(r.matches()), func(m match) bool { return m.rule == rule }) {
				t.Errorf("%q does not lead to %s", s, rule.ID)
			}
		}
	}
}

func TestTheOrderOfTheRulesChangesNoAnswer(t *testing.T) {
	c, _ := loadCatalogue()
	var logs []example
	for _, w := range allWorded(t) {
		logs = append(logs, w.example)
	}
	for _, path := range slices.Concat(sharedtest.Further("logs/*.txt"), sharedtest.Further("reports/*.txt")) {
		log, _ := os.ReadFile(path)
		logs = append(logs, example(log))
	}
	random := rand.New(rand.NewPCG(1, 2))
	singles := len(logs)
	for range 300 { // in pairs, so that rules meet which seldom do
		_, second := logs[random.IntN(singles)].parts()
		logs = append(logs, logs[random.IntN(singles)]+"\n"+example(second))
	}
	shuffled := *c
	shuffled.rules = slices.Clone(c.rules)
	for _, log := range logs {
		r := log.readBy(t, c)
		want := r.answer()
		random.Shuffle(len(c.rules), func(i, j int) { shuffled.rules[i], shuffled.rules[j] = shuffled.rules[j], shuffled.rules[i] })
		r.catalogue = &shuffled
		if got := r.answer(); !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, and before %q, for:\n%s", ids(got.Findings), ids(want.Findings), log)
		}
	}
}

func TestASureFindingDoesNotHedgeItsCause(t *testing.T) {
	hedge := regexp.MustCompile(`(?i)\b(mostly|most likely|either)\b`)
	for _, w := range allWorded(t) {
		words := match{rule: w.rule, special: w.special}.words()
		if words.Certainty != report.Likely && hedge.MatchString(words.Cause) {
			t.Errorf("%s is sure, and says: %s", w.name, words.Cause)
		}
	}
}
