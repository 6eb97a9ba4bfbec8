package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// tryFullCure repeats a quick check that went wrong with all of the framework's optimizer
// off. If that cures something and breaks nothing, the trial goes on with it.
func (c checker) tryFullCure(ctx context.Context, t *trial, archive string, narrow quick) (quick, error) {
	trainingWrong := narrow.training.Check.Failed() && !narrow.training.Has(report.GPUNotUsed)
	if !narrow.training.Imported || !trainingWrong && (len(narrow.numerics.Findings) == 0 || narrow.numerics.Has(report.GPUNotUsed)) {
		return narrow, nil
	}
	subject := t.With("METALREADY_GUARD=full")
	c.Sink(progress.Stage{ID: progress.StageCheck, Title: "Try the guard's full cure"})
	if !trainingWrong { // the comparison alone shows whether it is worth training again
		numerics, err := subject.Numerics(ctx)
		if err != nil || len(numerics.Cured(narrow.numerics)) == 0 {
			return narrow, err
		}
	}
	full, err := c.runQuick(ctx, subject, archive)
	cured := slices.Concat(full.training.Cured(narrow.training), full.numerics.Cured(narrow.numerics))
	broken := slices.Concat(narrow.training.Cured(full.training), narrow.numerics.Cured(full.numerics))
	if err != nil || len(cured) == 0 || len(broken) > 0 {
		return narrow, err
	}
	note := fmt.Sprintf("The guard corrects the GPU's wrong numbers, and its narrow cure was not enough here (%s). From now on it turns off all of %s's graph optimizer, which costs about 10%% of speed.",
		strings.Join(cured, "; "), subject.Framework.Title)
	t.Subject, t.fullCure, t.notes = subject, true, []string{note}
	return full, nil
}
