package pycode

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"metalready/probes/known"
)

// judgeAge looks for code that works only with Keras 2 or TensorFlow 1. Code under try may have
// a way out, and so has a file that asks for the version.
func (s *Script) judgeAge(statement Statement, imports []Import, cell int) {
	for _, one := range imports {
		if isKeras(one.Module) && !isSecondChoice(statement) {
			s.judgeName(one.Path(), statement, spot{cell, statement.Line})
		}
	}
	tokens := statement.Tokens
	if !s.usesKeras || len(imports) > 0 {
		return
	}
	if tokens[0].Is("if") && slices.ContainsFunc(tokens, asksForVersion) {
		s.adapts = true
	}
	for i, token := range tokens {
		at := spot{cell, token.Line}
		if token.Kind != Name {
			continue
		}
		if i > 0 && tokens[i-1].Is(".") {
			if known.OnlyIn("Model."+token.Text) != "" && i+1 < len(tokens) && tokens[i+1].Is("(") && !tokens[max(0, i-2)].Is("self") {
				s.judgeName("Model."+token.Text, statement, at)
			}
		} else if name, length := s.meaning(tokens[i:]); isKeras(name) {
			s.judgeName(name, statement, at)
			if rest := tokens[i+length:]; strings.Contains(name, "keras.optimizers.") && len(rest) > 2 && rest[1].Is("lr") && rest[2].Is("=") {
				s.judgeName("Optimizer.lr=", statement, at)
			}
		}
	}
}

// portedNames show that a file was written for TensorFlow 2, or made to run on it.
var portedNames = []string{"tensorflow.compat.v", "tensorflow.function", "tensorflow.random.set_seed"}

// tensorFlow1In gives the first evidence, unless that is a leftover in a project that has moved on.
func tensorFlow1In(scripts []*Script) (first string) {
	lead := 0
	for _, s := range scripts {
		if first = cmp.Or(first, s.code.TensorFlow1); s.code.TensorFlow1 != "" {
			lead++
		}
		if s.ported && (s.code.TensorFlow1 == "" || len(scripts) > 1) {
			lead--
		}
	}
	if lead <= 0 {
		return ""
	}
	return first
}

func asksForVersion(token Token) bool {
	return token.Is("hasattr") || token.Kind == Name && strings.Contains(strings.ToLower(token.Text), "version")
}

func (s *Script) judgeName(name string, statement Statement, at spot) {
	s.ported = s.ported || slices.ContainsFunc(portedNames, func(newer string) bool { return strings.HasPrefix(name, newer) })
	if s.suitsVersion(statement) {
		return
	}
	for ; strings.Contains(name, "."); name = name[:strings.LastIndex(name, ".")] {
		switch known.OnlyIn(name) {
		case "keras2":
			s.code.Keras2 = cmp.Or(s.code.Keras2, s.evidence(at, name))
			s.pointAtKeras2(at, name)
		case "tensorflow1":
			s.code.TensorFlow1 = cmp.Or(s.code.TensorFlow1, s.evidence(at, name))
			if name == "tensorflow.contrib" {
				s.point(tfContrib, at, "tf.contrib")
			}
		}
	}
}

func (s *Script) suitsVersion(statement Statement) bool {
	return statement.Inside("try", "except") || s.adapts && statement.Inside("if", "elif", "else")
}

// pointAtKeras2 takes a name as known.OnlyIn has it.
func (s *Script) pointAtKeras2(at spot, name string) {
	switch {
	case strings.Contains(name, ".optimizers.legacy."):
		s.point(legacyOptimizer, at, name)
	case strings.HasPrefix(name, "Model."):
		s.point(keras2Habit, at, strings.TrimPrefix(name, "Model")+"()")
	default:
		s.point(keras2Habit, at, strings.TrimPrefix(name, "Optimizer."))
	}
}

// refusedByKeras3 words an argument that only Keras 2 takes, or gives "". These are quickly
// mended, so they do not decide which Keras a project gets.
func refusedByKeras3(token Token, role Role) string {
	isPath := token.Kind == String && role.Alone && (role.First && role.Key == "" || role.Key == "filepath")
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(token.Text, ending) })
	}
	switch {
	case isPath && role.Call == "save_weights" && !endsIn(".weights.h5", ".weights.json"),
		isPath && role.Call == "save" && mentions(role.Receiver, "model") && !strings.Contains(path.Base(token.Text), "."):
		return "." + role.Call + `("` + token.Text + `")`
	case role.Key == "use_multiprocessing" || role.Key == "max_queue_size" || role.Key == "workers":
		if role.Call == "fit" || role.Call == "evaluate" || role.Call == "predict" {
			return "." + role.Call + "(" + role.Key + "=…)"
		}
	}
	return ""
}

func (s *Script) evidence(at spot, what string) string { return s.where(at) + ": " + what }
