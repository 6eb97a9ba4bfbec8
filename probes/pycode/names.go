package pycode

import (
	"slices"
	"strings"
)

// Need says what depends on a name being there.
type Need int

// Needs, the least first.
const (
	Optional Need = iota // the code is ready for its absence, or is a test
	Later                // a function or a branch uses it
	AtStart              // the file stops without it
)

// taking is a module that the code imports, with what it takes from that.
type taking struct {
	Import
	attributes string // what follows the imported name, such as ".layers.Dense"
	spot
	need        Need
	conditional bool // it stands in a branch
}

// takings follows the names that one script imports to their uses.
type takings struct {
	taken       []taking
	takenAt     map[takingKey]int
	bound       map[string]taking
	rebound     map[string]bool // these may also be variables, so their attributes say nothing
	asksWhere   bool            // it asks which version or system it runs on
	inMain      bool
	hasMainPart bool
}

type takingKey struct {
	Import
	attributes  string
	conditional bool
}

// maxTakings bounds what is kept of one file, such as a generated one.
const maxTakings = 5000

func (t *takings) take(one taking) {
	key := takingKey{one.Import, one.attributes, one.conditional}
	if at, seen := t.takenAt[key]; seen {
		if one.need > t.taken[at].need {
			t.taken[at] = one
		}
	} else if len(t.taken) < maxTakings {
		t.takenAt[key] = len(t.taken)
		t.taken = append(t.taken, one)
	}
}

// needOf goes by the blocks around a statement. The part under `if __name__ == "__main__"` always runs.
func (s *Script) needOf(statement Statement) (need Need, conditional bool) {
	if len(statement.Within) == 0 {
		s.inMain = statement.At(0).Is("if") && slices.ContainsFunc(statement.Tokens, func(t Token) bool { return t.Is("__name__") })
		s.hasMainPart = s.hasMainPart || s.inMain
	} else if s.inMain {
		statement.Within = statement.Within[1:]
	}
	conditional = statement.Inside("if", "elif", "else", "case")
	switch {
	case s.isTest || statement.Inside("try", "except"):
		return Optional, conditional
	case conditional || statement.Inside("def"):
		return Later, conditional
	}
	return AtStart, false
}

// followNames notes a statement's imports, and the attributes that it takes from earlier ones.
func (s *Script) followNames(statement Statement, imports []Import, at spot) {
	need, conditional := s.needOf(statement)
	for _, one := range imports {
		imported := taking{Import: one, spot: at, need: need}
		if conditional {
			imported.need = Optional
		}
		s.take(imported)
		name, _ := one.Binding()
		if earlier, again := s.bound[name]; again && !sameMeaning(earlier.Import, one) {
			s.rebound[name] = true
		}
		s.bound[name] = imported
	}
	if len(imports) > 0 || s.isTest {
		return
	}
	for i, token := range statement.Tokens {
		if token.Kind != Name {
			continue
		}
		switch token.Text {
		case "__version__", "version_info", "hasattr", "platform":
			s.asksWhere = true
		case "and", "or", "else", "lambda":
			need, conditional = min(need, Later), true
		}
		if imported, isBound := s.bound[token.Text]; isBound && !statement.At(i-1).Is(".") {
			imported.spot, imported.need, imported.conditional = spot{at.cell, token.Line}, min(need, imported.need), conditional
			s.followUse(statement, i, imported)
		}
	}
}

func sameMeaning(a, b Import) bool {
	_, first := a.Binding()
	_, second := b.Binding()
	return first == second
}

func (s *Script) followUse(statement Statement, i int, use taking) {
	name := statement.Tokens[i].Text
	dotted, length := Dotted(statement.Tokens[i:min(len(statement.Tokens), i+20)])
	next := statement.At(i + length)
	if length <= 1 { // 0 after faulty code such as `import a as 1`
		if !next.Is("(") && !s.rebound[name] {
			s.rebound[strings.Clone(name)] = true // a copy, so that the file's text can go
		}
		return
	}
	use.attributes = dotted[len(name):]
	if next.Is("=") { // the code supplies it itself, as in np.float = float
		s.rebound[dotted] = true
		return
	}
	s.take(use)
}

// names gives what the script takes, less what it may have defined itself.
func (t *takings) names() (all []taking) {
	for _, one := range t.taken {
		name, _ := one.Binding()
		if one.attributes != "" && t.mayBeOwn(name+one.attributes) {
			continue
		}
		if one.conditional && t.asksWhere {
			one.need = Optional
		}
		all = append(all, one)
	}
	return all
}

func (t *takings) mayBeOwn(dotted string) bool {
	for ; dotted != ""; dotted = dotted[:max(0, strings.LastIndex(dotted, "."))] {
		if t.rebound[dotted] {
			return true
		}
	}
	return false
}

// name gives the module that is imported, and the whole dotted name that is reached through it.
func (t taking) name() (module, whole string) {
	if t.attributes == "" {
		return t.Module, strings.TrimSuffix(t.Path(), ".*")
	}
	_, meaning := t.Binding()
	if t.As == "" && t.Member == "" { // import a.b binds a
		return meaning, meaning + t.attributes
	}
	return t.Module, meaning + t.attributes
}
