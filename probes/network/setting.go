package network

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"metalready/probes/model/report"
)

// setting is a value of the user's, with the place where they gave it.
type setting struct{ text, place string }

func placeIn(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s, line %d", file, line)
}

func variable(name string) setting { return setting{os.Getenv(name), "the variable " + name} }

// firstSet gives the first setting that has a value.
func firstSet(settings ...setting) setting {
	for _, s := range settings {
		if s.text != "" {
			return s
		}
	}
	return setting{}
}

// placeOf finds a text among the variables with a prefix, or else in files.
func placeOf(text, prefix string, files []string) string {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, prefix) && strings.Contains(value, text) {
			return variable(name).place
		}
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		if before, _, found := strings.Cut(string(data), text); found {
			return placeIn(file, strings.Count(before, "\n")+1)
		}
	}
	return "your settings"
}

// mistake blames a place in the user's settings. It never quotes it, since a line can hold a secret.
func mistake(place, why string) error {
	return report.NewProblem(report.NetworkSettings, "There is a mistake in "+place, why, "Correct it, and try again.")
}

var unsetVariable = regexp.MustCompile(`\$\{(\w+)\}`)

// address gives the setting as an address that every tool reads alike.
func (s setting) address() (string, error) {
	if match := unsetVariable.FindStringSubmatch(s.text); match != nil {
		return "", report.NewProblem(report.NetworkSettings, "The variable "+match[1]+" is not set", s.place+" uses it",
			"Set it, and start MetalReady from that terminal: an app that is opened in Finder has none of your shell's variables.")
	}
	address, err := parseAddress(s.text)
	if err != nil {
		return "", mistake(s.place, err.Error())
	}
	return address.String(), nil
}

// proxy is address for a proxy, whose scheme may be left out. It is "" if none is set.
func (s setting) proxy() (string, error) {
	if s.text == "" {
		return "", nil
	}
	if !strings.Contains(s.text, "://") {
		s.text = "http://" + s.text
	}
	return s.address()
}

func addresses(settings []setting) (all []string, err error) {
	for _, s := range settings {
		address, err := s.address()
		if err != nil {
			return nil, err
		}
		all = append(all, address)
	}
	return all, nil
}
