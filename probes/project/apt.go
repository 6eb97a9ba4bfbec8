package project

import (
	"slices"
	"strings"

	"metalready/probes/pycode"
)

// aptPackage matches a name with any architecture, version or release, and no option, file or variable.
var aptPackage = pattern(`^([a-z0-9][a-z0-9+.-]+)(:\w+)?([=/].*)?$`)

// takeAptInstalls adds the packages that a command has apt install.
func (r *reader) takeAptInstalls(command pycode.Command) {
	if !strings.Contains(command.Text, "apt") || r.isTooLong(command.Text, command.Where) {
		return
	}
	commands, _ := shellCommands(command.Text) // what a shell cannot read installs nothing
	for _, words := range commands {
		for _, name := range installedByApt(words) {
			r.add(Line{Kind: Apt, Name: name, Text: "apt-get install " + name, Where: command.Where})
		}
	}
}

func installedByApt(words []string) (names []string) {
	tool := slices.IndexFunc(words, func(word string) bool { return !launcher().MatchString(word) })
	verb := slices.Index(words, "install")
	if tool < 0 || verb < tool || words[tool] != "apt" && words[tool] != "apt-get" {
		return nil
	}
	for i := verb + 1; i < len(words); i++ {
		match := aptPackage().FindStringSubmatch(words[i])
		isValue := words[i-1] == "-t" || words[i-1] == "-o"
		if match != nil && !isValue && !strings.HasSuffix(words[i], ".deb") && !strings.Contains(words[i], ">") {
			names = append(names, match[1])
		}
	}
	return names
}
