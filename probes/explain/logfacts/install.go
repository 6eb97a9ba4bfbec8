package logfacts

import (
	"slices"
	"strings"

	"metalready/probes/pep508"
)

// Parts of patterns. Each is one group.
const (
	packageName = `([A-Za-z0-9](?:[\w.-]*\w)?)`
	specifier   = `((?:[<>=!~]=?[\w.*+!-]*[\w*],?)*)`
	requirement = packageName + `(?:\[[\w,-]*\])?(?:\{[^}]*\})?` + specifier // uv puts a marker in braces
)

// Problems of an install.
const (
	notFound    = "not-found"
	wrongWheel  = "wrong-wheel"
	wrongPython = "wrong-python"
	noSuchFile  = "no-such-file"
	buildFailed = "build"
)

// complaint is one way in which an installer names a package that it cannot install. The groups
// of its pattern are the name and, if there is one, the version or range.
type complaint struct {
	tool, problem string
	pattern       expression
}

var complaints = []complaint{
	{"pip", notFound, pattern(`satisfies the requirement ` + requirement)},
	{"pip", notFound, pattern(`matching distribution found for ` + requirement)},
	{"pip", wrongPython, pattern(`Package '` + packageName + `' requires a different Python()`)},
	{"pip", noSuchFile, pattern(`Could not install requirement ` + requirement + ` from \S+ because of HTTP error 404`)},
	{"uv", notFound, pattern(`Distribution ` + requirement + ` @ \S+ can't be installed`)},
	{"uv", notFound, pattern(`(?:there is no version of|there are no versions of) ` + requirement)},
	{"uv", notFound, pattern(requirement + `(?:\{[^}]*\})? (?:has|have) no (?:usable )?wheels`)},
	{"uv", notFound, pattern(`Because ` + packageName + ` was not found in the (?:package registry|provided)()`)},
	{"poetry", notFound, pattern(`installation candidates for ` + packageName + ` \(([\w.+]+)\)`)},
	{"poetry", notFound, pattern(`depends on ` + packageName + ` \(([^)]*)\) which doesn't match any versions`)},
}

var (
	wheelFile     = pattern(`([\w.]+)-(\d[\w.+%!]*)-(?:\d\w*-)?(\w+(?:\.\w+)*)-\w+-([\w.]+)\.whl`)
	refusesFile   = pattern(`^\S* is not a supported wheel|^\S* ?\): Failed|^\S* is not compatible|^\S* dependency is incompatible`)
	offered       = pattern(`^(?:;[^\n]*?)?(?: \(from [^\n]*?\))? ?\(from versions: ?([^)]*)\)`)
	askedBy       = pattern(`^(?:;[^\n]*?)? \(from ([A-Za-z][\w.-]*)(?:[\[=<>~][^)\s]*)?\)`)
	otherPython   = pattern(`require a different python version: ([^\n]*)`)
	onlyWheels    = pattern(`(?:only has wheels (?:for|with) the following|Wheels are available for [^\n]{0,80}? (?:on|with) the following) [\w\s]+:([^\n]*(?:\n\x20+\w+_[^\n]*)*)`)
	bareVersion   = pattern(`^(\d+(?:\.\d+)+[\w.]*)$`)
	intelMarker   = pattern(`platform_machine == 'x86_64'`)
	collected     = pattern(`(?:Collecting|already satisfied:) ` + packageName + `|(?:Downloading|Using cached) (?:\S*/)?([A-Za-z][\w.]*)-\d`)
	nextComplaint = pattern(`Because|error: Distribution|satisfies the requirement`)
	pythonTags    = pattern(`matching Python (?:ABI|implementation|version) tag|following Python (?:ABI|implementation|version) tag|abi tags were not supported`)
)

func installs(text string) []Subject {
	var subjects []Subject
	for _, h := range hits(wheelFile, text) {
		if refusesFile().MatchString(h.after(80)) || strings.Contains(h.before(200), "incompatible with the current platform") {
			subjects = append(subjects, refusedWheel(h))
		}
	}
	for _, c := range complaints {
		for _, h := range hits(c.pattern, text) {
			facts := offender(c.tool, c.problem, h.group(1), h.group(2))
			facts.Set("bare-version", first(bareVersion, h.group(1)))
			facts.Mark("by-intel-marker", intelMarker().MatchString(h.group(0)))
			noteOffers(facts, h)
			if !slices.Contains([]string{"python", "it", "versions"}, facts["package"]) { // uv's prose
				subjects = append(subjects, h.subject(Install, facts))
			}
		}
	}
	subjects = slices.Concat(subjects, absentInConflict(text), condaOffenders(text), failedBuilds(text))
	return distinct(subjects, "package")
}

