package engine

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/installer/handoff"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// ExportOptions says what to export, and where to.
type ExportOptions struct {
	Env string
	// Out is a folder, or the name of the .yml file, beside which the lock goes.
	Out     string
	Replace bool // files that exist
	DryRun  bool
}

// WouldReplaceError names the files that an export does not replace unasked.
type WouldReplaceError struct{ Paths []string }

func (e *WouldReplaceError) Error() string { return e.Unwrap().Error() }

func (e *WouldReplaceError) Unwrap() error {
	if len(e.Paths) == 1 {
		return report.BadRequest(e.Paths[0]+" exists", "Choose another folder, or add --yes to replace it.")
	}
	return report.BadRequest(e.Paths[0]+" exists, and so does "+filepath.Base(e.Paths[1]), "Choose another folder, or add --yes to replace them.")
}

// Export writes an environment.yml and the exact lock.
func (e *Engine) Export(ctx context.Context, options ExportOptions) (*report.Report, error) {
	record, err := e.Inspect.FindOurs(options.Env)
	if err != nil {
		return nil, err
	}
	seen, err := e.Inspect.Examine(ctx, record, false)
	if err != nil {
		return nil, err
	}
	result := report.New(report.Pass, "Exported "+record.Name+".")
	result.Env = e.Inspect.Describe(record)
	for _, pkg := range slices.Concat(seen.Drift.Added, seen.Drift.StandIns()) {
		result.Notes = append(result.Notes, pkg.String()+" was installed by hand, so it is not in the lock or in this file. `metalready keep` takes it in.")
	}
	if framework, err := workload.LoadFramework(seen.Sealed.Framework); err == nil && seen.Sealed.Guard {
		result.Notes = append(result.Notes, "A recreated environment lacks the guard against wrong results on the GPU. Begin your code with: "+framework.Guard.ByHand,
			"It also lacks the guard against seeded random numbers that repeat. "+framework.WayRound["random"])
	}
	lock, err := stored.Encode(seen.Sealed.Lock)
	if err != nil {
		return nil, err
	}
	yaml := filepath.Join(options.Out, "environment.yml")
	if strings.HasSuffix(options.Out, ".yml") || strings.HasSuffix(options.Out, ".yaml") {
		yaml = options.Out
	}
	paths := []string{yaml, filepath.Join(filepath.Dir(yaml), "metalready.lock.json")}
	contents := [][]byte{handoff.EnvironmentFile(record.Name, seen.Sealed.Lock, seen.Sealed.Spec.Asked, result.Notes...), lock}
	if options.DryRun {
		result.Summary, result.Notes = "Nothing was saved.", []string{string(contents[0])}
		return result, nil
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
	for i, path := range paths {
		if err := stored.WriteBytes(path, contents[i]); err != nil {
			return nil, err
		}
	}
	result.Files = paths
	return result, nil
}
