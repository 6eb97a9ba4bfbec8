package bundle

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"metalready/app/job"
	"metalready/app/runs/kept"
	"metalready/app/state"
	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/pyenv"
)

// Sources is what a bundle is made from. Env, Spec, Lock and Difference may be missing.
type Sources struct {
	Identity Identity
	UserHome string
	State    state.Dir
	Report   *report.Report
	// OnProgram says that Report is about the user's program, and so may quote its output anywhere.
	OnProgram  bool
	Recording  machine.Recording
	Env        *pyenv.Env
	Base       string // the environment's Miniforge
	Spec       *spec.Spec
	Lock       *lockfile.Lock
	Difference []string
}

// shownVariables are the only ones that are shown, besides those that children inherit.
var shownVariables = []string{
	"PATH", "SHELL", "LANG", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "CONDA_PREFIX", "CONDA_SUBDIR", "VIRTUAL_ENV",
	"SYSTEM_VERSION_COMPAT", "DYLD_LIBRARY_PATH", "KERAS_BACKEND", "TF_USE_LEGACY_KERAS", "KMP_DUPLICATE_LIB_OK",
	"PYTORCH_ENABLE_MPS_FALLBACK", "METALREADY_HOME", "METALREADY_GUARD",
}

// Collect gathers whatever exists, but for what the user's programs printed. It runs no program,
// so it works when all is broken.
func Collect(s Sources) (*Bundle, error) {
	logs := slices.DeleteFunc(job.LogsIn(s.State.Logs()), job.IsLogOfRun)
	quiet := s
	quiet.Report = withoutPastFailures(s.Report)
	if s.OnProgram {
		quiet.Report = withoutQuotes(quiet.Report)
	}
	b, err := collect(quiet, logs)
	if err == nil {
		b.sources = s
	}
	return b, err
}

// WithRunOutput collects the bundle again, with what the user's programs printed. Only the user may choose that.
func (b *Bundle) WithRunOutput() (*Bundle, error) {
	return collect(b.sources, job.LogsIn(b.sources.State.Logs()))
}

// collect takes the last few of logs, which are given oldest first.
func collect(s Sources, logs []string) (*Bundle, error) {
	const keptLogs = 5
	logs = logs[max(0, len(logs)-keptLogs):]
	slices.Reverse(logs)
	var held sieve
	settings := settingsOf(s, &held)
	held.learnArguments(kept.Store(s.State.Runs()))
	s.Report = withoutArguments(s.Report)
	if err := held.learnOrigins(s.Spec, s.Env); err != nil {
		return nil, err
	}
	s.Identity.Secrets, s.Identity.Servers = slices.Concat(s.Identity.Secrets, held.secrets), held.servers
	s.Identity.Hashes = packageHashes(s.Lock, s.Env)
	b := New(s.Identity)
	lastLog := ""
	if len(logs) > 0 && (!s.OnProgram || job.IsLogOfRun(logs[0])) { // another job's says nothing of a run
		lastLog = logs[0]
	}
	b.add("summary.md", summary(b.redactor, s.Report, lastLog))
	if err := b.AddJSON("report.json", s.Report); err != nil {
		return nil, err
	}
	b.Add("app/version.txt", fmt.Sprintf("MetalReady %s, %s, %s/%s\n", assets.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH))
	b.AddFile("app/crash.txt", s.State.Crash())
	for _, name := range slices.Sorted(maps.Keys(s.Recording)) {
		b.Add("machine/"+name, s.Recording[name])
	}
	if s.Env != nil {
		b.Add("environment/conda-packages.txt", packageList(s.Env, pyenv.Conda))
		b.Add("environment/pip-packages.txt", packageList(s.Env, pyenv.Pip))
	}
	if s.Lock != nil {
		b.Add("environment/difference-from-lock.txt", cmp.Or(strings.Join(s.Difference, "\n"), "none")+"\n")
		if err := b.AddJSON("environment/lock.json", s.Lock); err != nil {
			return nil, err
		}
	}
	for _, file := range settings {
		b.Add(file.Name, file.Text)
	}
	reports := filepath.Join(s.UserHome, "Library", "Logs", "DiagnosticReports")
	for _, path := range newest(3, isRecentPythonCrash, reports, filepath.Join(reports, "Retired")) {
		b.AddFile("crash-reports/"+filepath.Base(path), path)
	}
	for _, path := range logs {
		b.AddFile("logs/"+filepath.Base(path), path)
	}
	return b, nil
}

func isRecentPythonCrash(name string, modified time.Time) bool {
	return strings.HasPrefix(strings.ToLower(name), "python") && strings.HasSuffix(name, ".ips") && time.Since(modified) < 30*24*time.Hour
}

// settingsOf gives the harmless part of the user's settings, and leaves their secrets in held.
func settingsOf(s Sources, held *sieve) (kept []File) {
	prefix := ""
	if s.Env != nil {
		prefix = s.Env.Prefix
		for _, pkg := range s.Env.Packages {
			held.value("", pkg.Channel) // a record may hold the token of settings that are gone
		}
	}
	files := network.SettingsFiles(s.UserHome, s.Base, prefix)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for i, path := range files[name] {
			if text := readEnds(path); text != "" && slices.Index(files[name], path) == i {
				kept = append(kept, File{"settings/" + name + ".txt", held.file(text)})
			}
		}
	}
	held.learnNetrc(readEnds(cmp.Or(os.Getenv("NETRC"), filepath.Join(s.UserHome, ".netrc"))))
	var variables []string
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(shownVariables, name) || child.Inherits(name) && name != "USER" && name != "LOGNAME" {
			variables = append(variables, name+"="+held.value(name, value)+"\n")
		} else if toolPrefix.MatchString(settingKey(name)) && strings.Contains(value, "://") {
			held.value(name, value)
		}
	}
	slices.Sort(variables)
	return append(kept, File{"settings/variables.txt", strings.Join(variables, "")})
}

func packageList(env *pyenv.Env, manager string) string {
	var list strings.Builder
	for _, pkg := range env.Packages {
		if pkg.Manager == manager {
			fmt.Fprintln(&list, strings.TrimSpace(fmt.Sprint(pkg, " ", pkg.Build, " ", pkg.Subdir)))
		}
	}
	return list.String()
}

// newest gives the n newest wanted files of some folders, newest first.
func newest(n int, wanted func(name string, modified time.Time) bool, folders ...string) []string {
	times := map[string]time.Time{}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && wanted(entry.Name(), info.ModTime()) {
				times[filepath.Join(folder, entry.Name())] = info.ModTime()
			}
		}
	}
	paths := slices.SortedFunc(maps.Keys(times), func(a, b string) int { return times[b].Compare(times[a]) })
	return paths[:min(n, len(paths))]
}
