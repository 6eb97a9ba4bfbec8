package runs

import (
	"strings"

	"metalready/probes/model/report"
)

// again gives an action that repeats this run with one more option.
func (r running) again(id string) report.Action { return r.againAs(report.Action{ID: id}) }

func (r running) againAs(action report.Action) report.Action {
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
	if r.options.NoVerify {
		arguments = append(arguments, "--no-verify")
	}
	return action.In(r.target.Argument(), append(arguments, r.options.words()...)...)
}
