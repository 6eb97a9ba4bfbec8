package logfacts

import (
	"slices"
	"strings"
)

var (
	condaList = pattern(`(?:ResolvePackageNotFound|not available from current channels|missing from the target environment|Package missing in current \S+ channels):?((?: - \S+(?: [\d<>=][^\s]*)*)+)`)
	condaItem = pattern(`(?:^|\s)- (?:\S+::)?(\w(?:[\w.-]*\w)?)(\S*(?: [\d<>=]\S*)*)`)
	condaLone = pattern(`PackagesNotFoundError: ([a-z][\w.-]*\w)`)
	// mamba's forms, with the version and build as one group.
	mambaMissing = pattern(`nothing provides (?:requested )?` + packageName + `((?: [\d<>=]\S*(?: \S*[_\d]\S*)?)?)|` +
		packageName + `((?: [\d<>=*]\S*(?: \S*[_\d*]\S*)?)?) ?,? (?:which )?does not exist \(perhaps`)
	condaBuild = pattern(`\d[\w.]*[=\s]([a-z]\w*_\w+|\d+_\w+|h[0-9a-f]{7}\w*)`)
	condaAsked = pattern(`(\d+(?:\.\w+)*)`)
)

// condaOffenders gives each package that conda or mamba could not find.
func condaOffenders(text string) (subjects []Subject) {
	add := func(h hit, at int, name, rest string) {
		facts := offender("conda", notFound, name, "")
		if strings.HasPrefix(name, "_") { // conda's own kind of name, which pip's rules would garble
			facts["package"], facts["requirement"] = name, name
		}
		if version := first(condaAsked, rest); version != "" {
			facts["requirement"] += " " + version
			facts["asked"], facts["bound"] = "=="+version+".*", version
		}
		facts.Set("build", first(condaBuild, rest))
		subject := h.subject(Install, facts)
		subject.at, subject.Said = at, strings.TrimPrefix(subject.Said, "- ")
		subjects = append(subjects, subject)
	}
	for _, list := range hits(condaList, text) {
		for _, item := range hits(condaItem, list.group(1)) {
			if len(subjects) < mostSubjects {
				add(item, list.start(), item.group(1), item.group(2))
			}
		}
	}
	for _, h := range hits(mambaMissing, text) {
		add(h, h.start(), h.group(1)+h.group(3), h.group(2)+h.group(4))
	}
	for _, h := range hits(condaLone, text) {
		add(h, h.start(), h.value(), "")
	}
	// One build string shows that the whole list was exported.
	exported := slices.ContainsFunc(subjects, func(s Subject) bool { return s.Facts["build"] != "" })
	for _, subject := range subjects {
		subject.Facts.Mark("from-export", exported)
	}
	return subjects
}
