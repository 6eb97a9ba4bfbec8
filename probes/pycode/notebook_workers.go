package pycode

import (
	"slices"
	"strings"
)

// On macOS a worker is a new Python, and gets classes and functions by their module and name. It
// cannot import a notebook, so it fails on what is defined there. What only comes from libraries works.

// notebookNames follows what a notebook's names stand for.
type notebookNames struct {
	meanings map[scoped]held
	handed   []start // the lines that hand a worker something of the notebook's own
}

// scoped is a name in the outermost function or class around it, which is "" in the notebook itself.
type scoped struct{ owner, name string }

// held is what a name stands for. Its zero value is anything else.
type held struct {
	own        string // the notebook's class or function that it is, or contains
	isClass    bool
	isPool     bool
	isPositive bool // a number of workers
}

var (
	// containers keep their arguments, whereas what another call returns is not known.
	containers = strings.Fields(`Compose Lambda RandomApply RandomChoice RandomOrder Sequential Subset random_split
		ConcatDataset ChainDataset StackDataset partial with_transform`)
	keptByKey   = strings.Fields("transform transforms target_transform")
	sentByKey   = strings.Fields("dataset collate_fn worker_init_fn")
	poolMethods = strings.Fields("map map_async imap imap_unordered starmap starmap_async apply apply_async submit")
)

// judgeNotebookWorkers takes a statement of a cell that runs in the notebook's own Python.
func (j judge) judgeNotebookWorkers() {
	if j.meanings == nil {
		j.meanings = map[scoped]held{}
	}
	owner, _ := j.owner()
	if first := j.Tokens[0]; first.Is("def") || first.Is("class") {
		j.noteDefinition(owner)
		return
	}
	for _, one := range j.Imports() {
		name, _ := one.Binding()
		j.meanings[scoped{owner, name}] = held{}
	}
	for i := range j.Tokens {
		if j.At(i+1).Is("(") && j.guard == unguarded {
			j.judgeHandOver(owner, i)
		}
	}
	j.noteAssignment(owner)
}

func (j judge) noteDefinition(owner string) {
	name := j.At(1).Text
	j.meanings[scoped{owner, name}] = held{own: name, isClass: j.Tokens[0].Is("class")}
	if owner == "" {
		owner = name
	}
	if j.Tokens[0].Is("def") && j.At(2).Is("(") { // parameters hide the notebook's names
		for _, parameter := range argumentsAt(j.Tokens, 2) {
			j.meanings[scoped{owner, parameter.key}], j.meanings[scoped{owner, parameter.value[0].Text}] = held{}, held{}
		}
	}
}

func (j judge) noteAssignment(owner string) {
	tokens := j.Tokens
	if as := slices.IndexFunc(tokens, isOneOf("as")); tokens[0].Is("with") && as > 1 {
		j.meanings[scoped{owner, j.At(as + 1).Text}] = j.valueOf(owner, tokens[1:as], 0)
		return
	}
	for at := 0; at < len(tokens); at++ { // past the names on the left
		_, length := Dotted(tokens[at:])
		if at += length; length == 0 || !j.At(at).Is(",") && !j.At(at).Is("=") {
			return
		}
		if j.At(at).Is("=") {
			value := j.valueOf(owner, tokens[at+1:], 0)
			for _, target := range split(tokens[:at]) {
				name, _ := Dotted(target.value)
				j.meanings[scoped{owner, name}] = value
			}
			return
		}
	}
}

func (j judge) lookUp(owner, name string) held {
	if value, isLocal := j.meanings[scoped{owner, name}]; isLocal {
		return value
	}
	return j.meanings[scoped{"", name}]
}

// valueOf knows names, numbers, lambdas, lists and single calls.
func (j judge) valueOf(owner string, tokens []Token, depth int) held {
	const deepest = 8
	if len(tokens) == 0 || depth > deepest {
		return held{}
	}
	name, length := Dotted(tokens)
	switch first := tokens[0]; {
	case first.Is("lambda"):
		return held{own: "a lambda"}
	case len(tokens) == 1 && first.Kind == Name && first.Text[0] <= '9':
		return held{isPositive: first.Text[0] > '0'}
	case length == len(tokens):
		return j.lookUp(owner, name)
	case tokens[length].Nesting() <= 0 || closing(tokens, length) != len(tokens)-1:
		return held{}
	case length > 0 && !tokens[length].Is("("):
		return held{}
	}
	if called := j.lookUp(owner, name); called.isClass {
		return held{own: called.own}
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	full, _ := j.meaning(tokens)
	value := held{isPositive: last == "cpu_count", isPool: startsProcesses(full) && strings.Contains(full, "Pool")}
	for _, argument := range argumentsAt(tokens, length) {
		if value.own == "" && (length == 0 || slices.Contains(containers, last) || slices.Contains(keptByKey, argument.key)) {
			value.own = j.valueOf(owner, argument.value, depth+1).own
		}
	}
	return value
}

// judgeHandOver looks at the call whose last name is at i.
func (j judge) judgeHandOver(owner string, i int) {
	from := i
	for j.At(from-1).Is(".") && from > 1 && i-from < 20 {
		from -= 2
	}
	call := j.Tokens[i].Text
	full, _ := j.meaning(j.Tokens[from:])
	receiver, _ := Dotted(j.Tokens[from:max(from, i-1)])
	var isSent func(position int, key string) bool
	switch {
	case call == "DataLoader":
		isSent = func(position int, key string) bool {
			return position == 0 && key == "" || slices.Contains(sentByKey, key)
		}
	case slices.Contains(poolMethods, call) && j.lookUp(owner, receiver).isPool, startsProcesses(full) && call == "spawn":
		isSent = func(position int, key string) bool { return position == 0 && key == "" || key == "func" || key == "fn" }
	case startsProcesses(full):
		isSent = func(_ int, key string) bool { return key == "target" || key == "initializer" }
	default:
		return
	}
	own, hasWorkers := "", call != "DataLoader"
	for position, argument := range argumentsAt(j.Tokens, i+1) {
		value := j.valueOf(owner, argument.value, 0)
		hasWorkers = hasWorkers || argument.key == "num_workers" && value.isPositive
		if own == "" && isSent(position, argument.key) {
			own = value.own
		}
	}
	if own != "" && hasWorkers {
		j.handed = append(j.handed, start{spot: j.spotOf(i), what: call + "() gets " + own, owner: strings.Clone(owner)})
	}
}

// pointAtNotebookWorkers leaves out the functions that nothing calls.
func (s *Script) pointAtNotebookWorkers() {
	s.followCalls()
	for _, one := range s.handed {
		if !s.forks && s.onImport[one.owner] {
			s.point(notebookWorkers, one.spot, one.what)
		}
	}
	s.notebookNames = notebookNames{}
}
