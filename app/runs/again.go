package runs

import (
	"strings"

	"metalready/probes/model/report"
)

// again gives an action that repeats this run with one more option.
func (r running) again(id string) report.Action {
	var arguments []string
	if r.options.Device != "" {
		arguments = append(arguments, "--device", strings.ToLower(r.options.Device))
	}
	if r.options.CUDAAsMPS {
		arguments = append(arguments, "--cuda-as-mps")
	}
	if r.options.TF1 {
		arguments = append(arguments, "--tf1")
	}
	if r.options.Module {
		arguments = append(arguments, "-m")
	}
	arguments = append(arguments, r.options.Program)
	return report.Action{ID: id}.In(r.target.Argument(), append(arguments, r.options.Args...)...)
}
