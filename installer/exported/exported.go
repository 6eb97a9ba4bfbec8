// Package exported is the lock that one user hands to another: an ordinary lock, with what else
// it takes to rebuild the environment. What it reads is a stranger's.
package exported

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/plaintext"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// FileName is what an export's lock is called.
const FileName = "metalready.lock.json"

// MaxBytes is the largest that is read. A package takes some 300 bytes.
const MaxBytes = 2 << 20

// Env is an exported environment. Exports of earlier releases have only the lock.
type Env struct {
	lockfile.Lock
	Name string   `json:"name,omitempty"`
	Also []string `json:"also,omitempty"` // the ids of its frameworks besides the stack's
	// Spec has no paths. A package from a folder or file is a direct request with its name for a line.
	Spec *spec.Spec `json:"spec,omitempty"`
}

// Of exports a state, less all that is private to this machine.
func Of(name string, sealed *manifest.Manifest, lock *lockfile.Lock) *Env {
	env := &Env{Lock: *lock.Clone(), Name: name, Spec: &spec.Spec{Stack: sealed.Spec.Stack, Protected: sealed.Spec.Protected}}
	env.Added = nil
	for _, companion := range sealed.Also {
		env.Also = append(env.Also, companion.Framework)
	}
	for _, request := range sealed.Spec.Asked {
		request.Line = address.Public(request.Line)
		if request.Direct && !remote.MatchString(request.Line) { // a path, or an address that has been cut
			request.Line = request.Name
		}
		if request.Name != "" {
			env.Spec.Asked = append(env.Spec.Asked, request)
		}
	}
	for _, source := range spec.InUse(sealed.Spec.Sources) {
		source.Address, source.Name, source.NeedsLogin = address.Public(source.Address), "", false
		if !strings.HasPrefix(source.Address, "http") {
			source.Address = privateFolder
		}
		env.Spec.Sources = append(env.Spec.Sources, source)
	}
	env.Spec.Variables, _ = sharedVariables(sealed.Spec.Variables)
	return env
}

// privateFolder stands for a source on the maker's machine, so that no namesake takes the place of its packages.
const privateFolder = "file:///" + address.Cut

// shortSetting matches a variable whose value is too short and plain to be a secret, and gives its prefix.
var shortSetting = regexp.MustCompile(`^([A-Z]+_)[A-Z0-9_]+=[\w.,:-]{0,16}$`)

// libraryPrefixes begin the settings of libraries that serve every framework.
var libraryPrefixes = []string{"OMP_", "MKL_", "KMP_", "TOKENIZERS_"}

// isFrameworkSetting reports whether a variable tells a framework how to work. Any other may hold a secret.
func isFrameworkSetting(variable string) bool {
	parts := shortSetting.FindStringSubmatch(variable)
	if parts == nil {
		return false
	}
	owns := func(f *workload.Framework) bool { return slices.Contains(f.SettingPrefixes, parts[1]) }
	return slices.Contains(libraryPrefixes, parts[1]) || slices.ContainsFunc(workload.Described(), owns)
}

// sharedVariables gives the variables that an export may hold, and the names of the others.
func sharedVariables(all []string) (shared, withheld []string) {
	for _, variable := range all {
		name, _, _ := strings.Cut(variable, "=")
		if isFrameworkSetting(variable) {
			shared = append(shared, variable)
		} else {
			withheld = append(withheld, name)
		}
	}
	return shared, withheld
}

// IsLocal reports whether a request of an export was for a folder, a file or a private address of its maker's.
func IsLocal(request spec.Request) bool { return request.Direct && request.Line == request.Name }

// LeaveOut takes out the requests that unwanted picks, with their wheels, and gives their names.
func (e *Env) LeaveOut(unwanted func(spec.Request) bool) (names []string) {
	for _, request := range e.Spec.Asked {
		if unwanted(request) {
			names, *e.Spec = append(names, request.Name), e.Spec.Without(request)
			e.Wheels = slices.DeleteFunc(e.Wheels, func(f lockfile.File) bool { return f.Name == request.Name })
		}
	}
	return names
}

// Wheel gives the locked wheel of a request, or nil.
func (e *Env) Wheel(request spec.Request) *lockfile.File { return e.Find(pyenv.Pip, request.Name) }

// Looks reports whether a file seems meant as an exported lock, sound or not.
func Looks(path string) bool {
	start, err := plainfile.Start(path, 512)
	has := func(key string) bool { return bytes.Contains(start, []byte(`"`+key+`":`)) }
	return err == nil && (strings.HasSuffix(path, FileName) || has("format") && has("stack") && has("platform") && has("conda"))
}

// Read reads a lock, or the one in an export's folder.
func Read(path string) (*Env, error) {
	if inside := filepath.Join(path, FileName); Looks(inside) {
		path = inside
	}
	data, err := plainfile.Read(path, MaxBytes)
	if err != nil {
		return nil, Unusable(path, err)
	}
	env, err := Parse(data)
	return env, Unusable(path, err)
}

// Parse decodes and validates a lock.
func Parse(data []byte) (*Env, error) {
	var env Env
	err := json.NewDecoder(plaintext.Decode(bytes.NewReader(data))).Decode(&env)
	switch {
	case env.Format > lockfile.Format && env.Conda != nil:
		return nil, stored.ErrNewer
	case err != nil:
		return nil, errors.New("it is not the JSON of a list of packages: " + err.Error())
	case env.Format != lockfile.Format:
		return nil, errors.New("it is not a list of packages that MetalReady exported")
	}
	return &env, env.validate()
}

// Unusable words what is wrong with a lock or a pack, if anything.
func Unusable(path string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return report.BadRequest("There is no file "+plaintext.OneLine(path), "Give the file that `metalready export` wrote.")
	}
	why := plaintext.OneLine(address.Public(err.Error()))
	if errors.Is(err, stored.ErrNewer) {
		return report.NewProblem(report.AppTooOld, "This MetalReady is too old for "+plaintext.OneLine(filepath.Base(path)), why, "Update the app.")
	}
	problem := report.BadRequest(plaintext.OneLine(filepath.Base(path))+" cannot be used", "Nothing was installed. Copy the file again, or have it exported again.")
	problem.Evidence = strings.ToValidUTF8(why[:min(len(why), 400)], "")
	return problem
}
