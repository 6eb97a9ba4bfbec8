// Package project finds the files that speak for a project, and reads what it needs from them,
// as its author wrote them. It runs none of the project's code, and contacts nothing.
package project

import "metalready/probes/pycode"

// Project is what was read.
type Project struct {
	Folder string // absolute; where its code runs
	Name   string // its own, else its folder's or its single file's
	// Files lists the dependency files that were chosen, and Read those with all that they
	// include. For a project known by its code, Files is empty or that one script or notebook,
	// and Read has the folder or that file.
	Files, Read []string
	Others      []string // further files that could have been chosen
	// Parts lists the subfolders with code and a list of their own, if there are several and the top has no list.
	Parts      []string
	Why        string // a sentence on the choice, if there was one to make
	Python     string // the versions that it asks for, as a PEP 440 specifier, or ""
	PythonIs   Strength
	PythonFrom string // where it says so
	// Instructions lists the READMEs, setup scripts and Dockerfiles that have given lines.
	Instructions []string
	Lines        []Line
	Packaged     bool     // it is a package itself, and no line installs it
	Notes        []string // what was passed over, such as optional groups and files beyond a limit
	// Variables are those that its files set for the environment, as NAME=VALUE.
	Variables []string
	// Unread says, in a sentence each, what could not be read and may have named a package.
	Unread []string
	Code   pycode.Code

	codeFiles     []string // the scripts and notebooks that were scanned
	isWholeFolder bool     // the user gave the folder, and no choice of its files
}

// Strength is how firmly a project names its Python.
type Strength int

// Strengths.
const (
	Required  Strength = iota // by a dependency file
	Selected                  // by .python-version or runtime.txt
	Mentioned                 // by a README, a setup script or a Dockerfile
	LastRun                   // by a notebook's metadata
)
