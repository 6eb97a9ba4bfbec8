package logfacts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"metalready/probes/known"
	"metalready/probes/model/report"
)

var (
	exceptionStart = pattern(`\b((?:[a-z_]\w*\.)*(?:[A-Z]\w*(?:Error|Exception)|Exception|OutOfMemory\w*|(?:exceptions?|errors?)\.[A-Z]\w*|(?:_curses|re|struct|socket|zlib|cv2|pygame)\.error)):(?:\s|$)|\b(KeyboardInterrupt|AssertionError|MemoryError)[\t\x20]*(?:\n|$)`)
	traceback      = pattern(`Traceback \(most recent call last\)`)
	chained        = pattern(`(?:another exception occurred|following exception|Error|Original):?[\s-]*(?:\w+Error\s+)?$`)
	// The forms of Python, of IPython since and before version 8, and of rich.
	frameLine = pattern(`File '([^'\n]+)', line (\d+)|File (\S+):(\d+)|(?:Cell|Input) (In ?\[\d+\]),(?: line (\d+))?|(\S+\.py) in \S+\(|(\S+\.py):(\d+) in `)
	inPackage = pattern(`(?:site|dist)-packages/([A-Za-z]\w*)`)
	// bracketed is how MLX starts its messages: with the function that refused.
	bracketed = pattern(`^\[([A-Za-z_][\w:.]*)\] `)
	ofPython  = pattern(`^<|/lib/python\d|/bin/[\w-]+$`)
)

type exception struct {
	kind, message string
	start, end    int
	frames        []frame // the outermost first
}

type frame struct {
	file string
	line int
}

// exceptions gives each line that names one, without frames.
func exceptions(text string) (all []exception) {
	found := hits(exceptionStart, text)
	for i, h := range found {
		before := strings.TrimRight(h.before(12), " ")
		if len(all) > 0 && h.start() < all[len(all)-1].end || strings.HasSuffix(before, "except") || strings.HasSuffix(before, "raise") {
			continue
		}
		rest := h.after(600)
		if next := traceback().FindStringIndex(rest); next != nil {
			rest = rest[:next[0]]
		}
		if i+1 < len(found) && strings.HasSuffix(strings.TrimRight(found[i+1].before(80), " "), "\n") {
			rest = rest[:min(len(rest), found[i+1].start()-h.end())]
		}
		if h.group(2) != "" {
			rest = ""
		}
		length := lineEnd(rest, len(rest)-len(strings.TrimLeft(rest, " \n")))
		all = append(all, exception{kind: h.value(), message: shorten(rest[:length], 300), start: h.start(), end: h.end() + length})
	}
	return all
}

// lastException gives the last that has a traceback, or else the last. Without any, it has
// only the frames of the text.
func lastException(text string) (e exception) {
	from := 0
	for _, next := range exceptions(text) {
		if next.frames = frames(text[from:next.start]); len(next.frames) > 0 || len(e.frames) == 0 {
			e = next
		}
		from = next.end
	}
	if e.kind == "" {
		e = oddlyNamed(text)
		e.frames = frames(text)
	}
	if strings.Contains(text, "most recent call first") && e.kind == "" {
		slices.Reverse(e.frames)
	}
	return e
}

// endOfTraceback is the first line after the frames that is not indented.
var endOfTraceback = pattern(`File '[^'\n]+', line \d+[^\n]*\n(?:\x20[^\n]*\n)*([A-Za-z_][\w.]*)(?::\x20([^\n]*))?(?:\n|$)`)

// oddlyNamed finds an exception by its place, for those whose names do not end in Error.
func oddlyNamed(text string) exception {
	all := hits(endOfTraceback, text)
	if len(all) == 0 || !traceback().MatchString(text) {
		return exception{}
	}
	h := all[len(all)-1]
	// A lone lower-case word is rather a line of source that has lost its indentation.
	if h.group(2) == "" && h.group(1) == strings.ToLower(h.group(1)) {
		return exception{}
	}
	return exception{kind: h.group(1), message: shorten(h.group(2), 300), start: h.groups[2], end: h.end()}
}

func frames(text string) (all []frame) {
	for _, h := range hits(frameLine, text) {
		line, _ := strconv.Atoi(cmp.Or(h.group(2), h.group(4), h.group(6), h.group(9)))
		if !isOfWatch(h.value()) {
			all = append(all, frame{h.value(), line})
		}
	}
	return all
}

// startOfLastFailure skips the tracebacks that the last one does not follow from.
func startOfLastFailure(text string) (start int) {
	previous := -1
	for _, h := range hits(traceback, text) {
		if previous >= 0 && !chained().MatchString(h.before(300)) && exceptionStart().MatchString(text[previous:h.start()]) {
			start = h.start()
		}
		previous = h.start()
	}
	return start
}

// atTopLevel is the frame of a package's file that follows straight on an import statement.
var atTopLevel = pattern(`\bimport [\w.,*(\x20]+?[\s^~]+File '([^'\n]*-packages/[^'\n]+)', line \d+, in <module>`)

// beingImported names the innermost installed package that a traceback shows in the middle of its import.
func beingImported(traceback string) string { return packageOf(last(atTopLevel, traceback)) }

// packageOf names the package that a path lies in, or gives "".
func packageOf(path string) string {
	if module := last(inPackage, path); module != "" {
		name, _ := known.Provider(module)
		return name
	}
	return ""
}

// forPeople places the exception in the user's own code, where a frame shows that.
func (e exception) forPeople() *report.Exception {
	if e.kind == "" {
		return nil
	}
	shown := &report.Exception{Type: e.kind, Message: e.message}
	for _, f := range e.frames {
		shown.File, shown.Line, shown.Package = f.file, f.line, packageOf(f.file)
	}
	for _, f := range e.frames {
		if !strings.Contains(f.file, "-packages/") && !ofPython().MatchString(f.file) {
			shown.File, shown.Line = f.file, f.line
		}
	}
	return shown
}

func (e exception) subject() Subject {
	facts := Facts{"type": e.kind[strings.LastIndexByte(e.kind, '.')+1:]}
	// A pattern's star stops at a slash.
	facts.Set("message", strings.ToLower(strings.ReplaceAll(e.message, "/", " ")))
	facts.Set("package", e.forPeople().Package)
	facts.Set("operation", first(bracketed, e.message))
	return Subject{Kind: Raised, Facts: facts, Said: shorten(e.kind+": "+e.message, 200), Late: true, at: e.start}
}
