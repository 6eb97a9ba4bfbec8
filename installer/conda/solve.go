package conda

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/pyenv"
)

// Record is a package with what it needs.
type Record struct {
	lockfile.File
	Depends []string // nil if unknown
}

// Solver asks mamba or conda what a change would take, and changes nothing.
type Solver struct {
	Run      child.Runner
	Tool     string
	Platform string
	MacOS    string         // the version to solve for, on a Mac
	Channel  store.Location // conda-forge's addresses
	Cache    string         // keeps the channel's index between runs
	Scratch  string
	Memory   *Memory // may be nil
}

// Task is a change to solve.
type Task struct {
	Have   []Record
	Specs  []string
	Pins   []string // match specs that must hold of whatever is installed
	Update bool     // move Specs to their newest
}

// Unsolvable is the client's account of why a task cannot be done.
type Unsolvable string

func (u Unsolvable) Error() string { return string(u) }

func (s Solver) solve(ctx context.Context, task Task) ([]Record, error) {
	prefix, err := s.pretend(task)
	if err != nil {
		return nil, err
	}
	if task.Update {
		return s.ask(ctx, task, prefix, "update")
	}
	records, err := s.ask(ctx, task, prefix, "install", "--freeze-installed")
	if _, unsolvable := errors.AsType[Unsolvable](err); unsolvable {
		return s.ask(ctx, task, prefix, "install")
	}
	return records, err
}

// pretend makes a folder that has the records of an environment, and none of its files.
func (s Solver) pretend(task Task) (string, error) {
	prefix, err := os.MkdirTemp(s.Scratch, "solve")
	if err != nil {
		return "", err
	}
	pins, channel := slices.Clone(task.Pins), s.standIn()
	files := map[string][]byte{"history": nil}
	for _, record := range task.Have {
		if record.Depends == nil { // then nothing says what a move would break
			pins = append(pins, record.Name+"=="+record.Version)
		}
		number, _ := strconv.Atoi(record.Build[strings.LastIndex(record.Build, "_")+1:])
		files[distName(record.File)+".json"], _ = json.Marshal(map[string]any{
			"name": record.Name, "version": record.Version, "build": record.Build, "build_number": number, "depends": append([]string{}, record.Depends...),
			"channel": channel + "/" + record.Subdir, "subdir": record.Subdir, "fn": record.File.File, "url": channel + "/" + record.Subdir + "/" + record.File.File,
			"sha256": record.SHA256, "size": record.Size, "files": []string{},
		})
	}
	files["pinned"] = []byte(strings.Join(pins, "\n") + "\n")
	// mamba asks the folder's Python what pip has installed, which is no part of this question.
	const noWheels = "#!/bin/sh\necho '{\"installed\": []}'\n"
	if err := errors.Join(os.Mkdir(filepath.Join(prefix, "conda-meta"), 0o755), os.Mkdir(filepath.Join(prefix, "bin"), 0o755)); err != nil {
		return "", err
	}
	if err := os.WriteFile(pyenv.Interpreter(prefix), []byte(noWheels), 0o755); err != nil {
		return "", err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(prefix, "conda-meta", name), data, 0o644); err != nil {
			return "", err
		}
	}
	return prefix, nil
}

// answer is what both clients print.
type answer struct {
	Problems []string `json:"solver_problems"` // mamba's
	Message  string   // conda's
	Name     string   `json:"exception_name"`
	Actions  struct{ Fetch, Link, Unlink []listed }
}

type listed struct {
	lockfile.File
	FileName string `json:"fn"`
	Depends  []string
}

func (s Solver) ask(ctx context.Context, task Task, prefix string, verb ...string) ([]Record, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	condarc := filepath.Join(s.Scratch, "relay.yml")
	if err := s.startRelay(ctx, stop, condarc); err != nil {
		return nil, err
	}
	args := slices.Concat(verb, []string{"--dry-run", "--json", "--yes", "--prefix", prefix, "--override-channels", "--channel", s.standIn()}, task.Specs)
	if filepath.Base(s.Tool) != "conda" {
		args = append(args, "--rc-file", condarc)
	}
	env := append(network.WithoutCondarc(filepath.Join(s.Scratch, "home")),
		"CONDARC="+condarc, "no_proxy", "NO_PROXY", "CONDA_PKGS_DIRS="+s.Cache, "CONDA_SUBDIR="+s.Platform, "CONDA_OVERRIDE_CUDA=",
	)
	if s.MacOS != "" {
		env = append(env, "CONDA_OVERRIDE_OSX="+s.MacOS)
	}
	out, err := s.Run.Output(ctx, child.Command{Path: s.Tool, Args: args, Dir: s.Scratch, Env: env, Timeout: 15 * time.Minute})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return readAnswer(task.Have, out, err)
}

func readAnswer(have []Record, out []byte, failure error) ([]Record, error) {
	var said answer
	readErr := json.NewDecoder(bytes.NewReader(out)).Decode(&said)
	switch {
	case len(said.Problems) > 0:
		return nil, Unsolvable(strings.Join(said.Problems, "; "))
	case strings.Contains(said.Name, "Unsatisfiable") || strings.Contains(said.Name, "NotFound") || strings.Contains(said.Name, "Conflict"):
		return nil, Unsolvable(said.Message)
	case failure != nil:
		return nil, fmt.Errorf("%w\n%s", failure, said.Message)
	case readErr != nil:
		return nil, fmt.Errorf("cannot read conda's answer: %w", readErr)
	}
	records := slices.DeleteFunc(slices.Clone(have), func(old Record) bool {
		return slices.ContainsFunc(slices.Concat(said.Actions.Unlink, said.Actions.Link), func(l listed) bool { return l.Name == old.Name })
	})
	for _, entry := range said.Actions.Link {
		// conda has the whole record only among its downloads.
		if at := slices.IndexFunc(said.Actions.Fetch, func(l listed) bool { return l.Name == entry.Name }); at >= 0 && entry.SHA256 == "" {
			entry = said.Actions.Fetch[at]
		}
		entry.File.File = entry.FileName
		records = append(records, Record{entry.File, append([]string{}, entry.Depends...)})
	}
	return records, nil
}

// Needed keeps the records that roots name, and those that they depend on. Where any
// dependencies are unknown, it keeps all.
func Needed(records []Record, roots []string) []Record {
	needed := map[string]bool{}
	for ; len(roots) > 0; roots = roots[1:] {
		at := slices.IndexFunc(records, func(r Record) bool { return r.Name == roots[0] })
		if at < 0 || needed[roots[0]] {
			continue
		}
		if records[at].Depends == nil {
			return records
		}
		needed[roots[0]] = true
		for _, line := range records[at].Depends {
			roots = append(roots, line[:strings.IndexAny(line+" ", " [<>=!~")])
		}
	}
	return slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return !needed[r.Name] })
}

// MatchSpec words a limit for conda, whose single = is PEP 440's ==1.2.*.
func MatchSpec(limit spec.Limit) string {
	if stem, ok := strings.CutSuffix(limit.Specifier, ".*"); ok && limit.Exact() {
		return limit.Name + stem[1:]
	}
	return limit.String()
}
