package pycode

import (
	"slices"
	"strings"
)

// guard says what the code has made sure of before a statement runs.
type guard int

const (
	unguarded   guard = iota
	byCUDACheck       // whether CUDA is there
	byOther           // something else about the machine, or it catches the error
)

// guards follows the conditions under which a script's statements run.
type guards struct {
	blocks     []block  // those around the statement, then the statement itself
	answers    []string // variables that say whether CUDA is there
	knowsMPS   bool
	leavesCPU  bool // PyTorch's tensors may go to a GPU
	feedsModel bool // its tensors may go wherever another script puts the model
}

type block struct {
	guard
	name   string // of a function or a class
	isMain bool   // if __name__ == "__main__"
}

// aboutMachine has parts of the words by which a condition suits code to a machine.
var aboutMachine = strings.Fields(`cuda gpu cpu mps tpu xpu device accelerator platform system darwin mac apple metal
	backend distributed ddp world_size local_rank nccl dtype precision double float64 fp64 xla jit worker`)

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// enter takes the next statement, and gives its guard.
func (g *guards) enter(statement Statement) guard {
	depth, tokens := len(statement.Within), statement.Tokens
	for len(g.blocks) <= depth {
		g.blocks = append(g.blocks, block{})
	}
	around, own := unguarded, block{}
	for _, outer := range g.blocks[:depth] {
		around = max(around, outer.guard)
	}
	switch first := tokens[0]; {
	case first.Is("try"), first.Is("except"):
		own.guard = byOther
	case first.Is("elif"), first.Is("else"):
		own.guard = max(g.blocks[depth].guard, g.asked(tokens))
	case first.Is("if"), first.Is("match"), first.Is("case"):
		own.guard, own.isMain = g.asked(tokens), slices.ContainsFunc(tokens, isOneOf("__name__"))
	case first.Is("with") && slices.ContainsFunc(tokens, namesCPU):
		own.guard = byOther
	case first.Is("def"), first.Is("class"):
		own.name = statement.At(1).Text
	case first.Is("return") && depth > 1 && g.blocks[depth-1].guard != unguarded && statement.Within[depth-1] == "if":
		g.blocks[depth-2].guard = max(g.blocks[depth-2].guard, g.blocks[depth-1].guard) // what follows is its else
	}
	g.blocks = append(g.blocks[:depth], own)
	return max(around, own.guard, g.within(statement))
}

// within gives the guard that a statement has in itself, as in `a if b else c`.
func (g *guards) within(statement Statement) guard {
	tokens := statement.Tokens
	if slices.ContainsFunc(tokens[1:], isOneOf("else")) {
		if g.asked(tokens) == byCUDACheck {
			return byCUDACheck
		}
		return byOther
	}
	if at := slices.IndexFunc(tokens, isOneOf("=")); at > 0 && len(g.answers) < 20 && asksForCUDA(tokens) {
		g.answers = append(g.answers, strings.Clone(tokens[at-1].Text))
	}
	return unguarded
}

func (g *guards) asked(condition []Token) guard {
	switch {
	case asksForCUDA(condition), slices.ContainsFunc(condition, isOneOf(g.answers...)):
		return byCUDACheck
	case slices.ContainsFunc(condition, func(t Token) bool { return t.Kind != Symbol && mentions(t.Text, aboutMachine...) }):
		return byOther
	}
	return unguarded
}

func asksForCUDA(tokens []Token) bool {
	for i := 2; i < len(tokens); i++ {
		if tokens[i-2].Is("cuda") && (tokens[i].Is("is_available") || tokens[i].Is("device_count")) {
			return true
		}
	}
	return false
}

func isOneOf(texts ...string) func(Token) bool {
	return func(token Token) bool { return slices.ContainsFunc(texts, token.Is) }
}

func namesCPU(token Token) bool {
	return token.Is("cpu") || token.Kind == String && len(token.Text) < 20 && mentions(token.Text, "cpu")
}
