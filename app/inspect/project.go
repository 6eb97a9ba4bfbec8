package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/probes/base/progress"
	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// noticeProject reads an environment's project again, and says in a report if it has changed.
// It gives nil where there is none to read.
func noticeProject(record *state.Record, result *report.Report) *project.Project {
	if record == nil || record.Project == nil {
		return nil
	}
	read, err := project.Read(record.Project.Paths...)
	if err != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("Its project cannot be read: %v. If it has moved, run `metalready setup --name %s --project NEW_PLACE`.", err, record.Name))
		return nil
	}
	if read.Digest() != record.Project.Digest {
		result.Notes = append(result.Notes, "What its project needs has changed since it was built.")
		result.Next = append(result.Next, report.Offer(report.ActionSync, record.Name))
	}
	return read
}

// projectChanged is for a listing, so it keeps out of folders that make macOS ask for consent.
func (e *Inspector) projectChanged(env *report.Env) bool {
	record, _ := e.State.Record(env.Name)
	if record == nil || pyenv.IsProtected(e.System, env.Project.Folder, e.UserHome) {
		return false
	}
	var seen report.Report
	return noticeProject(record, &seen) != nil && len(seen.Next) > 0
}

// proveProject imports what an environment's project does, and adds what fails to a report.
func (c checker) proveProject(ctx context.Context, t home.Target, result *report.Report) error {
	read := noticeProject(t.Record, result)
	if read == nil {
		return nil
	}
	wanted, whose := read.Code.Imports, "that the project's code imports"
	if len(wanted) == 0 {
		wanted, whose = c.outermostModules(ctx, t.Record), "of the project's packages"
	}
	var names []string
	for _, module := range wanted {
		names = append(names, module.Name)
	}
	c.Sink(progress.Stage{ID: progress.StageCheck, Title: "Import what the project imports"})
	tried, err := workload.TryImports(ctx, c.Run, t.Path, names)
	if err != nil || len(tried) == 0 {
		return err
	}
	verdict := judgeImports(wanted, tried, pyenv.Read(t.Path))
	check := report.Check{ID: report.ProjectImportsID, Title: "The project's imports", Status: report.Passed}
	check.Detail = fmt.Sprintf("%d of %s %s can be imported.", verdict.worked, report.Count(len(tried), "module"), whose)
	if len(verdict.findings) > 0 {
		check.Status, result.Summary = report.Warned, result.Summary+" But "+strings.ToLower(verdict.findings[0].Title[:1])+verdict.findings[0].Title[1:]+"."
	}
	if len(verdict.optional) > 0 {
		result.Notes = append(result.Notes, "The project imports these only in some cases, and they do not work here: "+report.Few(verdict.optional)+".")
	}
	if len(verdict.toAdd) > 0 {
		add := report.Action{ID: report.ActionAdd, Label: "Add What Is Missing", Packages: verdict.toAdd}
		result.Next = slices.Insert(result.Next, 0, add.In(t.Record.Name))
	}
	result.Checks, result.Findings = append(result.Checks, check), append(result.Findings, verdict.findings...)
	report.WorstFirst(result.Findings)
	result.Verdict = report.Judge(result.Checks, result.Findings)
	return nil
}

// outermostModules stands in for code that is not there: the modules of the packages that were
// asked for, and that no other one needs.
func (c checker) outermostModules(ctx context.Context, record *state.Record) (modules []pycode.Module) {
	seen, err := c.Compare(ctx, record, false)
	if err != nil {
		return nil
	}
	for _, pkg := range seen.Packages() {
		if installed := seen.Env.Find(pkg.Manager, pkg.Name); pkg.Origin == report.Asked && len(pkg.NeededBy) == 0 && installed != nil {
			for _, name := range installed.Modules() {
				modules = append(modules, pycode.Module{Name: name, Where: pkg.Name + " " + pkg.Version})
			}
		}
	}
	return modules
}

type importsVerdict struct {
	worked          int
	findings        []report.Finding
	optional, toAdd []string
}

func judgeImports(wanted []pycode.Module, tried []workload.Imported, env *pyenv.Env) (v importsVerdict) {
	var missing, foreign, broken []string
	once := func(list *[]string, item string) {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	told := map[string]bool{}
	for i, result := range tried {
		module := wanted[i]
		provider, sure := known.Provider(result.Missing)
		if strings.HasPrefix(module.Name+".", result.Missing+".") {
			provider, sure = known.Provider(module.Name)
		}
		// A module that an installed package lacks has moved, and adding cannot help.
		absent := result.Missing != "" && env.Version(provider) == "" && (!strings.Contains(result.Missing, ".") || strings.HasPrefix(result.Missing, "google."))
		switch cause := cmp.Or(result.Missing, result.Error); {
		case result.Error == "":
			v.worked++
		case module.Optional:
			once(&v.optional, module.Name)
		case told[cause]:
		case absent && known.ForeignAs(provider, false) != nil:
			told[cause], foreign = true, append(foreign, fmt.Sprintf("%s (%s), which is only for %s", result.Missing, module.Where, known.ForeignAs(provider, false).For))
		case absent:
			told[cause], missing = true, append(missing, fmt.Sprintf("%s (%s)", result.Missing, module.Where))
			if sure {
				once(&v.toAdd, provider)
			}
		default:
			line, _, _ := strings.Cut(result.Error, "\n")
			told[cause], broken = true, append(broken, fmt.Sprintf("%s (%s): %s", module.Name, module.Where, line))
		}
	}
	add := func(id string, kind report.Kind, details []string, title, fix string) {
		if len(details) > 0 {
			finding := report.Risky(id, fmt.Sprintf(title, report.Count(len(details), "module")), report.Few(details), fix)
			finding.Kind, finding.Details = kind, details
			v.findings = append(v.findings, finding)
		}
	}
	add(report.ProjectImportMissing, report.Environment, missing, "The project needs %s that no installed package has",
		strings.TrimSpace("Its list of packages leaves that out. "+addAdvice(v.toAdd)))
	add(report.ProjectImportForeign, report.Code, foreign, "The project imports %s that this machine cannot have", "Edit those lines, or use the parts of the project that do without.")
	add(report.ImportFailed, report.Environment, broken, "Importing fails for %s of the project's",
		"The code and that package are usually of different ages. Ask for another version with `metalready add`, or edit that line.")
	return v
}

func addAdvice(packages []string) string {
	if len(packages) == 0 {
		return "No package can be told for sure from such a name. If you know which it is, add it; or a file of the project's may be missing."
	}
	return "Add " + strings.Join(packages, ", ") + "."
}
