package pycode

import (
	"cmp"

	"metalready/probes/plaintext"
)

// Code is what a project's scripts and notebooks show.
type Code struct {
	// Imports lists what they import, less the standard library and the project's own modules.
	Imports []Module
	Dropped []Dropped
	// Keras2 and TensorFlow1 give a place, with what stands there, that works only with those.
	Keras2, TensorFlow1 string
	// KerasBackend is the one that the code chooses by KERAS_BACKEND, if it does.
	KerasBackend string
	// Widgets gives a place that imports something which is drawn by ipywidgets.
	Widgets string

	pitfalls []pitfall
	scripts  []*Script
	own      *OwnModules
}

// Module is one imported module.
type Module struct {
	Name  string // dotted, as after `import` or `from`
	Where string // the first place
	// Optional says that every import of it is guarded: inside try, if, a function, or a test.
	Optional bool
}

// CodeOf sums up scripts, all of which own has learnt.
func CodeOf(scripts []*Script, own *OwnModules) Code {
	code := Code{Imports: foreignImports(scripts, own), TensorFlow1: tensorFlow1In(scripts), pitfalls: pitfallsIn(scripts), scripts: scripts, own: own}
	for _, s := range scripts {
		code.Keras2, code.KerasBackend = cmp.Or(code.Keras2, s.code.Keras2), cmp.Or(code.KerasBackend, s.code.KerasBackend)
	}
	code.Widgets, code.Dropped = widgetsIn(scripts), droppedImports(scripts, own)
	return code
}

func foreignImports(scripts []*Script, own *OwnModules) (imports []Module) {
	indexOf := map[string]int{}
	for _, s := range scripts {
		find := own.finder(s)
		for _, u := range s.uses {
			at, seen := indexOf[u.Module]
			if IsStandard(u.Module) || seen && (u.guarded || !imports[at].Optional) {
				continue
			}
			if _, isOwn := find(u.Import); isOwn {
				continue
			}
			if seen {
				imports[at].Optional = false
			} else {
				indexOf[u.Module] = len(imports)
				imports = append(imports, Module{Name: plaintext.OneLine(u.Module), Where: s.where(u.spot), Optional: u.guarded})
			}
		}
	}
	return imports
}
