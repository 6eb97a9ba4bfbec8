package engine

import (
	"slices"
	"strings"

	"metalready/probes/model/report"
)

func variableName(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	return name
}

// withVariables sets more variables, each given as NAME=VALUE, over the earlier ones.
func withVariables(earlier, more []string) []string {
	replaced := func(variable string) bool {
		return slices.ContainsFunc(more, func(other string) bool { return variableName(other) == variableName(variable) })
	}
	return append(slices.DeleteFunc(slices.Clone(earlier), replaced), more...)
}

// describeVariables words a plan's step. It leaves the values out, since one may be a secret.
func describeVariables(variables []string) []string {
	if len(variables) == 0 {
		return nil
	}
	var names []string
	for _, variable := range variables {
		names = append(names, variableName(variable))
	}
	return []string{"Have its Python set the project's variables: " + strings.Join(names, ", ")}
}

func describeRoots(roots []string) []string {
	if len(roots) == 0 {
		return nil
	}
	return []string{"Have its Python find the project's own modules in " + report.Few(roots)}
}
