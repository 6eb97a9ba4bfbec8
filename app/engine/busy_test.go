package engine

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"metalready/app/inspect"
	"metalready/probes/base/progress"
)

func errorOf[T any](_ T, err error) error { return err }

func TestSlowWorkSaysWhatItDoesAndStopsWhenCancelled(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("humanize"))
	w.must(os.Remove(w.prefix + "/bin/libz"))
	w.pass(w.repair())
	const files = "checking the files of work"
	in := w.Inspect
	for name, c := range map[string]struct {
		says string
		work func(context.Context) error
	}{
		"add": {"asking the index about pandas", func(ctx context.Context) error {
			return errorOf(w.PlanAdd(ctx, AddOptions{Requirements: []string{"pandas"}}))
		}},
		"uninstall": {files, func(ctx context.Context) error {
			return errorOf(w.PlanUninstall(ctx, UninstallOptions{Names: []string{"humanize"}}))
		}},
		"upgrade":  {files, func(ctx context.Context) error { return errorOf(w.PlanUpgrade(ctx, UpgradeOptions{})) }},
		"keep":     {files, func(ctx context.Context) error { return errorOf(w.PlanKeep(ctx, PackageOptions{})) }},
		"repair":   {files, func(ctx context.Context) error { return errorOf(w.PlanRepair(ctx, RepairOptions{})) }},
		"undo":     {files, func(ctx context.Context) error { return errorOf(w.PlanUndo(ctx, "")) }},
		"guard":    {files, func(ctx context.Context) error { return errorOf(w.PlanGuardUpdate(ctx, "", true)) }},
		"export":   {files, func(ctx context.Context) error { return errorOf(w.PlanExport(ctx, ExportOptions{})) }},
		"doctor":   {files, func(ctx context.Context) error { return errorOf(in.Doctor(ctx, inspect.DoctorOptions{Deep: true})) }},
		"packages": {files, func(ctx context.Context) error { return errorOf(in.Packages(ctx, "")) }},
		"setup":    {tryingMiniforge, func(ctx context.Context) error { return errorOf(w.PlanSetup(ctx, SetupOptions{Name: "other"})) }},
		"open":     {"listing the packages of work", func(ctx context.Context) error { return errorOf(w.PlanOpen(ctx, OpenOptions{Program: Jupyter})) }},
		"remove":   {"listing the files of the environment work", func(ctx context.Context) error { return errorOf(w.PlanRemove(ctx, "work")) }},
		"clean":    {"listing the files of work as it was", func(ctx context.Context) error { return errorOf(w.PlanClean(ctx, CleanOptions{})) }},
		"bundle":   {"collecting logs and settings, and hiding what is private", func(ctx context.Context) error { return errorOf(in.Bundle(ctx, "", nil)) }},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var heard []string
		err := c.work(progress.With(ctx, func(event progress.Event) {
			if activity, ok := event.(progress.Activity); ok {
				if heard = append(heard, string(activity)); strings.HasPrefix(string(activity), c.says) {
					cancel()
				}
			}
		}))
		if cancel(); !errors.Is(err, context.Canceled) || heard[len(heard)-1] != "" {
			t.Errorf("%s: %v, after %q", name, err, heard)
		}
	}
}
