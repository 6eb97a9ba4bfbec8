package logfacts

import (
	"cmp"
	"slices"
	"strings"

	"metalready/probes/known"
	"metalready/probes/workload"
)

var (
	pythonVersion  = pattern(`/(?:python|Python\.framework/Versions/)(3\.\d+|2\.7)/|\b(?:C?Python:?|python_version:?) \(?v?(3\.\d+|2\.7)\b`)
	pythonTag      = pattern(`\.cpython-3(\d+)|cached \S+-cp3(\d+)-cp`)
	python2        = pattern(`ImportError: No module named \w`) // Python 3 quotes the name
	prefixPath     = pattern(`(/[^\s'(]+)/lib/python[\d.]+/site-packages/`)
	containerBuild = pattern(`(?:^|\n)#\d+ \d+\.\d+ ERROR|executor failed running|process '/bin/sh -c pip|The command '/bin/sh -c pip`)
	// What an installer picks, and what dyld asks for, show how Python was built.
	intelPython = pattern(`osx-64|need '?x86_64|(?:cached|Downloading) \S+macosx_[\d_]+x86_64\.whl|(?:on macOS \(|e\.g\., )macosx_[\d_]+x86_64|\.macosx-[\d.]+-x86_64|` +
		`x86_64-apple-darwin|macOS-[\d.]+-x86_64|\bi386\b|cpython-[\d.]+-macos-x86_64`)
	armPython = pattern(`osx-arm64|need '?arm64|(?:cached|Downloading) \S+macosx_[\d_]+arm64\.whl|(?:on macOS \(|e\.g\., )macosx_[\d_]+arm64|\.macosx-[\d.]+-arm64|` +
		`arm64-apple-darwin|macOS-[\d.]+-arm64|cpython-[\d.]+-macos-aarch64`)
	appleChip    = pattern(`Apple M\d|\b(?i:architecture|machine|uname -m)\W+arm64|/opt/homebrew/|RELEASE_ARM64`)
	neuralEngine = pattern(`(?i)appleneuralengine|\bANE (?:load|eval)|'anec\.`)
	notebook     = pattern(`Cell In ?\[|Input In \[|ipykernel|ipython-input|notebook-cell|---> ?\[?\d`)
	mpsDevice    = pattern(`\bmps\b`)
	onMPS        = pattern(`(?i)\bmps\b|_mps\b|MPSGraph|MPSNDArray|MPSRuntime|MetalPerformanceShaders`)
)

// origin gives the facts about where a log came from.
func origin(text string, e exception) Facts {
	facts := Facts{}
	if minor := last(pythonTag, text); minor != "" {
		facts["python"] = "3." + minor
	}
	if python2().MatchString(text) {
		facts["python"] = "2.7"
	}
	facts.Set("python", last(pythonVersion, text))
	facts.Mark("in-container", containerBuild().MatchString(text))
	facts.Set("prefix", last(prefixPath, text))
	if intel, arm := intelPython().MatchString(text), armPython().MatchString(text); intel != arm {
		facts["python-arch"] = map[bool]string{true: "x86_64", false: "arm64"}[intel]
	}
	facts.Mark("apple-chip", appleChip().MatchString(text))
	facts.Mark("homebrew-python", strings.Contains(text, "/opt/homebrew/bin/python"))
	facts.Mark("neural-engine", neuralEngine().MatchString(text))
	facts.Mark("notebook", notebook().MatchString(text))
	facts.Mark("script", !notebook().MatchString(text) && len(e.frames) > 0)
	facts.Mark("on-mps", onMPS().MatchString(text))
	var framework string
	for _, f := range e.frames {
		name := packageOf(f.file)
		facts.Set("raised-in", name)
		framework = cmp.Or(frameworkOf(name), framework)
	}
	facts.Set("framework", cmp.Or(framework, frameworkMentioned(text)))
	if facts["framework"] == "" && mpsDevice().MatchString(text) {
		facts["framework"] = "pytorch"
	}
	return facts
}

func frameworkOf(name string) string {
	for _, framework := range workload.Computing() {
		if name == framework.ID || name == framework.Module || known.RestsOn(name, framework.ID) {
			return framework.ID
		}
	}
	return ""
}

// frameworkMentioned gives "" where there are several, since any of them may be a bystander.
func frameworkMentioned(text string) (framework string) {
	text = strings.ToLower(text)
	for _, f := range workload.Computing() {
		if slices.ContainsFunc(f.Mentions, func(word string) bool { return strings.Contains(text, word) }) {
			if framework != "" {
				return ""
			}
			framework = f.ID
		}
	}
	return framework
}
