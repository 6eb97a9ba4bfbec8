package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"metalready/installer/tree"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
)

const quickSequences = 50

func TestNoSequenceLosesAFileThatItsPlanDidNotName(t *testing.T) { runSequences(t, 0, quickSequences) }

// runSequences names each sequence by its seed, so -run repeats one.
func runSequences(t *testing.T, first, end int) {
	inMemory := "" // the journal's syncs would take most of the time
	if info, err := os.Stat("/dev/shm"); err == nil && info.IsDir() {
		inMemory = "/dev/shm"
	}
	seen := map[string]int{}
	for seed := first; seed < end; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &sequence{world: newWorldIn(t, inMemory), Rand: rand.New(rand.NewPCG(uint64(seed), 0)), named: map[string]bool{}, seen: seen}
			if s.IntN(4) > 0 {
				s.must(tree.Remove(s.base()))
			}
			s.step("setup")
			for range 7 {
				s.step(s.pick(slices.Sorted(maps.Keys(commands))))
			}
			s.recover()
			s.audit()
		})
	}
	t.Log(seen)
	for _, event := range []string{"killed", "refused as stale", "deleted by consent", "rescued"} {
		if seen["applied"] > 500 && seen[event] == 0 {
			t.Errorf("nothing was ever %s", event)
		}
	}
}

var commands = map[string]func(*world) (*Change, error){
	"setup": (*world).setup, "undo": (*world).undoLast, "keep": (*world).keep,
	"clean": (*world).clean, "remove": (*world).remove, "remove all": (*world).removeAll,
	"add":       func(w *world) (*Change, error) { return w.add("pandas") },
	"add other": func(w *world) (*Change, error) { return w.add("pandas<3", "sourceonly") },
	"add fails": func(w *world) (*Change, error) { return w.add("unimportable") },
	"add conda": func(w *world) (*Change, error) {
		return w.PlanAdd(w.t.Context(), AddOptions{Requirements: []string{"sox"}, Conda: true})
	},
	"uninstall":          func(w *world) (*Change, error) { return w.uninstall("pandas") },
	"upgrade":            func(w *world) (*Change, error) { return w.upgrade() },
	"repair":             (*world).repair,
	"undo to the setup":  func(w *world) (*Change, error) { return w.undoTo(1) },
	"undo to the second": func(w *world) (*Change, error) { return w.undoTo(2) },
	"rename": func(w *world) (*Change, error) {
		if plainfile.Present(w.State.RecordPath("other")) {
			return w.PlanRename(w.t.Context(), "other", "work")
		}
		return w.PlanRename(w.t.Context(), "work", "other")
	},
	"repair conda": func(w *world) (*Change, error) {
		_ = os.Remove(w.prefix + "/conda-meta/libz-1.3-0.json")
		return w.repair()
	},
	"repair a folder that is away": func(w *world) (*Change, error) {
		away, _ := os.MkdirTemp(w.home, "away")
		if !w.Inspect.Interrupted() {
			_ = os.Rename(w.prefix, away+"/work")
		}
		return w.repair()
	},
	"repair Miniforge": func(w *world) (*Change, error) {
		_ = os.Rename(w.base()+"/bin/python", w.base()+"/bin/python.off")
		return w.repair()
	},
}

// sequence is a user who saves files at every moment. Each holds a token of its own.
type sequence struct {
	*world
	*rand.Rand
	planted int
	named   map[string]bool // the tokens that an agreed plan has named
	seen    map[string]int
}

func (s *sequence) pick(among []string) string { return among[s.IntN(len(among))] }

func (s *sequence) step(name string) {
	s.plant()
	if s.IntN(4) > 0 {
		s.killedAt(after(s.IntN(20)), func() { s.recover() })
	}
	change, err := commands[name](s.world)
	if s.t.Log(name, err); err != nil {
		return
	}
	if plan := change.Report.Plan; plan != nil {
		s.agreeTo(plan)
	}
	if s.IntN(4) == 0 {
		s.plant() // while the question is open
	}
	kill, save := after(s.IntN(60)), after(s.IntN(30))
	died := s.killedAt(func(step string) bool {
		if save(step) {
			s.t.Log("  after", step)
			s.plant()
		}
		return kill(step)
	}, func() {
		result, _ := s.Apply(s.t.Context(), change, progress.Discard)
		s.t.Log("  ", result.Summary, result.Error, result.Notes)
		if s.seen["applied"]++; slices.Contains(idsOf(result.Findings), report.PlanOutOfDate) {
			s.seen["refused as stale"]++
		}
	})
	if died {
		s.t.Log("  killed")
		s.seen["killed"]++
	}
}

