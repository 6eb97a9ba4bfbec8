package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

// printer renders a report as text.
type printer struct {
	out      io.Writer
	colour   bool
	begun    bool
	ofChange bool // the report is the outcome of a change
	// followsOutput says that the reader has just seen what the program printed.
	followsOutput bool
	details       bool                          // every measured error is wanted, and not only the wrong ones
	afterwards    func(*report.Report) []string // see app
}

// SGR codes.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

var colours = map[string]string{"pass": green, "warn": yellow, "limited": yellow, "skipped": bold, "fail": red, "error": red}

func newPrinter(out io.Writer, terminal bool) *printer {
	return &printer{out: out, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// painted is text that is ready to print, with the only escape sequences that may pass.
type painted string

func (p *printer) paint(code, text string) painted {
	if text = plaintext.Printable(text); !p.colour {
		return painted(text)
	}
	return painted("\x1b[" + code + "m" + text + "\x1b[0m")
}

// line prints a line. Any value may quote a file name, a log or metadata, so each is made printable.
func (p *printer) line(format string, values ...any) {
	p.begun = true
	safe := slices.Clone(values)
	for i, value := range values {
		switch value.(type) {
		case painted, int:
		default:
			safe[i] = plaintext.Printable(fmt.Sprint(value))
		}
	}
	fmt.Fprintf(p.out, format+"\n", safe...)
}

func (p *printer) gap() {
	if p.begun {
		p.line("")
	}
}

// field prints a labelled value, unless it is empty.
func (p *printer) field(label, value string) {
	if value != "" {
		p.line("  %-10s %s", label, strings.ReplaceAll(strings.TrimSpace(value), "\n", "\n"+strings.Repeat(" ", 13)))
	}
}

func (p *printer) report(r *report.Report) {
	isResult := r.Form == report.Outcome
	if r.Machine != nil && !isResult {
		p.line("%s", p.paint(bold, "Your "+r.Machine.Noun()))
		for _, fact := range r.Machine.Facts() {
			p.field(fact.Label, fact.Value)
		}
	}
	if r.Run != nil {
		p.run(r)
	}
	p.stacks(r.Stacks)
	p.envs(r.Envs)
	p.packages(r.Packages)
	p.history(r.History)
	p.checks(r.Checks)
	if len(r.Before) > 0 {
		p.gap()
		p.line("%s", p.paint(bold, "Before the repair"))
		for _, finding := range r.Before {
			p.line("  - %s", finding.Title)
		}
	}
	if r.Exception != nil {
		p.gap()
		p.line("%s", p.paint(bold, r.Exception.String()))
		p.field("Where", r.Exception.Place())
	}
	if !p.followsOutput {
		p.lastLines(r.LastLines)
	}
	for _, finding := range r.Findings {
		p.finding(finding)
	}
	if r.Plan != nil && !isResult {
		p.requirements(report.Tally(r.Plan.Requirements), r.Plan.Requirements)
		p.plan(r.Plan, r.Env)
	} else if r.Plan != nil { // a build may have changed what the plan said
		p.requirements("Not installed", slices.DeleteFunc(slices.Clone(r.Plan.Requirements), func(line report.Requirement) bool { return line.Outcome != report.Manual }))
	}
	for _, note := range r.Notes {
		p.gap()
		p.line("%s", note)
	}
	if isResult {
		p.result(r)
	}
}

// result ends with the verdict and what to do next, since the last lines are the ones that are read.
func (p *printer) result(r *report.Report) {
	next, others := commandsOf(r.Next), []string(nil)
	if p.afterwards != nil {
		next = p.afterwards(r)
	}
	if p.afterwards != nil && len(next) > 1 {
		next, others = next[:1], next[1:]
	}
	p.begun = p.begun || r.Log != "" // a job has printed its progress
	if r.Run != nil || r.Log != "" || len(r.Files)+len(others) > 0 {
		p.gap()
	}
	if r.Env != nil && r.Verdict != report.Fail && r.Log != "" && r.Run == nil {
		p.field("Activate", r.Env.Activate)
	}
	for _, file := range r.Files {
		p.field("Wrote", file)
	}
	p.field("Log", r.Log)
	p.field("Also try", strings.Join(others, "\n"))
	if r.Run == nil && !isPlainRefusal(r) { // a run's verdict leads its report
		p.gap()
		p.line("%s %s", p.verdict(r), r.Summary)
	}
	for _, step := range next {
		p.field("Next", step)
	}
}

// isPlainRefusal is true where no work began, and the finding has just said all that a verdict would.
func isPlainRefusal(r *report.Report) bool {
	return r.Error != "" && r.Log == "" && len(r.Findings) > 0 && r.Summary == r.Findings[0].Title
}

// verdict says PASS of a change only if a check has followed it.
func (p *printer) verdict(r *report.Report) painted {
	if p.ofChange && r.Verdict == report.Pass && !r.Measured() {
		return p.paint(bold, "DONE")
	}
	return p.paint(colours[string(r.Verdict)], strings.ToUpper(r.Verdict.Word()))
}

func (p *printer) stacks(stacks []report.Stack) {
	for _, stack := range stacks {
		standing := map[bool]painted{true: "suits", false: "does not suit"}[stack.Suits]
		if stack.Default {
			standing = p.paint(green, "the default for "+stack.Framework)
		}
		if stack.Experimental {
			standing += ", experimental"
		}
		p.gap()
		p.line("%s (%s): %s", p.paint(bold, stack.ID), stack.Title, standing)
		p.line("  %s", strings.TrimSpace(stack.Reason+" "+stack.Unlock))
	}
}

func (p *printer) envs(envs []report.Env) {
	for _, env := range envs {
		p.gap()
		p.line("%s (%s)", p.paint(bold, env.Name), env.Source)
		p.field("Path", env.Path)
		p.field("Python", env.Python)
		p.field("Has", report.List(env.Packages))
		if env.Managed {
			p.field("Set up as", env.Stack)
			p.field("Check", env.Standing())
			p.project(env.Project)
		}
	}
}

func (p *printer) packages(packages []report.Installed) {
	table, cell := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0), plaintext.OneLine
	for _, pkg := range packages {
		p.begun = true
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", cell(pkg.Name), cell(pkg.Version), cell(pkg.Manager), cell(pkg.Why()))
	}
	_ = table.Flush()
}

func (p *printer) history(events []report.Event) {
	for _, event := range events {
		kept := ""
		if event.CanReturn {
			kept = fmt.Sprintf("  (to go back: undo --to %d)", event.Number)
		}
		p.line("%2d  %s  %s%s", event.Number, event.Time.Local().Format(time.DateTime), p.paint(bold, event.Summary), kept)
		for _, line := range report.DescribeMoves(event.Moves) {
			p.line("    %s", line)
		}
	}
}

func (p *printer) lastLines(lines []string) {
	if len(lines) > 0 {
		p.gap()
		p.line("%s", p.paint(bold, "Its last lines"))
	}
	for _, line := range lines {
		p.line("  %s", line)
	}
}

func (p *printer) plan(plan *report.Plan, env *report.Env) {
	p.gap()
	p.line("%s", p.paint(bold, "Plan: "+plan.Title))
	p.project(plan.Project)
	p.field("As of", plan.AsOf.String())
	p.field("Python", plan.Python.String())
	p.field("Why", plan.Why)
	p.field("Versions", report.List(plan.Pins))
	p.field("Size", plan.Size())
	if env != nil {
		p.field("Location", env.Path)
	}
	for i, step := range plan.Steps {
		p.line("  %d. %s", i+1, step)
	}
	for _, warning := range plan.Warnings {
		p.line("  %s %s", p.paint(yellow, "!"), warning)
	}
	for _, process := range plan.InUseBy {
		p.field("In use by", process.String())
	}
}

func (p *printer) checks(checks []report.Check) {
	if len(checks) > 0 {
		p.gap()
	}
	for _, check := range checks {
		p.line("%s %s: %s", p.paint(colours[string(check.Status)], fmt.Sprintf("%-8s", check.Status)), check.Heading(), check.Detail)
		if !p.details {
			check = check.OnlyWrong()
		}
		for _, line := range check.ErrorTable() {
			p.line("           %s", line)
		}
		if check.Workaround != nil {
			p.field("Works here", check.Workaround.Title+":\n"+check.Workaround.Code)
		}
	}
}

func (p *printer) finding(f report.Finding) {
	p.gap()
	p.line("%s [%s, %s]", p.paint(colours[string(f.Severity)], f.Title), f.ID, f.Kind)
	p.field("Certainty", string(f.Certainty))
	p.field("Why", f.Cause)
	p.field("Maybe", strings.Join(f.Maybe, "\n"))
	p.field("Evidence", f.Evidence)
	p.field("Fix", f.Fix)
	p.field("Source", f.Source)
}
