package logfacts

import (
	"path"
	"slices"
	"strings"

	"metalready/probes/pep508"
)

var (
	buildClosed = pattern(`[Ff]ailed building (?:wheel|editable) for ` + packageName)
	// buildsOf name the package whose build failed.
	buildsOf = []expression{
		buildClosed,
		pattern(`(?:wheel|editable|install) for ` + packageName + ` (?:\([^)]*\) ?)?(?:\.\.\. ?error|did not run|: finished with status 'error')`),
		pattern(`Failed to (?:download and )?build '?` + packageName + `(?:==| @ |' when)`),
		pattern(`not a problem with poetry but with ` + packageName + ` \(`),
		pattern(`Installing ` + packageName + ` \([^)]*\): Failed[^\n]* ChefBuildError`),
	}
	buildLists = pattern(`Could not build wheels for ([\w.,\s-]+?),? which|pyproject\.toml based projects \(([^)]+)\)|Failed to build ([a-z][\w.-]*(?:\x20[a-z][\w.-]*)*)[\t\x20]*(?:\n|$)`)
	isProse    = pattern(`^(?:installable|the|an?)\s`)
	// inBuild shows that a build failed, without saying whose.
	inBuild = pattern(`subprocess-exited-with-error|metadata-generation-failed|legacy-install-failure|Command errored out with exit status|` +
		`egg_info'? failed with error|pip-build-env-|<pip-setuptools-caller>|(?:build wheel|metadata \(\S+\)|build dependencies) \.\.\. error|` +
		`build backend returned an error|error: command '[^']+' failed|linker command failed|CMake configuration failed|CMake Error|ninja: build stopped|` +
		`\d errors? generated\.|\.(?:cc?|cpp|cxx|h|hpp|mm?):\d+:\d+: (?:fatal )?error|Undefined symbols for architecture|error: Command '\S*(?:clang|gcc|cc)|` +
		`File '(?:\S*/)?setup\.py', line|Error compiling Cython|make(?:\[\d\])?: \*|meson-python: error|meson\.build:\d+:\d+: ERROR|did not run successfully|ChefBuildError|Could not build wheels|Build did NOT complete|Failed to build installable|` +
		`\b(?:clang(?:\+\+)?|gcc|g\+\+|cc1\w*|c\+\+|gfortran)(?:-\d+)?: (?:fatal )?error|\bld: (?:library|framework|symbol\(s\)|unknown option|Assertion)|` +
		`Configuring incomplete, errors occurred|ERROR: \S+/BUILD(?:\.bazel)?:\d+|error: could not compile|Setup script exited with|before running the build|failed-wheel-build|` +
		`FAILED: \S+\.o\b|File '[^'\n]*/pip-(?:install|req-build)-|configure: error:|MUJOCO_PATH environment variable is not set|'_\w+', referenced from:|\berror\[E\d{4}\]|--crate-name \w+ --edition|fatal error: '?[\w/.+-]+\.h(?:pp)?'?(?::| file)|subprocess to install build dependencies exited`)
	compiledWhileRunning = pattern(`Failed to compile function|CppCompileError|program_source:|mpsFileLoc|CompileError: Compilation failed|Unable to compile Stan|Error building extension`)
	sourceNamed          = pattern(`pip-install-[^/\s]+/([A-Za-z][\w.-]*?)(?:_[0-9a-f]+)?/|(?:cached|Downloading) (?:\S*/)?([A-Za-z][\w.-]*?)-\d[\w.]*\.(?:tar\.gz|zip)|` +
		`Building (?:wheel|editable) for ([\w.-]+)`)
	collecting     = pattern(`Collecting ([A-Za-z][\w.-]*)`)
	installCommand = pattern(`(?:^|\n|[$%❯➜!] ?)(?:\S*python[\d.]* -m |uv )?pip3? install((?:\x20+[^\s]+)+)`)
	installEnded   = pattern(`Successfully installed|already satisfied|\bpython[\d.]* |>>>|Traceback|Cell In`)
)

// failedBuilds gives the packages whose source could not be built.
func failedBuilds(text string) (subjects []Subject) {
	for _, p := range buildsOf {
		for _, h := range hits(p, text) {
			subjects = append(subjects, h.subject(Install, offender("", buildFailed, h.group(1), "")))
		}
	}
	for _, h := range hits(buildLists, text) {
		for name := range strings.FieldsFuncSeq(h.value(), func(r rune) bool { return r == ',' || r == ' ' || r == '\n' }) {
			if !isProse().MatchString(h.value()) && len(subjects) < mostSubjects {
				subjects = append(subjects, h.subject(Install, offender("", buildFailed, name, "")))
			}
		}
	}
	if all := hits(inBuild, text); len(subjects) == 0 && len(all) > 0 && !compiledWhileRunning().MatchString(text) {
		name := builtPackage(text[:all[0].start()], text[all[0].start():])
		subjects = append(subjects, all[0].subject(Install, offender("", buildFailed, name, "")))
	}
	if subjects = distinct(subjects, "package"); len(subjects) == 1 {
		subjects[0].Facts.Set("first-error", firstError(text))
		return subjects
	}
	outputs := outputsOfBuilds(text)
	for i, subject := range subjects {
		subjects[i].Own = outputs[subject.Facts["package"]] + subject.Said
		subject.Facts.Set("first-error", firstError(outputs[subject.Facts["package"]]))
	}
	return subjects
}

