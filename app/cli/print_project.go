package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

func (p *printer) project(project *report.Project) {
	if project == nil {
		return
	}
	short := func(paths []string) string {
		var names []string
		for _, path := range paths {
			names = append(names, strings.TrimPrefix(path, project.Folder+string(filepath.Separator)))
		}
		return strings.Join(names, ", ")
	}
	p.field("Project", project.Folder)
	p.field("Read", short(slices.Concat(project.Files, project.Instructions)))
	if len(project.Others) > 0 {
		p.field("Not read", short(project.Others)+". To use one, give it to --project.")
	}
	p.field("Release", project.Release.String())
	if project.Changed {
		p.field("Changed", "What it needs has changed. `metalready sync` applies that.")
	}
}

// requirements prints each line that changed, and then the others in short.
func (p *printer) requirements(heading string, lines []report.Requirement) {
	if len(lines) == 0 {
		return
	}
	p.gap()
	p.line("%s", p.paint(bold, heading))
	var plain []string
	for _, line := range report.ChangesFirst(lines) {
		if line.IsPlain() {
			plain = append(plain, line.Result())
			continue
		}
		colour := map[report.Fate]string{report.Manual: red, report.Kept: green}[line.Outcome]
		result := ""
		if line.Version != "" {
			result = " → " + line.Result()
		}
		p.line("  %s %s%s", p.paint(cmp.Or(colour, yellow), fmt.Sprintf("%-11s", line.Outcome.Word())), plaintext.OneLine(line.Line), result)
		p.line("              %s", line.Reason)
	}
	if len(plain) > 0 {
		p.line("  %s %s", p.paint(green, fmt.Sprintf("%-11s", report.Kept)), strings.Join(plain, ", "))
	}
}
