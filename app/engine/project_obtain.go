package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"metalready/app/job"
	"metalready/installer/obtain"
	"metalready/installer/tree"
	"metalready/probes/base/address"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/model/report"
	"metalready/probes/network"
	"metalready/probes/plaintext"
)

// isElsewhere reports whether a project is a zip or a git address, and so needs a folder first.
func isElsewhere(source string) bool {
	return obtain.IsZip(source) || obtain.ParseAddress(source) != nil
}

// arrival is a project on its way into a folder. It has a zip or a repository.
type arrival struct {
	zip        *obtain.Zip
	repository *obtain.Repository
	folder     string
	notes      []string
}

func arrivalOf(source, into string) (*arrival, error) {
	parent, err := filepath.Abs(into)
	if err != nil {
		return nil, err
	}
	if repository := obtain.ParseAddress(source); repository != nil {
		if filepath.Ext(repository.Name) == ".zip" {
			return nil, report.BadRequest("That is the address of a zip", "Download it and give the file, or give the repository's own address.")
		}
		return &arrival{repository: repository, folder: filepath.Join(parent, repository.Name)}, nil
	}
	zip, err := obtain.ReadZip(source)
	if err != nil {
		return nil, report.BadRequest(source+" cannot be unpacked: "+err.Error(), "Download it again, or unpack it yourself and give the folder.")
	}
	return &arrival{zip: zip, folder: filepath.Join(parent, zip.Name)}, nil
}

// path gives what to read once it has arrived.
func (a *arrival) path() string {
	if a.repository != nil {
		return filepath.Join(a.folder, a.repository.Part)
	}
	return a.folder
}

func (a *arrival) words(folder string) string {
	if a.repository != nil {
		return "Clone " + a.repository.Address + " into " + folder
	}
	return "Unpack " + filepath.Base(a.zip.Path) + " into " + folder
}

func (a *arrival) bring(ctx context.Context, j *job.Job) error {
	j.Sink(progress.Stage{ID: progress.StageUnpack, Title: "Get the project"})
	defer job.Busy(progress.With(ctx, j.Sink), "getting "+filepath.Base(a.folder))()
	err := a.write(ctx, j)
	if err == nil || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return report.NewProblem(report.ProjectUnobtained, "The project could not be fetched", plaintext.Excerpt(address.Public(err.Error())),
		"Check what you gave. Or get it yourself, and give its folder.")
}

func (a *arrival) write(ctx context.Context, j *job.Job) error {
	if a.repository != nil {
		route, err := network.SystemRoute(ctx, j.Run)
		if err != nil {
			return err
		}
		return a.repository.Clone(ctx, route.Client(), a.folder)
	}
	if err := requireRoom(a.folder, a.zip.Bytes); err != nil {
		return err
	}
	leftOut, err := a.zip.Unpack(ctx, a.folder)
	if len(leftOut) > 0 {
		a.notes = append(a.notes, "These links lead out of the project or nowhere, and were left out: "+plaintext.OneLine(report.Few(leftOut))+".")
	}
	return err
}

// PlanObtain plans to put a zip or a repository in a new folder under into. The outcome's Files has what to read.
func (e *Engine) PlanObtain(source, into string) (*Change, error) {
	if !isElsewhere(source) {
		return nil, report.BadRequest(address.Public(source)+" is neither a git address nor a zip", "Give an address such as https://git.example/lab/paper.")
	}
	a, err := arrivalOf(source, into)
	if err != nil {
		return nil, err
	}
	return a.plan()
}

func (a *arrival) plan() (*Change, error) {
	arrived := func(summary string) *report.Report {
		result := report.New(report.Pass, summary)
		result.Files, result.Notes = []string{a.path()}, a.notes
		return result
	}
	if a.repository != nil && a.repository.IsIn(a.folder) {
		return &Change{Report: arrived(a.folder + " is a clone of it already.")}, nil
	}
	if _, err := os.Lstat(a.folder); err == nil {
		return nil, report.BadRequest(a.folder+" is there already, and is left as it is", "If that is the project, give that folder. Otherwise choose another place, as with --into.")
	}
	plan := &report.Plan{Title: "Get the project first", Why: "None of its code is run. You will see the plan for its environment next, and can still say no."}
	if a.zip != nil {
		plan.DiskBytes = a.zip.Bytes
	}
	step := Step{Words: []string{a.words(a.folder)}, Stages: []string{progress.StageUnpack}, work: a.bring}
	change := propose("fetching of a project", report.Propose(plan, nil), []Step{step}, func(_ *job.Job, err error) (*report.Report, error) {
		if err != nil {
			return nil, err
		}
		return arrived("The project is in " + a.folder + "."), nil
	})
	change.leavesTurn = true
	return change, nil
}

// planFromElsewhere is PlanProject for a zip or an address.
func (e *Engine) planFromElsewhere(ctx context.Context, options ProjectOptions) (*Change, error) {
	if len(options.Paths) > 1 {
		return nil, report.BadRequest("A zip or an address cannot be read together with other files", "Give it alone.")
	}
	a, err := arrivalOf(options.Paths[0], options.Into)
	if err != nil {
		return nil, err
	}
	options.Into = ""
	plan := func(ctx context.Context) (*Change, error) {
		options.Paths = []string{a.path()}
		change, err := e.PlanProject(ctx, options)
		if err == nil {
			change.Report.Notes = slices.Concat(a.notes, change.Report.Notes)
		}
		return change, err
	}
	switch {
	case a.repository != nil && a.repository.IsIn(a.folder):
		return plan(ctx)
	case options.DryRun:
		return e.planFromCopy(ctx, a, plan)
	}
	change, err := a.plan()
	if err == nil {
		change.Then = plan
	}
	return change, err
}

// planFromCopy is for a dry run, which leaves no folder. A repository is still contacted only after consent.
func (e *Engine) planFromCopy(ctx context.Context, a *arrival, plan Planning) (*Change, error) {
	fromCopy := func(ctx context.Context) (*Change, error) {
		scratch, err := transient.Folder("", "project")
		if err != nil {
			return nil, err
		}
		defer func() { _ = tree.Remove(scratch) }()
		a.notes = append(a.notes, "This plan is from a temporary copy. Setting it up would put the project in "+a.folder+".")
		a.folder = filepath.Join(scratch, filepath.Base(a.folder))
		if _, err := e.Hold(progress.From(ctx), func(j *job.Job) error { return a.bring(ctx, j) }); err != nil {
			return nil, err
		}
		return plan(ctx)
	}
	if a.zip != nil {
		return fromCopy(ctx)
	}
	proposal := report.Propose(&report.Plan{Title: "Get the project first", Why: "The plan depends on what it has. A dry run contacts it only with --yes."}, nil)
	change := propose("", proposal, []Step{{Words: []string{a.words("a temporary folder")}}}, nil)
	change.Then = fromCopy
	return change, nil
}
