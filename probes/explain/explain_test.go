package explain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"metalready/probes/machine"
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

const symbolLog = `Metal device set to: Apple M2
NotFoundError: dlopen(/x/tensorflow-plugins/libmetal_plugin.dylib, 0x0006): symbol not found in flat namespace '_TF_Invented'
zsh: segmentation fault  python
`

const noWheel = "ERROR: No matching distribution found for tensorflow-metal\n"

// Logs that we wrote, each with its id and a particular that the answer must hold.
var ownLogs = map[string][2]string{
	"RuntimeError: Invalid buffer size: 21.50 GB":                                    {"mps-out-of-memory", "needs 21.50GB"},
	"RuntimeError: Conv3D is not supported on MPS":                                   {"mps-op-not-implemented", "does not cover"},
	"TypeError: can't convert mps:0 device type tensor to numpy.":                    {"mps-device-mismatch", "cpu().numpy()"},
	"AttributeError: 'MessageFactory' object has no attribute 'GetPrototype'":        {"protobuf-mismatch", "version 6"},
	"satisfies the requirement tensorflow==2.9.1 (from versions: 2.13.0rc0, 2.13.0)": {"package-has-no-mac-build", "2.13 or later"},
	symbolLog: {"metal-plugin-symbol-mismatch", "needs _TF_Invented,"},
	noWheel:   {"no-wheel-for-python", "rosetta-python"},
	"ProxyError('Cannot connect to proxy.')\n" + noWheel:                                          {"proxy-unreachable", ""},
	`No registered 'Qr' OpKernel for 'GPU' devices. Requested Attributes: T=DT_DOUBLE, full=true`: {"no-gpu-opkernel", "cannot run Qr"},
	"The operator 'aten::made_up' is not currently implemented for the MPS device.":               {"mps-op-not-implemented", "aten::made_up"},
	"Colocation Debug Info:\nIdentity: GPU CPU\nMadeUpOp: CPU\n_Arg: GPU CPU\n":                   {"colocation", "tied to MadeUpOp "},
	"Could not identify NUMA node of platform GPU ID 0\nThe kernel appears to have died.":         {"kernel-died", ""},
	"Could not identify NUMA node of platform GPU ID 0\nEpoch 1/5":                                {"harmless", ""},
	"Could not identify NUMA node of platform GPU ID 0\nKeyError: 'label'":                        {"", ""},
	"ModuleNotFoundError: No module named 'tensorflow_hub'":                                       {"", ""},
	"AttributeError: module 'tensorflow' has no attribute 'Session'":                              {"", ""},
}

func TestOwnLogs(t *testing.T) {
	for log, want := range ownLogs {
		findings := explained(t, log, Context{})
		if text, _ := json.Marshal(findings); ids(findings) != want[0] || !strings.Contains(string(text), want[1]) {
			t.Errorf("%s: got %s", log, text)
		}
	}
}

func reportedLogs(t *testing.T) map[string]string {
	index, _ := os.ReadFile(sharedtest.Path(t, "logs", "index.tsv"))
	logs := map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		row := strings.Split(line, "\t")
		log, _ := os.ReadFile(sharedtest.Path(t, "logs", row[0]))
		logs[string(log)] = strings.TrimPrefix(row[1], "unrelated")
	}
	return logs
}

func TestReportedLogs(t *testing.T) {
	var logs []string
	for log, want := range reportedLogs(t) {
		if got := ids(explained(t, log, Context{})); got != want {
			t.Errorf("got %q, want %q for:\n%s", got, want, log)
		}
		logs = append(logs, log)
	}
	sameHoweverPasted(t, logs)
}

func TestOwnLogsHoweverPasted(t *testing.T) {
	sameHoweverPasted(t, slices.Collect(maps.Keys(ownLogs)))
}

