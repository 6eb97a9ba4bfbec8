// Package project reads what a project needs from its files, as its author wrote them. It
// also points at lines of code that will not work on a machine. It runs none of the project's
// code, and contacts nothing.
package project

// Project is what was read.
type Project struct {
	Folder string // absolute; where its code runs
	Name   string // its own, else its folder's or its single file's
	// Files lists the dependency files that were chosen, and Read those with all that they
	// include. For a project known by its code, Files is empty or that one script or notebook,
	// and Read has the folder or that file.
	Files, Read []string
	Others      []string // further files that could have been chosen
	Why         string   // a sentence on the choice, if there was one to make
	Python      string   // the versions that it asks for, as a PEP 440 specifier, or ""
	// PythonIsHint says that Python is only what the author ran, by .python-version or a notebook.
	PythonIsHint bool
	Lines        []Line
	Packaged     bool     // it is a package itself, and no line installs it
	Notes        []string // what was passed over, such as optional groups and files beyond a limit
	// Variables are those that its files set for the environment, as NAME=VALUE.
	Variables []string
	// Unread says, in a sentence each, what could not be read and may have named a package.
	Unread []string
	Code   Code

	pitfalls []pitfall
}

// Code is what the project's scripts and notebooks show.
type Code struct {
	// Imports lists what they import, less the standard library and the project's own modules.
	Imports []Module
	// Keras2 and TensorFlow1 give a place, with what stands there, that works only with those.
	Keras2, TensorFlow1 string
	// KerasBackend is the one that the code chooses by KERAS_BACKEND, if it does.
	KerasBackend string
}

// Module is one imported module.
type Module struct {
	Name  string // dotted, as after `import` or `from`
	Where string // the first place
	// Optional says that every import of it is guarded: inside try, if, a function, or a test.
	Optional bool
}