func offender(tool, problem, name, asked string) Facts {
	facts := Facts{"problem": problem}
	facts.Set("tool", tool)
	facts.Set("package", pep508.Normalize(name))
	if asked = strings.TrimSuffix(strings.ReplaceAll(asked, "%2B", "+"), ","); asked != "" && asked[0] >= '0' && asked[0] <= '9' {
		asked = "==" + asked
	}
	facts.Set("asked", asked)
	facts.Set("bound", first(firstBound, asked))
	facts.Set("requirement", facts["package"]+asked)
	if _, local, found := strings.Cut(asked, "+"); found {
		facts.Set("edition", local)
	}
	return facts
}

func refusedWheel(h hit) Subject {
	facts := offender("pip", wrongWheel, h.group(1), h.group(2))
	facts.Set("wheel-platform", h.group(4))
	if minor, ok := strings.CutPrefix(h.group(3), "cp3"); ok {
		facts.Set("wheel-python", "3."+minor)
	}
	return h.subject(Install, facts)
}

// noteOffers compares what was asked with what the installer says that there is.
func noteOffers(facts Facts, h hit) {
	after := h.after(4000)
	if next := nextComplaint().FindStringIndex(after); next != nil && !strings.Contains(after[next[0]:min(len(after), next[1]+100)], h.group(1)) {
		after = after[:next[0]] // the rest is about another package
	}
	facts.Set("asked-by", first(askedBy, after))
	if list := first(onlyWheels, after[:min(len(after), 1200)]); list != "" {
		facts["only-wheels"] = shorten(list, 200)
		noteOldMacOS(facts, after, list)
	}
	facts.Mark("python-tags", pythonTags().MatchString(after[:min(len(after), 1200)]))
	admitted := func(version string) bool { return pep508.Meets(version, facts["asked"]) }
	noteSkippedReleases(facts, h)
	match := offered().FindStringSubmatch(after)
	if match == nil {
		return
	}
	versions := strings.Split(strings.Join(strings.Fields(match[1]), ""), ",")
	// A lone release 0.0.0 only holds the name.
	if versions[0] == "none" || versions[0] == "" || len(versions) == 1 && strings.HasPrefix(versions[0], "0.0.0") {
		facts["offered"] = "none"
		return
	}
	facts["oldest"], facts["newest"] = versions[0], versions[len(versions)-1]
	switch bound := facts["bound"]; {
	case bound == "" || slices.ContainsFunc(versions, admitted):
		facts["offered"] = "some"
	case pep508.Meets(bound, ">="+facts["newest"]):
		facts["offered"] = "older"
	case pep508.Meets(bound, "<="+facts["oldest"]):
		facts["offered"] = "newer"
	default:
		facts["offered"] = "others"
	}
}

// noteSkippedReleases reads pip's list of the releases that need another Python. That list names no
// package, and holds those of every package that pip has looked at. So it counts only where pip shows
// no other, or where it has the very release that was pinned.
func noteSkippedReleases(facts Facts, h hit) {
	isPinned := strings.HasPrefix(facts["asked"], "==") && !strings.Contains(facts["asked"], "*")
	isOfAnother := func(other hit) bool { return pep508.Normalize(other.value()) != facts["package"] }
	if !isPinned && slices.ContainsFunc(hits(collected, h.before(len(h.text))), isOfAnother) {
		return
	}
	for entry := range strings.SplitSeq(last(otherPython, h.before(4000)), ";") {
		version, needs, found := strings.Cut(strings.TrimSpace(entry), " Requires-Python ")
		if found && pep508.Meets(version, facts["asked"]) {
			facts.Set("needs-python", first(leadingRange, needs))
		}
	}
}

// noteOldMacOS says so if the wheels for this processor are all for a later macOS.
func noteOldMacOS(facts Facts, message, wheels string) {
	own := ownTag().FindStringSubmatch(message)
	if own == nil {
		return
	}
	var oldest string
	for _, h := range hits(macTag, wheels) {
		if needs := h.group(1) + "." + h.group(2); (h.group(3) == own[3] || h.group(3) == "universal2") && (oldest == "" || pep508.Meets(needs, "<"+oldest)) {
			oldest = needs
		}
	}
	if macOS := own[1] + "." + own[2]; oldest != "" && pep508.Meets(macOS, "<"+oldest) {
		facts["macos"], facts["wheels-need"] = macOS, oldest
	}
}

const macTagText = `macosx_(\d+)_(\d+)_(\w+)`

var (
	macTag       = pattern(macTagText)
	ownTag       = pattern(`(?:on macOS \(|e\.g\., )` + macTagText)
	firstBound   = pattern(`(?:==|~=|>=?|<=?)(\d+(?:\.\d+)*\w*)`)
	leadingRange = pattern(`^((?:[<>=!~]+ ?[\d.*]+,? ?)+)`)
)
