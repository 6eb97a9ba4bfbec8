package pycode

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/lazy"
	"metalready/probes/base/plainfile"
	"metalready/probes/plaintext"
)

// File is a script or a notebook.
type File struct {
	Path string
	Name string // as messages give it
	Runs bool   // it is about to be run, so it is not passed over as a test
}

// Script is what one script or notebook shows.
type Script struct {
	File
	Commands []Command
	Metadata string // PEP 723's, with each line where it stands in the file
	Python   string // the version that last ran a notebook
	Fault    *Fault // why it could not be read, if so

	uses      []use
	writes    []string          // the files that its cells write
	searches  []string          // the strings in its edits of sys.path; not nil if it has one
	code      Code              // without Imports
	aliases   map[string]string // names that stand for a part of a module that is watched
	isTest    bool
	usesKeras bool // it imports TensorFlow or Keras
	ported    bool // it uses what TensorFlow 2 brought
	adapts    bool // it asks which version it runs on
	ownKeras2 bool // it sets TF_USE_LEGACY_KERAS
	pitfalls  []pitfall
	guards
	workers
	notebookNames
	inKernel bool // the cell being read runs in the notebook's own Python
	conduct
	takings
}

var pattern = lazy.Regexp

// spot is a place in a script. The cell is 0 outside a notebook.
type spot struct{ cell, line int }

func (s *Script) where(at spot) string {
	if at.cell == 0 {
		return fmt.Sprintf("%s, line %d", s.Name, at.line)
	}
	return fmt.Sprintf("%s, cell %d, line %d", s.Name, at.cell, at.line)
}

type use struct {
	Import
	spot
	guarded bool
}

// Command is a line for the shell.
type Command struct{ Text, Where string }

// Fault is a place, and a sentence on what is wrong there.
type Fault struct{ Where, Problem string }

func (s *Script) dir() string { return filepath.Dir(s.Path) }

// Scan reads a script or a notebook. It may run for several files at once.
func Scan(file File, text string) *Script {
	s := &Script{File: file, aliases: map[string]string{}}
	s.takings = takings{takenAt: map[takingKey]int{}, bound: map[string]taking{}, rebound: map[string]bool{}}
	s.isTest = !file.Runs && testFile().MatchString(file.Name)
	if plainfile.Extension(file.Path) == ".ipynb" || LooksLikeNotebook(text) {
		s.scanNotebook(text)
		return s
	}
	s.Metadata = inlineMetadata(text)
	s.scanCode(text, 0)
	s.followCalls()
	return s
}

func (s *Script) scanNotebook(text string) {
	notebook, err := ReadNotebook(text)
	if broken := (BrokenError{}); errors.As(err, &broken) && text != "" {
		s.Fault = &Fault{Where: s.where(spot{line: broken.Line}), Problem: "This notebook is damaged, so what it needs is not known."}
	}
	s.Python = notebook.Python
	for _, cell := range notebook.Cells {
		if file := cell.Writes(); file != "" {
			s.writes = append(s.writes, file)
		}
		s.Metadata = cmp.Or(s.Metadata, inlineMetadata(cell.Text))
		s.inKernel = cell.runsInKernel()
		s.scanCode(cell.Code(), cell.Number)
	}
	s.pointAtNotebookWorkers()
}

var (
	notebookSign = pattern(`^\s*\{\s*"(cells|metadata|nbformat)"\s*:`)
	testFile     = pattern(`(^|/)(tests?/|testing/|test_[^/]*\.py$|[^/]*_test\.py$|conftest\.py$|docs?/(.*/)?conf\.py$)`)
	backendMagic = pattern(`^%(?:set_)?env +KERAS_BACKEND[ =]+["']?(\w+)`)
)

// LooksLikeNotebook goes by how a text starts.
func LooksLikeNotebook(text string) bool { return notebookSign().MatchString(text) }

func (s *Script) scanCode(text string, cell int) {
	for statement := range Statements(text) {
		at := spot{cell, statement.Line}
		if statement.Magic != "" {
			s.scanMagic(statement.Magic, at)
			s.judgeColabMagic(statement, at)
			continue
		}
		imports := statement.Imports()
		for i, one := range imports {
			guarded := s.isTest || statement.Inside("try", "except", "if", "elif", "else", "case", "def")
			imports[i] = Import{Module: strings.Clone(one.Module), Member: strings.Clone(one.Member), As: strings.Clone(one.As)}
			s.uses = append(s.uses, use{imports[i], at, guarded})
		}
		s.followNames(statement, imports, at)
		if !s.isTest {
			s.judgeAge(statement, imports, cell)
			s.judgeFit(statement, cell)
			s.judgeColab(statement, imports, cell)
			s.bind(statement, imports)
		}
		s.judgeConduct(statement)
		s.scanSettings(statement.Tokens, at)
	}
}

