package proof

import (
	"fmt"
	"slices"
	"strings"

	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/pycode"
)

// Verdict is a proof in words.
type Verdict struct {
	Check    report.Check
	Sentence string // for the report's summary
	Findings []report.Finding
	Notes    []string
	ToAdd    []string // the packages that are certain to hold what is missing
}

// Mendable lists the findings that other packages may cure.
var Mendable = []string{report.ProjectImportMissing, report.ImportFailed, report.ProjectNameMissing}

// Verdict says how many of the project's programs can start, and what stops the others.
func (p *Proof) Verdict() Verdict {
	v := Verdict{Check: report.Check{ID: report.ProjectImportsID, Title: "The project's imports", Status: report.Passed}}
	var optional []string
	groups := map[string][]string{}
	for _, fault := range p.Faults {
		if fault.Need == pycode.Optional {
			optional = append(optional, p.Names[fault.Names[0]].Whole)
			continue
		}
		groups[fault.findingID()] = append(groups[fault.findingID()], p.describe(fault))
		if fault.Kind == Absent && fault.Sure && !slices.Contains(v.ToAdd, fault.Provider) {
			v.ToAdd = append(v.ToAdd, fault.Provider)
		}
	}
	for _, form := range findingForms(v.ToAdd) {
		if details := groups[form.ID]; details != nil {
			counts := strings.NewReplacer("{names}", report.Count(len(details), "name"), "{files}", report.Count(len(details), "file"))
			form.Severity, form.Title = report.Warn, counts.Replace(form.Title)
			form.Evidence, form.Details = report.Few(details), details
			v.Findings, v.Check.Status = append(v.Findings, form), report.Warned
		}
	}
	if optional != nil {
		v.Notes = []string{"The project uses these only in some cases, and they do not work here: " + report.Few(optional) + "."}
	}
	v.Sentence = p.tally()
	v.Check.Detail = strings.TrimSpace(v.Sentence + " " + p.countNames())
	if len(v.Findings) > 0 && len(p.Faults[0].Stops) == 0 {
		v.Sentence = strings.TrimSpace(v.Sentence + " " + v.Findings[0].Title + ".")
	}
	return v
}

func (p *Proof) countNames() string {
	had, all := 0, 0
	for i, name := range p.Names {
		if name.Source != "" {
			continue
		}
		all++
		if !p.Lacks(i) {
			had++
		}
	}
	return fmt.Sprintf("%d of %s from other packages can be had.", had, report.Count(all, "name"))
}

func (p *Proof) tally() string {
	starting := len(slices.DeleteFunc(slices.Clone(p.Programs), func(program pycode.Program) bool { return !p.starts(program) }))
	switch all := len(p.Programs); {
	case all == 0:
		return ""
	case all == 1 && starting == 1:
		return p.Programs[0].Name + " can start."
	case all == 1:
		return p.Programs[0].Name + " cannot start."
	case starting == all:
		return fmt.Sprintf("All %d of the project's scripts can start.", all)
	default:
		return fmt.Sprintf("%d of the project's %d scripts can start.", starting, all)
	}
}

func (f Fault) findingID() string {
	switch {
	case f.Kind == Absent:
		return report.ProjectImportMissing
	case f.Kind == Foreign:
		return report.ProjectImportForeign
	case f.Kind == Unparsable:
		return report.ProjectSyntax
	case f.Need == pycode.Later:
		return report.ProjectNameMissing
	}
	return report.ImportFailed
}

func (p *Proof) describe(f Fault) string {
	text := f.Cause + " (" + f.Where + ")"
	switch {
	case f.Kind == Foreign:
		text += ", which is only for " + known.ForeignAs(f.Provider, false).For
	case f.Kind == Unparsable:
		text = f.Cause + ": " + f.Error
	case f.Kind == Failing:
		text = p.Names[f.Names[0]].Whole + " (" + f.Where + "): " + f.Error
	case f.Kind == Lacking && f.Holder == nil:
		text += ", which this Python lacks"
	case f.Kind == Lacking:
		text += ", which " + f.Holder.String() + " lacks"
	}
	if f.User != nil && f.Kind != Failing {
		text += ", and " + f.User.String() + " needs"
	}
	if len(f.Stops) > 0 {
		text += "; it stops " + report.Few(f.Stops)
	}
	return text
}

func findingForms(toAdd []string) []report.Finding {
	add := "No package can be told for sure from such a name. If you know which it is, add it; or a file of the project's may be missing."
	if len(toAdd) > 0 {
		add = "Add " + strings.Join(toAdd, ", ") + "."
	}
	const otherAge = "Edit that line, or ask for another version with `metalready add`. Another Python takes `metalready sync --python`."
	return []report.Finding{
		{ID: report.ProjectImportMissing, Kind: report.Environment, Title: "The project imports {names} that no installed package has", Fix: add},
		{ID: report.ImportFailed, Kind: report.Environment, Title: "Importing fails for {names} that the project needs",
			Cause: "The code and that package are usually of different ages.", Fix: otherAge},
		{ID: report.ProjectImportForeign, Kind: report.Code, Title: "The project imports {names} that this machine cannot have",
			Fix: "Edit those lines, or use the parts of the project that do without."},
		{ID: report.ProjectSyntax, Kind: report.Code, Title: "This Python cannot read {files} of the project's",
			Fix: "Edit that line. It may be Python 2, or a notebook's line that starts with ! or %."},
		{ID: report.ProjectNameMissing, Kind: report.Code, Title: "Parts of the project use {names} that cannot be had",
			Cause: "A script that reaches such a line stops there.", Fix: otherAge},
	}
}
