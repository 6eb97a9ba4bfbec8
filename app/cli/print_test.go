package cli

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

const hostile = "x\x1b]0;title\a\x1b[2J\u009b1m\r\b\x7f\u202e"

// fill puts the hostile text in every string that a value can hold, so that new fields are covered too.
func fill(value reflect.Value) {
	switch {
	case !value.CanSet():
	case value.Kind() == reflect.String:
		value.SetString(hostile)
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem())
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0))
	case value.Kind() == reflect.Struct:
		for i := range value.NumField() {
			fill(value.Field(i))
		}
	}
}

func TestOnlyOurOwnEscapeSequencesReachTheTerminal(t *testing.T) {
	var r report.Report
	fill(reflect.ValueOf(&r).Elem())
	var out strings.Builder
	p := &printer{out: &out, colour: true}
	p.report(&r)
	p.result(&r)
	r.Error = ""
	p.result(&r)
	p.plan(r.Plan, r.Env)

	m := newMeter(&out, true)
	m.show(progress.Stage{ID: "a", Title: hostile})
	m.show(progress.Activity(hostile))
	m.show(progress.Transfer{})
	m.stop()

	var encoded strings.Builder
	var decoded struct{ Summary string }
	if err := r.WriteJSON(&encoded); err != nil || json.Unmarshal([]byte(encoded.String()), &decoded) != nil || decoded.Summary != hostile {
		t.Errorf("JSON gave %q, %v", decoded.Summary, err)
	}
	text := regexp.MustCompile(`\x1b\[[\d;]*m|\r\x1b\[K`).ReplaceAllString(out.String(), "") + encoded.String()
	for line := range strings.Lines(text) {
		if plaintext.Printable(line) != line {
			t.Errorf("printed %q", line)
		}
	}
}

func TestTolerancesAreShownForAWrongRowOrOnRequest(t *testing.T) {
	checks := []report.Check{{Measurements: []report.Measurement{
		{Operation: "matmul", Error: new(1e-6), Tolerance: 0.01},
		{Operation: "sort", Error: new(0.5), Tolerance: 0.01},
		{Operation: "sort", Error: new(0.0), Tolerance: 0.01},
	}}}
	for _, details := range []bool{false, true} {
		var out strings.Builder
		(&printer{out: &out, details: details}).checks(checks)
		if strings.Contains(out.String(), "matmul") != details || !strings.Contains(out.String(), "5.0e-01 WRONG") {
			t.Errorf("with details %v:\n%s", details, &out)
		}
	}
}