func sameHoweverPasted(t *testing.T, logs []string) {
	slices.Sort(logs)
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.SampledFrom(logs).Draw(t, "log")
		pasted := log
		for _, change := range []func(string) string{
			func(s string) string { return strings.ReplaceAll(s, "\n", " ") },
			func(s string) string {
				return regexp.MustCompile(fmt.Sprintf(`.{%d}`, rapid.IntRange(7, 120).Draw(t, "width"))).ReplaceAllString(s, "$0\n")
			},
			func(s string) string { return strings.NewReplacer("'", "’", `"`, "“").Replace(s) },
			func(s string) string { return strings.ReplaceAll(s, ":", "\x1b[0;31m:\x1b[0m") },
			func(s string) string { return "```\n> " + strings.ReplaceAll(s, "\n", "**\r\n> **") },
			func(s string) string { // across the end of a piece
				return strings.Repeat(".", pieceSize-rapid.IntRange(0, 2*margin).Draw(t, "offset")) + "\n" + s
			},
			func(s string) string {
				cell := map[string]any{"outputs": []any{map[string]any{"text": strings.SplitAfter(s, "\n")}}, "source": []string{"# [OMP: Error #15],"}}
				notebook, _ := json.Marshal(map[string]any{"cells": []any{cell}})
				return string(notebook)
			},
			func(s string) string {
				s, _ = unicode.UTF16(unicode.LittleEndian, unicode.BOMPolicy(rapid.IntRange(0, 1).Draw(t, "bom"))).NewEncoder().String(s)
				return s
			},
		} {
			if rapid.Bool().Draw(t, "change") {
				pasted = change(pasted)
			}
		}
		if diff := cmp.Diff(explained(t, log, Context{}), explained(t, pasted, Context{})); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestTheMachineSettlesAMessageWithSeveralCauses(t *testing.T) {
	arm, intel := machine.OfPlatform("osx-arm64"), machine.OfPlatform("osx-64")
	for want, known := range map[string]Context{
		"rosetta-python":        {Machine: arm, Platform: "osx-64", Python: "3.13.1"},
		"no-wheel-for-python":   {Machine: arm, Platform: "osx-arm64", Python: "3.14.0"},
		"system-version-compat": {Machine: intel, Platform: "osx-64", Python: "3.8.8"},
	} {
		if got := explained(t, noWheel, known); ids(got) != want || got[0].Maybe != nil {
			t.Errorf("got %+v, want %s alone", got, want)
		}
	}
}

func TestACutOffCrashReport(t *testing.T) {
	const crash = `{"app_name":"python3.9","bug_type":"309"}` + "\n" + `{"translated" : true, "exception" : {"type":"EXC_BAD_INSTRUCTION","signal":"SIG`
	if got := ids(explained(t, crash, Context{})); got != "illegal-instruction" {
		t.Errorf("got %q", got)
	}
}

type blanks struct{}

func (blanks) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestBinaryAndEndlessInputAreRefused(t *testing.T) {
	program, err := os.Open(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	for want, input := range map[error]io.Reader{errBinary: program, ErrTooLarge: blanks{}} {
		if _, err := Read(t.Context(), input, Context{}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestTheCatalogueIsWhole(t *testing.T) {
	c, err := loadCatalogue()
	if err != nil {
		t.Fatal(err)
	}
	known := func(id string) bool {
		return slices.ContainsFunc(c.failures, func(f *failure) bool { return f.ID == id })
	}
	for _, f := range c.failures {
		kinds := []report.Kind{report.Environment, report.Limitation, report.Code, report.Harmless}
		if !slices.Contains(kinds, f.Kind) || f.Title == "" || f.Cause == "" || f.Fix == "" || !strings.HasPrefix(f.Source, "https://") || len(f.Signs) == 0 {
			t.Errorf("%s is incomplete", f.ID)
		}
		for _, place := range placeholder.FindAllStringSubmatch(fmt.Sprint(f.Title, f.Cause, f.Fix, f.Cases), -1) {
			if f.patterns[place[1]] == nil {
				t.Errorf("%s has no particular %s", f.ID, place[1])
			}
		}
		for _, id := range f.Hides {
			if !known(id) {
				t.Errorf("%s hides the unknown %s", f.ID, id)
			}
		}
		for _, sign := range f.Signs { // each sign alone must lead to its failure
			var log string
			for _, term := range terms(sign) {
				if !strings.HasPrefix(term, "!") {
					log += term + "\n"
				}
			}
			if got := ids(explained(t, log, Context{})); !strings.Contains(log, "@is-") && got != f.ID {
				t.Errorf("%q gives %q, not %s", sign, got, f.ID)
			}
		}
	}
	reported, _ := os.ReadFile(sharedtest.Path(t, "facts", "failures.md"))
	for _, kind := range regexp.MustCompile("### (\\S+)\n\n.*\n- \\*\\*Output:\\*\\* (.*)").FindAllStringSubmatch(string(reported), -1) {
		if silent := strings.HasPrefix(kind[2], "No message") && !strings.HasPrefix(kind[2], "No message, or"); !silent && !known(kind[1]) {
			t.Errorf("%s is missing", kind[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(symbolLog)
	f.Add(`{"source": ["\u12", {"a": "\"\u001b[0m"}], "text": "Illegal instruction`)
	f.Fuzz(func(t *testing.T, log string) {
		answer, err := Read(t.Context(), strings.NewReader(log), Context{})
		if err != nil && !errors.Is(err, errBinary) || answer.Empty && len(answer.Findings) > 0 {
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
