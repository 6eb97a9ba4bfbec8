package proof

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/base/transient"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// Outcome is how one name fared.
type Outcome struct {
	Error   string   // "" if it is there
	Missing string   // a module that was not found, which may be one that another needs
	Lacks   string   // the dotted name that a module does not have
	Through []string // the modules that were running, the outermost first
}

// Python is the interpreter of an environment.
type Python struct {
	Run      child.Runner
	Prefix   string
	ReadOnly bool // it writes no bytecode
}

// Try resolves names in one Python, and goes on in another after a crash. It is isolated, so
// none of the project's code can be found.
func (p Python) Try(ctx context.Context, names []pycode.Taken) ([]Outcome, error) {
	outcomes := make([]Outcome, len(names))
	var left []int
	for i := range names {
		left = append(left, i)
	}
	for len(left) > 0 {
		told, ending, err := p.tryInOne(ctx, names, left)
		if err != nil {
			return nil, err
		}
		for i, outcome := range told {
			outcomes[left[i]] = outcome
		}
		left = left[len(told):]
		if len(told) > 0 {
			continue // the crash may have come of what was imported before
		}
		crashed := names[left[0]]
		left = slices.DeleteFunc(left, func(i int) bool {
			goesWithIt := names[i].Whole == crashed.Whole || crashed.Whole == crashed.Module && isWithin(names[i].Whole, crashed.Module)
			if goesWithIt {
				outcomes[i] = Outcome{Error: ending + " while importing " + crashed.Whole, Through: []string{crashed.Module}}
			}
			return goesWithIt
		})
	}
	return outcomes, context.Cause(ctx)
}

func isWithin(name, module string) bool { return strings.HasPrefix(name+".", module+".") }

// tryInOne gives the outcomes of the chosen names as far as Python got, and how it ended.
func (p Python) tryInOne(ctx context.Context, names []pycode.Taken, chosen []int) (told []Outcome, ending string, err error) {
	script, err := assets.Files.ReadFile("python/try_names.py")
	if err != nil {
		return nil, "", err
	}
	dir, err := transient.Folder("", "imports")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(dir)
	var pairs [][2]string
	for _, i := range chosen {
		pairs = append(pairs, [2]string{names[i].Module, cmp.Or(names[i].Source, names[i].Whole)})
	}
	listing, results := filepath.Join(dir, "names"), filepath.Join(dir, "results")
	encoded, _ := json.Marshal(pairs)
	if err := os.WriteFile(listing, encoded, 0o600); err != nil {
		return nil, "", err
	}
	args := []string{"-I", "-X", "faulthandler", "-c", string(script), listing, results}
	if p.ReadOnly {
		args = slices.Insert(args, 0, "-B")
	}
	err = p.Run.Run(ctx, child.Command{
		Path: pyenv.Interpreter(p.Prefix), Args: args, Dir: dir, Timeout: 15 * time.Minute,
		Env: []string{"PATH=" + p.Prefix + "/bin:" + child.SystemPath, "MPLBACKEND=Agg"},
	})
	ending = "Python stopped"
	if failure, crashed := errors.AsType[*child.Error](err); crashed {
		ending = "Python " + failure.Ending()
	} else if err != nil {
		return nil, "", err
	}
	lines, _ := os.ReadFile(results)
	for line := range strings.Lines(string(lines)) {
		var outcome Outcome
		if json.Unmarshal([]byte(line), &outcome) != nil || len(told) == len(chosen) {
			break
		}
		told = append(told, outcome)
	}
	return told, ending, nil
}
