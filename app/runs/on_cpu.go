package runs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"metalready/app/state"
	"metalready/probes/base/lists"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
)

// NoneOnCPU, among the operations to move, forgets those that were moved before.
const NoneOnCPU = "none"

var operationName = regexp.MustCompile(`^(?:torch\.(?:ops\.|nn\.functional\.)?)?(?:aten(?:::|\.))?((?:\w+::)?\w+)(?:\.\w+)?$`)

// operationNames takes the spellings of PyTorch's own messages, such as aten::mm.out.
func operationNames(typed []string) (names []string, err error) {
	for _, word := range typed {
		parts := operationName.FindStringSubmatch(strings.TrimSpace(word))
		if parts == nil {
			return nil, report.BadRequest(strconv.Quote(word)+" is not the name of an operation",
				"Use the name that a report gave, such as addcdiv_, or none to move all back to the GPU.")
		}
		names = lists.AppendNew(names, parts[1])
	}
	return names, nil
}

// projectFolder gives the folder of the project that the program belongs to: the environment's
// own project, or else its repository, or else the folder that it lies in.
func (r running) projectFolder() string {
	folder := r.options.codeFolder()
	if record := r.target.Record; record != nil && record.Project != nil && plainfile.Within(record.Project.Folder, folder) {
		return record.Project.Folder
	}
	for above := folder; above != r.UserHome && above != filepath.Dir(above); above = filepath.Dir(above) {
		if plainfile.Present(filepath.Join(above, ".git")) {
			return above
		}
	}
	return folder
}

// OnCPUFor gives the operations that a run's project has on the CPU. A run says why, if they cannot be read.
func (e Runner) OnCPUFor(options Options) []string {
	target, _ := e.targetOf(options)
	choices, _ := e.State.ProjectChoices(running{Runner: e, target: target, options: options}.projectFolder())
	return choices.OnCPU
}

// chooseOnCPU adds this run's operations to the project's, before the run, which may never end well.
func (r running) chooseOnCPU() (state.ProjectChoices, error) {
	asked, err := operationNames(r.options.OnCPU)
	if err != nil {
		return state.ProjectChoices{}, err
	}
	choices, err := r.State.ProjectChoices(r.projectFolder())
	if slices.Contains(asked, NoneOnCPU) {
		choices.OnCPU = nil
	} else if err != nil {
		return choices, report.NewProblem(report.RecordCorrupt, "The choices for this project cannot be read", err.Error(), "Run it with --on-cpu none, which starts them afresh.")
	}
	if asked == nil {
		return choices, nil
	}
	choices.OnCPU = slices.DeleteFunc(lists.AppendNew(choices.OnCPU, asked...), func(name string) bool { return name == NoneOnCPU })
	return choices, r.State.SaveProjectChoices(choices)
}

// forgetOnCPU drops the names that PyTorch does not know, and gives the rest.
func (r running) forgetOnCPU(unknown []string) []string {
	choices := r.choices
	if len(unknown) > 0 {
		choices.OnCPU = slices.DeleteFunc(slices.Clone(choices.OnCPU), func(name string) bool { return slices.Contains(unknown, name) })
		_ = r.State.SaveProjectChoices(choices) // or the next run says so again
	}
	return choices.OnCPU
}
