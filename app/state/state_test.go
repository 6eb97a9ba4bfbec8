package state

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/installer/txn"
	"metalready/probes/base/stored"
	"metalready/probes/model/manifest"
)

// The files in testdata are synthetic, and stand for what users have stored. Never edit them.
func TestFormat1OpensWhole(t *testing.T) {
	dir := Dir("testdata/format-1")
	record := new(Record)
	sealed, manifestErr := manifest.Read(dir.ManifestPath("second"))
	bases, basesErr := dir.Bases()
	var journal txn.Txn
	if err := errors.Join(manifestErr, basesErr, stored.Read(dir.RecordPath("thesis"), record), stored.Read(dir.Journal(), &journal)); err != nil {
		t.Fatal(err)
	}
	for path, value := range map[string]stored.Value{
		dir.RecordPath("thesis"): record, dir.ManifestPath("second"): sealed, dir.BasesPath(): bases, dir.Journal(): &journal,
	} {
		var want, got any
		original, _ := os.ReadFile(path)
		written, _ := stored.Encode(value)
		if err := errors.Join(json.Unmarshal(original, &want), json.Unmarshal(written, &got)); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v %s", path, err, cmp.Diff(want, got))
		}
	}
}

func TestFormat1IsBroughtUpToDateAsItIsRead(t *testing.T) {
	dir := Dir("testdata/format-1")
	record, err := dir.Record("thesis")
	if err != nil {
		t.Fatal(err)
	}
	if len(record.History) != 1+len(record.Kept) || record.History[1].Kind != string(record.Kept[0].Before) {
		t.Errorf("the history is %+v", record.History)
	}
	sealed, err := dir.Manifest(record)
	if err != nil || sealed.GuardEdition != 1 || len(sealed.Spec.Asked) != 1 {
		t.Errorf("got %+v, %v", sealed, err)
	}
}

func TestARecordCannotAimDeletionElsewhere(t *testing.T) {
	original, _ := os.ReadFile("testdata/format-1/envs/thesis.json")
	for genuine, edited := range map[string]string{
		`/miniforge3/envs/thesis"`:       `/Documents"`,
		`.metalready-kept/thesis-second`: `.metalready-kept/thesis-x/../../..`,
		`kernels/metalready-thesis`:      `kernels`,
		`"first"`:                        `"../x"`,
	} {
		dir := Dir(t.TempDir())
		if err := stored.WriteBytes(dir.RecordPath("thesis"), []byte(strings.Replace(string(original), genuine, edited, 1))); err != nil {
			t.Fatal(err)
		}
		if _, err := dir.Record("thesis"); err == nil {
			t.Errorf("%s was accepted", edited)
		}
	}
}
