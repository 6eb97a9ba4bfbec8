package job

import (
	"context"
	"errors"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/model/report"
)

// takeTurn also recovers any interrupted change.
func (j *Job) takeTurn(ctx context.Context, operation string) (err error) {
	if j.turn, err = txn.Acquire(ctx, j.desk.State.Turn(), operation); err != nil {
		return err
	}
	if j.Run.Hold = j.turn.File; !j.desk.Interrupted() {
		return nil
	}
	release, err := j.shutOut(ctx, "recovery", j.desk.Txns.Unfinished())
	if err != nil {
		return err
	}
	defer release()
	note, err := j.desk.Txns.Recover()
	j.note(note)
	return err
}

// shutOut locks the environments in those folders, and the store if it is among them.
func (j *Job) shutOut(ctx context.Context, operation string, folders []string) (release func(), err error) {
	if j.turn == nil {
		return nil, errors.New("a change needs the turn")
	}
	var paths []string
	records, _ := j.desk.State.Records() // nobody can be using one that cannot be read
	for _, record := range records {
		if slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && strings.HasPrefix(record.Path+"/", folder+"/") }) {
			paths = append(paths, j.desk.State.UseOf(record.Name))
		}
	}
	if slices.ContainsFunc(folders, func(path string) bool { return strings.HasPrefix(path, j.desk.State.Store()+"/") }) {
		paths = append(paths, j.desk.State.UseOfStore())
	}
	held := &Job{}
	for _, path := range paths {
		if err := held.keep(txn.Acquire(ctx, path, operation)); err != nil {
			held.release()
			return nil, err
		}
	}
	return held.release, nil
}

// keep holds a lock until the job ends. Where none can be made, as on a full or read-only
// disk, the work goes ahead without: that is no reason to refuse a look, or freeing space.
func (j *Job) keep(lock *txn.Turn, err error) error {
	if _, busy := errors.AsType[*report.Problem](err); busy || errors.Is(err, context.Canceled) {
		return err
	}
	if err == nil {
		j.locks = append(j.locks, lock)
	}
	return nil
}

// Use keeps changes out of an environment until the job ends, and gives its record as it is
// now. The job gives up the turn, so that other environments can be changed meanwhile.
func (j *Job) Use(ctx context.Context, record *state.Record, operation string) (*state.Record, error) {
	if err := j.keep(txn.Share(ctx, j.desk.State.UseOf(record.Name), operation)); err != nil {
		return nil, err
	}
	if j.turn != nil {
		j.turn.Release()
		j.turn, j.Run.Hold = nil, nil
	}
	if now, _ := j.desk.State.Record(record.Name); now != nil && now.Path == record.Path {
		return now, nil
	}
	return record, nil
}

// UseStore keeps the downloads from being deleted until the job ends.
func (j *Job) UseStore(ctx context.Context, operation string) error {
	return j.keep(txn.Share(ctx, j.desk.State.UseOfStore(), operation))
}

// RequireIdle gives the error that a change would meet, if someone is at work in an environment.
func (d *Desk) RequireIdle(ctx context.Context, record *state.Record) error {
	j := &Job{desk: d}
	defer j.release()
	return j.keep(txn.Acquire(ctx, d.State.UseOf(record.Name), ""))
}

// Look runs look while no change is under way in an environment.
func (d *Desk) Look(ctx context.Context, record *state.Record, look func(*state.Record) error) error {
	j := &Job{desk: d}
	defer j.release()
	record, err := j.Use(ctx, record, "")
	if err != nil {
		return err
	}
	return look(record)
}

func (j *Job) release() {
	for _, lock := range j.locks {
		lock.Release()
	}
	if j.turn != nil {
		j.turn.Release()
	}
}
