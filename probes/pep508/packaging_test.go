package pep508

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	pep440 "github.com/aquasecurity/go-pep440-version"

	"metalready/probes/sharedtest"
)

// trial holds questions for Python's packaging, and our own answers to them.
type trial struct {
	*rand.Rand
	questions [][3]string
	ours      []string
}

func newTrial() *trial { return &trial{Rand: rand.New(rand.NewPCG(440, 508))} }

func (r *trial) ask(kind, first, second string, ok bool, err error) {
	answer := strconv.FormatBool(ok)
	if err != nil {
		answer = "invalid"
	}
	r.questions, r.ours = append(r.questions, [3]string{kind, first, second}), append(r.ours, answer)
}

func (r *trial) compare(t *testing.T) {
	python := filepath.Join(sharedtest.Root(), ".tools", "python", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		t.Skip("there is no .tools/python, whose pip has the packaging library; `make test` installs it")
	}
	input, _ := json.Marshal(r.questions)
	oracle := exec.CommandContext(t.Context(), python, "-I", "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), t.Output()
	output, err := oracle.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 42 {
		t.Skip("the pip in .tools/python has a packaging older than 26.2, which reads some of these differently")
	}
	theirs := strings.Fields(string(output))
	if err != nil || len(theirs) != len(r.ours) {
		t.Fatalf("%d answers of %d: %v", len(theirs), len(r.ours), err)
	}
	counts, wrong := map[string]int{}, 0
	for i, want := range theirs {
		if counts[want]++; want != r.ours[i] {
			if wrong++; wrong <= 20 {
				t.Errorf("%q: got %s, packaging says %s", r.questions[i], r.ours[i], want)
			}
		}
	}
	if t.Logf("%d differ of %v", wrong, counts); min(counts["true"], counts["false"]) < len(theirs)/10 {
		t.Error("the questions are one-sided")
	}
}

func (r *trial) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

// rarely gives one of the choices once in n times, and else nothing.
func (r *trial) rarely(n int, choices ...string) string {
	if r.IntN(n) > 0 {
		return ""
	}
	return r.pick(choices...)
}

// release draws from few numbers, so that versions often lie close together.
func (r *trial) release() string {
	release := r.rarely(15, "0!", "1!") + r.pick("1", "2")
	for range r.IntN(4) {
		release += "." + r.pick("0", "0", "0", "1", "1", "01", "10")
	}
	return release
}

func (r *trial) suffixes() string {
	part := func(words ...string) string {
		return r.rarely(3, r.pick("", ".", "-", "_")+r.pick(words...)+r.rarely(6, ".", "-")+r.pick("", "0", "1", "02"))
	}
	post := part("post", "post", "rev", "r", "POST")
	if post == "" {
		post = r.rarely(20, "-1")
	}
	return part("a", "b", "rc", "rc", "c", "alpha", "beta", "pre", "preview", "RC") + post + part("dev", "dev", "DEV") +
		r.rarely(8, "+cpu", "+CPU", "+cpu.1", "+cpu-01", "+cpu_1", "+1", "+2.a")
}

func (r *trial) clause(release string) string {
	operator, suffixes := r.pick("==", "!=", "~=", "<", "<=", ">", ">=", "==="), r.suffixes()
	switch {
	case r.IntN(60) == 0:
		return r.pick("1.0", "=1.0", "=>1", ">=", "==1.*.0", "==*", "<1 2", "~=1", ">=1||<0", "==1.0a1.*", "^1.0")
	case r.IntN(4) == 0 && (operator == "==" || operator == "!=" || r.IntN(10) == 0):
		suffixes = ".*"
	case operator == "~=": // packaging finds the series in the text as written, and so only in this spelling
		return operator + release + r.rarely(2, "a1", "b0", "rc1") + r.rarely(3, ".post1") + r.rarely(3, ".dev0")
	}
	return operator + r.rarely(10, " ") + r.rarely(20, "v") + release + suffixes
}

func TestSpecifiersAgreeWithPackaging(t *testing.T) {
	r := newTrial()
	for range 20000 {
		release := r.release()
		near := func() string { return r.pick(release, release, release+".0", release+".1", r.release()) }
		version, specifier := r.rarely(20, "v", "V")+near()+r.suffixes(), r.clause(near())
		if r.IntN(4) == 0 {
			specifier += r.pick(",", " , ") + r.clause(near()) + r.rarely(10, ",")
		}
		ok, err := Allows(specifier, version)
		r.ask("specifier", specifier, version, ok, err)
	}
	r.compare(t)
}

// An index's releases are sorted by the library itself.
func TestTheOrderOfReleasesAgreesWithPackaging(t *testing.T) {
	r := newTrial()
	for range 5000 {
		release := r.release()
		first, _, _ := strings.Cut(release+r.suffixes(), "+")
		second := r.pick(release, release+".0", r.release()) + r.suffixes()
		r.ask("less", first, second, pep440.MustParse(first).LessThan(pep440.MustParse(second)), nil)
	}
	r.compare(t)
}

func (r *trial) marker(depth int) string {
	if depth > 0 && r.IntN(2) == 0 {
		joined := r.marker(depth-1) + r.pick(" and ", " or ") + r.marker(depth-1)
		return r.pick(joined, "("+joined+")")
	}
	variable := r.pick("python_version", "python_full_version", "implementation_version")
	value := r.pick("3", "3.9", "3.10", "3.10.0", "3.10.4", "3.10.*", "3.13.0rc1", "3.9 3.10", "3.9,3.10", "junk")
	if r.IntN(2) == 0 {
		variable = r.pick("sys_platform", "sys.platform", "os_name", "platform_machine", "platform_system", "python_implementation", "extra")
		value = r.pick("darwin", "linux", "linux darwin", "Darwin", "posix", "arm64", "x86_64", "CPython", "and-cuda", "1", "01", "")
	}
	quote := r.pick(`"`, `'`)
	operator := r.pick("==", " == ", " != ", "<", " <= ", " > ", ">=", " in ", " not in ", r.pick("==", "==", "~=", "==="))
	if r.IntN(5) == 0 {
		return quote + value + quote + operator + variable
	}
	return variable + operator + quote + value + quote
}

func TestMarkersAgreeWithPackaging(t *testing.T) {
	r := newTrial()
	for range 4000 {
		target := NewTarget(r.pick("osx-arm64", "osx-64", "linux-64"), r.pick("3.9.18", "3.10.0", "3.10.4", "3.13.0rc1"))
		marker, extra := r.marker(2), r.pick("", "And_CUDA", "1")
		ok, err := target.Applies(marker, extra)
		target["extra"] = extra
		variables, _ := json.Marshal(target)
		r.ask("marker", marker, string(variables), ok, err)
	}
	r.compare(t)
}
