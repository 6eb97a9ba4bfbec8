package explain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"metalready/probes/explain/logtext"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
	_ "metalready/probes/sharedtest/seeded"
)

func explained(t rapid.TB, log string, known Context) []report.Finding {
	t.Helper()
	answer, err := Read(context.Background(), strings.NewReader(log), known)
	if err != nil {
		t.Fatal(err)
	}
	return answer.Findings
}

func ids(findings []report.Finding) string {
	var all []string
	for _, finding := range findings {
		all = append(all, finding.ID)
	}
	return strings.Join(all, " ")
}

func TestOwnLogs(t *testing.T) {
	for log, want := range ownLogs {
		findings := explained(t, log, Context{})
		if text, _ := json.Marshal(findings); ids(findings) != want[0] || !strings.Contains(string(text), want[1]) {
			t.Errorf("%s: got %s", log, text)
		}
	}
}

func TestReportedLogs(t *testing.T) {
	var logs []string
	for _, path := range append(sharedtest.Samples(t, "logs/index.tsv"), sharedtest.Further("reports/index.tsv")...) {
		index, _ := os.ReadFile(path)
		for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
			row := strings.Split(line, "\t")
			log, _ := os.ReadFile(filepath.Join(filepath.Dir(path), row[0]))
			if got, _, _ := strings.Cut(ids(explained(t, string(log), Context{})), " "); got != strings.TrimPrefix(row[1], "unrelated") {
				t.Errorf("%s: got %q, want %s", row[0], got, row[1])
			}
			logs = append(logs, string(log))
		}
	}
	sameHoweverPasted(t, logs)
}

func TestOwnLogsHoweverPasted(t *testing.T) {
	// Only its lines show where a warning or a caught error ends.
	sameHoweverPasted(t, slices.DeleteFunc(slices.Collect(maps.Keys(ownLogs)), func(log string) bool {
		return regexp.MustCompile(`Falling back|ignored in|CPU instead`).MatchString(log)
	}))
}

func sameHoweverPasted(t *testing.T, logs []string) {
	slices.Sort(logs)
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.SampledFrom(logs).Draw(t, "log")
		pasted := log
		for _, change := range []func(string) string{
			func(s string) string { return strings.ReplaceAll(s, "\n", " ") },
			func(s string) string {
				return regexp.MustCompile(fmt.Sprintf(`.{%d}`, rapid.SampledFrom([]int{60, 72, 80, 100, 120}).Draw(t, "width"))).ReplaceAllString(s, "$0\n")
			},
			func(s string) string { return strings.NewReplacer("'", "’", `"`, "“").Replace(s) },
			func(s string) string { return strings.ReplaceAll(s, ":", "\x1b[0;31m:\x1b[0m") },
			func(s string) string { return "```\n> " + strings.ReplaceAll(s, "\n", "**\r\n> **") },
			func(s string) string { // across the end of a piece
				return strings.Repeat(".", logtext.BlockSize-rapid.IntRange(0, 1000).Draw(t, "offset")) + "\n" + s
			},
			func(s string) string {
				cell := map[string]any{"outputs": []any{map[string]any{"text": strings.SplitAfter(s, "\n")}}, "source": []string{"# [OMP: Error #15],"}}
				notebook, _ := json.Marshal(map[string]any{"cells": []any{cell}})
				return string(notebook)
			},
			func(s string) string {
				s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
				return s
			},
		} {
			if rapid.Bool().Draw(t, "change") {
				pasted = change(pasted)
			}
		}
		if want, got := ids(explained(t, log, Context{})), ids(explained(t, pasted, Context{})); got != want {
			t.Fatalf("got %q, want %q for:\n%s", got, want, strings.TrimLeft(pasted, "."))
		}
	})
}

func TestACutOffCrashReport(t *testing.T) {
	const crash = `{"app_name":"python3.9","bug_type":"309"}` + "\n" + `{"translated" : true, "exception" : {"type":"EXC_BAD_INSTRUCTION","signal":"SIG`
	if got := ids(explained(t, crash, Context{})); got != "illegal-instruction" {
		t.Errorf("got %q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(symbolLog)
	f.Add(`{"source": ["\u12", {"a": "\"\u001b[0m"}], "text": "Illegal instruction`)
	f.Fuzz(func(t *testing.T, log string) {
		answer, err := Read(t.Context(), strings.NewReader(log), Context{})
		if err != nil && !errors.Is(err, logtext.ErrBinary) || answer.Empty && len(answer.Findings) > 0 {
			t.Error(answer, err)
		}
	})
}

// BenchmarkScaling shows that time grows linearly and memory not at all.
func BenchmarkScaling(b *testing.B) {
	for _, megabytes := range []int{10, 100} {
		log := strings.Repeat("782/782 [======] - 68s 87ms/step - loss: 4.1234 - accuracy: 0.10\n", megabytes<<14) + symbolLog
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if got := ids(explained(b, log, Context{})); got != "metal-plugin-symbol-mismatch" {
					b.Fatal(got)
				}
			}
		})
	}
}
