package pycode

// argument is one item between brackets. Its value is never empty.
type argument struct {
	key   string // its keyword, if any
	value []Token
}

// longestCall bounds the search for a bracket's end, so that nested calls take no quadratic time.
const longestCall = 2000

// closing gives the index of the bracket that closes the one at open, or -1.
func closing(tokens []Token, open int) int {
	depth := 0
	for i := open; i < min(len(tokens), open+longestCall); i++ {
		if depth += tokens[i].Nesting(); depth == 0 {
			return i
		}
	}
	return -1
}

// argumentsAt gives the items in the bracket that opens there.
func argumentsAt(tokens []Token, open int) []argument {
	end := closing(tokens, open)
	if end <= open {
		return nil
	}
	return split(tokens[open+1 : end])
}

// split cuts tokens at the commas that no bracket holds.
func split(tokens []Token) (all []argument) {
	from, depth := 0, 0
	for i := range len(tokens) + 1 {
		if i < len(tokens) && (depth > 0 || !tokens[i].Is(",")) {
			depth += tokens[i].Nesting()
			continue
		}
		switch item := tokens[from:i]; {
		case len(item) > 2 && item[1].Is("="):
			all = append(all, argument{item[0].Text, item[2:]})
		case len(item) > 0:
			all = append(all, argument{value: item})
		}
		from = i + 1
	}
	return all
}
