package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"metalready/app/job"
	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/belongings"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

// deletion is a plan to delete, and holds the rule for all of them: a file that the app did
// not write goes only if the plan names it. A folder enters only through addFolder, which
// names the user's things in it, and txn.Discard refuses one that has changed since.
type deletion struct {
	plan    report.Plan
	words   []string // of its one step
	doomed  []txn.Doomed
	prune   []string         // folders that go if they end up empty
	sizes   map[string]int64 // by path
	touched []string         // environments that stay, but whose records change
	err     error
}

func newDeletion(title string) *deletion {
	return &deletion{plan: report.Plan{Title: title}, sizes: map[string]int64{}}
}

// addFolder adds a folder, in which find gives what is the user's. Of a link, only the link goes.
func (d *deletion) addFolder(ctx context.Context, what, path string, find func() (*belongings.Found, error)) {
	if !plainfile.Present(path) || d.err != nil {
		return
	}
	var doomed txn.Doomed
	if doomed, d.err = job.Await(ctx, "listing the files of "+what, func() txn.Doomed { return txn.Doom(path) }); d.err != nil {
		return
	}
	if d.add(ctx, what, path, doomed); d.err != nil {
		return
	}
	defer job.Busy(ctx, "looking for files of yours in "+what)()
	found := &belongings.Found{Folder: filepath.Dir(path), Files: []string{filepath.Base(path)}}
	if target, err := os.Readlink(path); err == nil {
		d.warn("%s is a link, and only that is deleted. What it leads to stays: %s.", path, target)
		return
	} else if doomed.Inventory != "" {
		if found, d.err = find(); d.err != nil {
			return
		}
	}
	if things := found.Things(); len(things) > 0 {
		d.plan.Deletes = append(d.plan.Deletes, things...)
		d.warn("Yours, and deleted with %s: %s.", what, report.NameAll(things))
	}
}

// addOwn adds single files that the app wrote in a folder, and leaves whatever else is there.
// With an empty what, the plan has no line for them.
func (d *deletion) addOwn(ctx context.Context, what, folder string, files ...string) {
	var doomed []txn.Doomed
	for _, path := range files {
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			doomed = append(doomed, txn.Doomed{Path: path})
		}
	}
	d.add(ctx, what, folder, doomed...)
}

func (d *deletion) add(ctx context.Context, what, where string, doomed ...txn.Doomed) {
	if d.doomed = append(d.doomed, doomed...); what == "" || len(doomed) == 0 || d.err != nil {
		return
	}
	var total int64
	for _, one := range doomed {
		if one.Inventory != "" {
			d.sizes[one.Path] = one.Bytes
		} else if d.sizes[one.Path], d.err = job.Await(ctx, "measuring "+what, func() int64 { return tree.Size(one.Path) }); d.err != nil {
			return
		}
		total += d.sizes[one.Path]
	}
	d.words = append(d.words, fmt.Sprintf("Delete %s (%s): %s", what, humanize.Bytes(uint64(total)), where))
}

func (d *deletion) warn(format string, values ...any) {
	d.plan.Warnings = append(d.plan.Warnings, fmt.Sprintf(format, values...))
}

// folders lists the whole folders among what goes.
func (d *deletion) folders() (paths []string) {
	for _, doomed := range d.doomed {
		if doomed.Inventory != "" {
			paths = append(paths, doomed.Path)
		}
	}
	return paths
}

func (d *deletion) has(path string) bool {
	return slices.ContainsFunc(d.doomed, func(doomed txn.Doomed) bool { return doomed.Path == path })
}

// change asks for the deletion. With the turn, effects gives what must be written with it.
func (d *deletion) change(ctx context.Context, operation string, effects func(*job.Job) (txn.Effects, error)) (*Change, error) {
	if d.err != nil {
		return nil, d.err
	}
	folders := d.folders()
	for path, size := range d.sizes {
		if !slices.ContainsFunc(folders, func(outer string) bool { return strings.HasPrefix(path, outer+"/") }) {
			d.plan.FreesBytes += size
		}
	}
	d.plan.InUseBy = procs.Using(ctx, folders...)
	whole := false
	step := Step{Words: d.words, Stages: []string{progress.StageDelete}, work: func(ctx context.Context, j *job.Job) (err error) {
		j.Sink(progress.Stage{ID: progress.StageDelete, Title: "Delete the files"})
		whole, err = j.Discard(ctx, txn.Intent{Operation: operation, Discard: d.doomed}, d.touched, func() (txn.Effects, error) {
			all, err := effects(j)
			all.Prune = d.prune
			return all, err
		})
		return err
	}}
	return propose(operation, report.Propose(&d.plan, nil), []Step{step}, func(_ *job.Job, err error) (*report.Report, error) {
		switch {
		case errors.Is(err, txn.ErrChanged):
			return nil, report.NewProblem(report.PlanOutOfDate, errPlanStale.Title+", so nothing was deleted", err.Error(), errPlanStale.Fix)
		case err != nil:
			return nil, err
		case !whole:
			return report.New(report.Warn, "Deleted, but for some files."), nil
		}
		return report.New(report.Pass, "Deleted "+humanize.Bytes(uint64(d.plan.FreesBytes))+"."), nil
	}), nil
}
