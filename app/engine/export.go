package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/installer/exported"
	"metalready/installer/handoff"
	"metalready/probes/base/lists"
	"metalready/probes/base/stored"
	"metalready/probes/drift"
	"metalready/probes/model/report"
)

// ExportOptions says what to export, and where to.
type ExportOptions struct {
	Env string
	// Out is a folder, or the name of the .yml file, beside which the lock goes.
	Out string
	// Pack is the one file to write instead. For is a recorded machine, if it is not for this one.
	Pack, For string
	Replace   bool // files that exist
	DryRun    bool
}

// WouldReplaceError names the files that an export does not replace unasked.
type WouldReplaceError struct{ Paths []string }

func (e *WouldReplaceError) Error() string { return e.Unwrap().Error() }

func (e *WouldReplaceError) Unwrap() error {
	if len(e.Paths) == 1 {
		return report.BadRequest(e.Paths[0]+" exists", "Choose another place, or add --yes to replace it.")
	}
	return report.BadRequest(e.Paths[0]+" exists, and so does "+filepath.Base(e.Paths[1]), "Choose another folder, or add --yes to replace them.")
}

// PlanExport plans to write an environment.yml and the exact lock, or else a pack.
func (e *Engine) PlanExport(ctx context.Context, options ExportOptions) (*Change, error) {
	record, err := e.FindOurs(options.Env)
	if err != nil {
		return nil, err
	}
	seen, err := e.Examine(ctx, record, true)
	if err != nil {
		return nil, err
	}
	result := report.New(report.Pass, "Exported "+record.Name+".")
	result.Env = e.Describe(record)
	tellOfDrift(result, seen.Drift)
	if options.Pack != "" {
		return e.planPack(ctx, seen, options, result)
	}
	lock, err := stored.Encode(exported.Of(record.Name, seen.Sealed, seen.Sealed.Lock))
	if err != nil {
		return nil, err
	}
	file, err := exported.Portable(seen.Sealed, seen.Env, e.Stacks)
	if err != nil {
		return nil, err
	}
	startupName, startup, err := handoff.StartupWheel(seen.Sealed)
	if err != nil {
		return nil, err
	}
	if startupName != "" {
		file.Pip = append(file.Pip, "./"+startupName)
		file.Remarks = append(file.Remarks, "Keep "+startupName+" beside environment.yml. It has the guard against wrong results on the GPU, or the choice of Keras's back end.")
	}
	result.Notes = append(result.Notes, file.Remarks...)
	file.Name, file.Remarks = record.Name, append([]string{
		fmt.Sprintf("MetalReady's %s, from %s. Recreate it with: conda env create --file environment.yml", record.Stack, seen.Sealed.Lock.Platform),
		"For the very same files, use: metalready setup --lock " + exported.FileName,
	}, result.Notes...)
	yaml := filepath.Join(options.Out, "environment.yml")
	if strings.HasSuffix(options.Out, ".yml") || strings.HasSuffix(options.Out, ".yaml") {
		yaml = options.Out
	}
	paths := []string{yaml, filepath.Join(filepath.Dir(yaml), exported.FileName)}
	contents := [][]byte{file.Encode(), lock}
	if startupName != "" {
		paths, contents = append(paths, filepath.Join(filepath.Dir(yaml), startupName)), append(contents, startup)
	}
	if options.DryRun {
		result.Summary, result.Notes = "Nothing was saved.", []string{string(contents[0])}
		return &Change{Report: result}, nil
	}
	var inTheWay []string
	for i, path := range paths {
		if old, err := os.ReadFile(path); err == nil && !bytes.Equal(old, contents[i]) {
			inTheWay = append(inTheWay, path)
		}
	}
	if len(inTheWay) > 0 && !options.Replace {
		return nil, &WouldReplaceError{inTheWay}
	}
	write := Step{work: func(context.Context, *job.Job) error {
		for i, path := range paths {
			if err := stored.WriteBytes(path, contents[i]); err != nil {
				return err
			}
		}
		return nil
	}}
	return exporting("export of "+record.Name, result, paths, write), nil
}

// exporting is a change that only writes some files, which result then names.
func exporting(operation string, result *report.Report, files []string, steps ...Step) *Change {
	change := propose(operation, result, steps, func(_ *job.Job, err error) (*report.Report, error) {
		if err != nil {
			return nil, err
		}
		result.Form, result.Files = report.Outcome, files
		return result, nil
	})
	change.Ask, change.leavesTurn = false, true
	return change
}

// tellOfDrift says how the environment differs from its lock, which is what gets exported.
func tellOfDrift(result *report.Report, d *drift.Drift) {
	var differences []string
	for _, pkg := range slices.Concat(d.Added, d.StandIns()) {
		result.Notes = append(result.Notes, pkg.String()+" was installed by hand, so it is not in the exported files. `metalready keep` takes it in.")
	}
	for _, pkg := range d.Added {
		differences = append(differences, pkg.String()+" was installed by hand")
	}
	differences = append(differences, lists.Map(d.ByHand, drift.Move.String)...)
	for _, edit := range d.Edits {
		differences = append(differences, edit.Path+" was edited")
	}
	fix := "The export has the packages as MetalReady installed them. To hand on what you installed by hand, run `metalready keep`, and export again."
	if !d.Healthy() {
		differences = append(d.Lines(), differences...)
		fix = "The export has the packages as MetalReady installed them, without the damage. `metalready repair` brings this environment back to that."
	}
	if len(differences) > 0 {
		result.Verdict = report.Warn
		result.Findings = []report.Finding{report.Risky(report.LockDrift, "The environment differs from what was exported", report.Few(differences), fix)}
	}
}