// watched lists the modules whose names are followed through a script.
var watched = []string{"tensorflow", "keras", "torch", "mlx", "multiprocessing", "concurrent"}

func isKeras(name string) bool {
	return Top(name) == "tensorflow" || Top(name) == "keras"
}

// bind learns the names that a statement gives to parts of those modules. An import that is only
// a second choice gives none.
func (s *Script) bind(statement Statement, imports []Import) {
	for _, one := range imports {
		if name, meaning := one.Binding(); !slices.Contains(watched, Top(meaning)) {
			delete(s.aliases, name)
		} else if !isSecondChoice(statement) {
			s.aliases[name], s.usesKeras = meaning, s.usesKeras || isKeras(meaning)
		}
	}
	if tokens := statement.Tokens; len(s.aliases) > 0 && len(tokens) > 2 && tokens[1].Is("=") { // such as tf = tf.compat.v1
		if name, length := s.meaning(tokens[2:]); name != "" && length == len(tokens)-2 {
			s.aliases[tokens[0].Text] = name
		} else {
			delete(s.aliases, tokens[0].Text)
		}
	}
}

func isSecondChoice(statement Statement) bool {
	return statement.Inside("except", "else", "elif")
}

// meaning gives the full name with which the tokens start, if that is in a watched module.
func (s *Script) meaning(tokens []Token) (name string, length int) {
	alias := s.aliases[tokens[0].Text]
	if alias == "" || len(alias) > 200 {
		return "", 0
	}
	if name, length = Dotted(tokens[:min(len(tokens), 20)]); length == 0 {
		return "", 0
	}
	return alias + name[len(Top(name)):], length
}

func (s *Script) scanMagic(magic string, at spot) {
	if match := backendMagic().FindStringSubmatch(magic); match != nil {
		s.code.KerasBackend = cmp.Or(s.code.KerasBackend, match[1])
	}
	if strings.HasPrefix(magic, "%tensorflow_version 1") {
		s.code.TensorFlow1 = cmp.Or(s.code.TensorFlow1, s.evidence(at, "%tensorflow_version 1.x"))
	}
	s.Commands = append(s.Commands, Command{strings.TrimLeft(magic, "!%"), s.where(at)})
}

// scanSettings looks for edits of sys.path, commands, and the choice of Keras and its back end.
func (s *Script) scanSettings(tokens []Token, at spot) {
	is := func(i int, texts ...string) bool { return i < len(tokens) && slices.ContainsFunc(texts, tokens[i].Is) }
	text := func(i int) string {
		if i < len(tokens) && tokens[i].Kind == String {
			return strings.Clone(tokens[i].Text)
		}
		return ""
	}
	if is(0, "sys") && is(2, "path") || is(0, "site") && is(2, "addsitedir") || is(0, "os") && is(2, "chdir") {
		s.searches = append(s.searches, "")
		for i := range tokens[:min(len(tokens), 100)] {
			s.searches[len(s.searches)-1] += text(i) + "/"
		}
	}
	for i := 0; i < len(tokens) && !s.isTest; i++ {
		switch tokens[i].Text {
		case "system": // os.system, and what a notebook's ! becomes in a script
			if is(i+1, "(") && is(i+3, ")") && text(i+2) != "" {
				s.Commands = append(s.Commands, Command{text(i + 2), s.where(at)})
			}
		case "KERAS_BACKEND", "TF_USE_LEGACY_KERAS":
			setting := ""
			if is(i+1, "]") && is(i+2, "=") {
				setting = text(i + 3)
			} else if i > 1 && is(i-2, "setdefault", "putenv") {
				setting = text(i + 2)
			}
			if tokens[i].Text == "KERAS_BACKEND" {
				s.code.KerasBackend = cmp.Or(s.code.KerasBackend, plaintext.Excerpt(setting))
			} else if setting == "1" || strings.EqualFold(setting, "true") {
				s.code.Keras2, s.ownKeras2 = cmp.Or(s.code.Keras2, s.evidence(at, "TF_USE_LEGACY_KERAS")), true
			}
		}
	}
}

var metadataBlock = pattern(`(?m)^# /// script[ \t]*\n((?:#.*\n)*?)# ///[ \t]*$`)

func inlineMetadata(text string) string {
	start := strings.Index(text, "# /// script")
	if start < 0 {
		return ""
	}
	at := metadataBlock().FindStringSubmatchIndex(text)
	if at == nil {
		return ""
	}
	return strings.Repeat("\n", strings.Count(text[:at[2]], "\n")) + strings.ReplaceAll("\n"+text[at[2]:at[3]], "\n#", "\n")[1:]
}