// outputsOfBuilds cuts a log after each line with which pip closes a failed build's output.
func outputsOfBuilds(text string) map[string]string {
	outputs, from := map[string]string{}, 0
	for _, h := range hits(buildClosed, text) {
		outputs[pep508.Normalize(h.group(1))] = text[from:h.start()]
		from = h.end()
	}
	return outputs
}

var (
	errorLine = pattern(`(?:\b(?:fatal )?error|\b[A-Z]\w+Error|CMake Error[^:\n]*(?::\d+[^:\n]*)?|\bld): ([^\n]{8,})`)
	// summary is how installers and make say only that something failed.
	summary = pattern(`(?i)^(?:warning|option --all|command|subprocess|metadata-gen|legacy-inst|failed|could not build|linker command|too many errors|setup script)`)
)

// firstError gives the first complaint of a build that is more than a summary.
func firstError(text string) string {
	for _, h := range hits(errorLine, text) {
		if !summary().MatchString(h.group(1)) {
			return shorten(h.group(1), 160)
		}
	}
	return ""
}

var compilerLacksFile = pattern(`\b(?:clang(?:\+\+)?|gcc|g\+\+|c\+\+): error: no such file or directory: '([^/'\s][^'\n]*)'`)

// splitPath gives the path with a space in it, of which a compiler took the end for a file of its own.
func splitPath(text string) string {
	end := first(compilerLacksFile, text)
	before, _, found := strings.Cut(text, " "+end)
	start := before[strings.LastIndexAny(before, " \n'")+1:]
	if end == "" || !found || !strings.Contains(end, "/") || !strings.Contains(start, "/") || strings.HasPrefix(end, ".") || path.Ext(start) != "" {
		return ""
	}
	return strings.TrimLeft(start, "-LI") + " " + end
}

// builtPackage tells from the text around a build's failure whose it was.
func builtPackage(before, after string) string {
	for _, name := range []string{last(sourceNamed, before), last(collecting, before), first(sourceNamed, after), onlyRequested(last(installCommand, before))} {
		if name != "" {
			return name
		}
	}
	return ""
}

var plainName = pattern(`^'?` + packageName + `(?:[\[=<>~']\S*)?$`)

// onlyRequested gives the package that the arguments of `pip install` name, if it is only one.
func onlyRequested(arguments string) string {
	words := strings.Fields(arguments)
	if slices.Contains(words, "-r") {
		return ""
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word[0] == '-' })
	if len(words) != 1 {
		return ""
	}
	return first(plainName, words[0])
}

// foldIntoBuild makes what a build missed a fact of that build. A build runs in an environment
// of its own, so the user's is not at fault.
func foldIntoBuild(subjects []Subject, text string) []Subject {
	isBuild := func(s Subject) bool { return s.Facts["problem"] == buildFailed }
	if !slices.ContainsFunc(subjects, isBuild) {
		subjects = append(subjects, buildByCommand(subjects, text)...)
	}
	build := slices.IndexFunc(subjects, isBuild)
	if build < 0 {
		return subjects
	}
	builds := slices.DeleteFunc(slices.Clone(subjects), func(s Subject) bool { return !isBuild(s) })
	end := len(text)
	if after := prompt().FindStringIndex(text[subjects[build].at:]); after != nil && !strings.HasPrefix(text[subjects[build].at+after[0]:], "python") {
		end = subjects[build].at + after[0]
	}
	return slices.DeleteFunc(subjects, func(s Subject) bool {
		if s.Kind == Install || s.at > end {
			return false
		}
		facts := ownerOf(s, builds)
		// The error that made someone install a package is not its build's.
		if s.Facts["package"] != facts["package"] || s.Facts["package"] == "" {
			facts.Set("lacks-module", s.Facts["module"])
		}
		facts.Set("lacks-program", s.Facts["program"])
		return true
	})
}

// ownerOf gives the facts of the build whose output has a complaint, or else facts of no build.
func ownerOf(complaint Subject, builds []Subject) Facts {
	for _, build := range builds {
		if len(builds) == 1 || strings.Contains(build.Own, complaint.Said) {
			return build.Facts
		}
	}
	return Facts{}
}

// buildByCommand sees a build in a missing module that follows straight on `pip install`.
func buildByCommand(subjects []Subject, text string) []Subject {
	at := slices.IndexFunc(subjects, func(s Subject) bool { return s.Kind == Module })
	if at < 0 {
		return nil
	}
	commands := hits(installCommand, text[:subjects[at].at])
	if len(commands) == 0 {
		return nil
	}
	command := commands[len(commands)-1]
	arguments, _, _ := strings.Cut(command.group(1), " ModuleNotFoundError")
	name := onlyRequested(arguments)
	if name == "" || installEnded().MatchString(command.after(len(text))) {
		return nil
	}
	facts := offender("pip", buildFailed, name, "")
	if facts["package"] == subjects[at].Facts["package"] { // installed, and then not found
		return nil
	}
	build := command.subject(Install, facts)
	build.at, build.Late, build.Said = subjects[at].at, true, subjects[at].Said
	return []Subject{build}
}