var (
	token = regexp.MustCompile(`token\d+;`)
	// Nobody can come upon the app's scratch and trash folders, and its bookkeeping is not for editing.
	outOfReach  = regexp.MustCompile(`/_work-|-deleting-|/conda-index|/index-memo`)
	condasCache = regexp.MustCompile(`/pkgs/`)
	bookkeeping = regexp.MustCompile(`/\.metalready/|/\.metalready-patch|/conda-meta/.*\.json$|/pkgs/|_test$|/\.conda/|built\.whl|/miniforge3[^/]*/conda-meta/history`)
)

func (s *sequence) entries() (folders, files []string) {
	_ = filepath.WalkDir(s.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		} else if err == nil {
			files = append(files, path)
		}
		return nil
	})
	return folders, files
}

// plant saves a new file, adds a line to one that is there, or installs a package by hand.
func (s *sequence) plant() {
	for range 1 + s.IntN(2) {
		folders, files := s.entries()
		allowed := func(paths []string, forbidden *regexp.Regexp) string {
			for range paths {
				if path := s.pick(paths); !outOfReach.MatchString(path) && !forbidden.MatchString(path) {
					return path
				}
			}
			return ""
		}
		// What an installer has not finished with cannot be told from an edit of it.
		settled := !s.Inspect.Interrupted() || plainfile.Present(filepath.Join(s.prefix, manifest.OwnCopy))
		path := filepath.Join(cmp.Or(allowed(folders, condasCache), s.home), fmt.Sprint("mine", s.planted, s.pick([]string{".ipynb", ".log", ".py"})))
		switch kind := s.IntN(8); {
		case kind == 0 && s.planted > 0:
			path = filepath.Join(s.prefix, s.pick([]string{"", "notebooks", site + "/six/__pycache__"}), filepath.Base(path))
		case kind == 1:
			path = filepath.Join(string(s.Inspect.State), s.pick([]string{"store", "logs", "open/work"}), filepath.Base(path))
		case kind == 2 && !s.Inspect.Interrupted() && plainfile.Present(filepath.Join(s.prefix, site)) && !plainfile.Present(filepath.Join(s.prefix, site, "humanize")):
			s.must(installWheel(s.prefix, "humanize", "4.9.0"))
			path = filepath.Join(s.prefix, site, "humanize/__init__.py")
		case kind <= 4 && settled:
			path = cmp.Or(allowed(files, bookkeeping), path)
		}
		s.planted++
		old, _ := os.ReadFile(path)
		s.t.Logf("  token%d; in %s", s.planted, strings.TrimPrefix(path, s.home))
		s.must(writeAll("/", map[string]string{path: fmt.Sprintf("%s\n# token%d;\n", old, s.planted)}))
	}
}

func tokensIn(path string) []string {
	data, _ := os.ReadFile(path)
	return token.FindAllString(string(data), -1)
}

func (s *sequence) agreeTo(plan *report.Plan) {
	_, files := s.entries()
	for _, thing := range plan.Deletes {
		s.says(plan.Warnings, thing.Name)
		places := []string{thing.Path}
		if thing.Package {
			name, version, _ := strings.Cut(thing.Name, " ")
			module := filepath.Join(filepath.Dir(thing.Path), name)
			places = append(places, module+"/__init__.py", module+"/deep/v"+version+".py")
		}
		for _, path := range files {
			if slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(path+"/", place+"/") }) {
				for _, one := range tokensIn(path) {
					s.named[one] = true
				}
			}
		}
	}
}

func (s *sequence) audit() {
	found := map[string]bool{}
	_, files := s.entries()
	for _, path := range files {
		if outOfReach.MatchString(path) {
			s.t.Errorf("%s is left over", path)
		}
		tokens := tokensIn(path)
		for _, one := range tokens {
			found[one] = true
		}
		if strings.Contains(path, "-rescued-") {
			if s.seen["rescued"]++; tokens == nil && !strings.HasSuffix(path, ".off") {
				s.t.Errorf("%s was rescued, but is the app's", path)
			}
		}
	}
	for n := range s.planted {
		switch one := fmt.Sprintf("token%d;", n+1); {
		case found[one]:
		case s.named[one]:
			s.seen["deleted by consent"]++
		default:
			s.t.Errorf("%s is lost", one)
		}
	}
}
