package reconcile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"metalready/installer/conda"
	"metalready/installer/handoff"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/belongings"
	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// The app's own packages in a manifest.
const (
	lockPackage      = "lock"
	guardPackage     = "MetalReady's guard"
	backendPackage   = "MetalReady's choice of back end"
	variablesPackage = "the project's variables"
	rootsPackage     = "the project's own modules"
	cppPackage       = "MetalReady's choice of C++ library"
	limitsPackage    = "MetalReady's limits for pip and conda"
	openMPPackage    = "MetalReady's choice of OpenMP library"
	generatedPackage = "files that conda's packages generated"
)

// ownFiles writes the app's files into the stage, and lists those that have to be swapped.
type ownFiles struct {
	stage, prefix string
	next          *manifest.Manifest
	in, out       []string
	err           error
}

func (s Site) writeOwnFiles(ctx context.Context, plan Plan, next *manifest.Manifest, staged *pyenv.Env) (*ownFiles, error) {
	own := &ownFiles{stage: staged.Prefix, prefix: s.Txn.Target, next: next}
	own.addGenerated(plan, s.Before, staged)
	if err := own.shareOpenMP(ctx, plan); err != nil {
		return nil, err
	}
	own.addGuard(plan, s.Before)
	own.addVariables()
	own.addSearchPaths()
	own.dropLapsed(plan, s.Before)
	own.addLimits(s.Before)
	own.addHistory(plan, s.Base)
	own.put(manifest.Marker, []byte(s.Txn.ID))
	lock, err := stored.Encode(next.Lock)
	if err != nil {
		return nil, err
	}
	own.addPackage(lockPackage, own.sealed(manifest.LockCopy, lock))
	encoded, err := manifest.Encode(next)
	if err != nil {
		return nil, err
	}
	own.write(manifest.OwnCopy, encoded) // even unchanged: a rollback and the kept state are judged by it
	return own, own.err
}

func (o *ownFiles) live(name string) []byte {
	data, _ := plainfile.Read(filepath.Join(o.prefix, name), 64<<20)
	return data
}

// put leaves alone a file that is already right.
func (o *ownFiles) put(name string, content []byte) {
	if !bytes.Equal(o.live(name), content) {
		o.write(name, content)
	}
}

func (o *ownFiles) write(name string, content []byte) {
	if o.err != nil {
		return
	}
	o.in = append(o.in, name)
	path := filepath.Join(o.stage, name)
	if o.err = os.MkdirAll(filepath.Dir(path), 0o755); o.err == nil {
		o.err = os.WriteFile(path, content, modeOf(name))
	}
}

// modeOf keeps from other users the files that may hold a token in an address, or a secret in a variable.
func modeOf(name string) fs.FileMode {
	if name == manifest.OwnCopy || filepath.Base(name) == handoff.VariablesFile {
		return 0o600
	}
	return 0o644
}

// sealed writes a file whose every byte is the app's.
func (o *ownFiles) sealed(name string, content []byte) pyenv.File {
	o.put(name, content)
	return pyenv.File{Path: name, Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
}

// shared writes a file that the user may edit too, so only its absence is damage.
func (o *ownFiles) shared(name string, content []byte) pyenv.File {
	o.put(name, content)
	return pyenv.File{Path: name, Size: pyenv.UnknownSize}
}

func (o *ownFiles) addPackage(name string, files ...pyenv.File) {
	o.next.Packages = append(o.next.Packages, pyenv.Package{Name: name, Manager: manifest.App, Files: files})
}

// addGuard leaves an earlier edition in its place, until a change asks for the present one or rebuilds the folder.
func (o *ownFiles) addGuard(plan Plan, before *manifest.Manifest) {
	if !o.next.Guard {
		return
	}
	framework, err := workload.LoadFramework(o.next.Framework)
	if err != nil {
		o.err = err
		return
	}
	if !plan.Fresh && o.next.GuardEdition < framework.Guard.Edition {
		if earlier := before.Find(manifest.App, guardPackage); earlier != nil {
			o.addPackage(guardPackage, earlier.Files...)
			return
		}
	}
	o.next.GuardEdition = framework.Guard.Edition
	guard, err := handoff.Guard(framework.ID)
	o.addStartup(guardPackage, guard, err)
}

func (o *ownFiles) addVariables() {
	if len(o.next.Variables) > 0 {
		backend, err := handoff.Backend(o.next.Framework, o.next.Variables)
		o.addStartup(backendPackage, backend, err)
	}
	if len(o.next.Spec.Variables) > 0 {
		o.addStartup(variablesPackage, handoff.Variables(o.next.Spec.Variables), nil)
	}
}

func (o *ownFiles) addSearchPaths() {
	if from := o.next.Spec.Project; from != nil && len(from.Roots) > 0 {
		o.addStartup(rootsPackage, handoff.Roots(from.Roots), nil)
	}
	if o.next.Lock.Find(pyenv.Conda, "libstdcxx") != nil && len(o.next.Spec.Asked)+len(o.next.Also) > 0 {
		o.addStartup(cppPackage, handoff.CppLibrary(), nil)
	}
}

// dropLapsed takes out the start-up files that the new state no longer has.
func (o *ownFiles) dropLapsed(plan Plan, before *manifest.Manifest) {
	if plan.Fresh || before == nil {
		return
	}
	for _, name := range []string{guardPackage, backendPackage, variablesPackage, rootsPackage, cppPackage} {
		if was := before.Find(manifest.App, name); was != nil && o.next.Find(manifest.App, name) == nil {
			o.out = append(o.out, was.Paths()...)
		}
	}
}

// addStartup installs what the environment's Python loads at every start.
func (o *ownFiles) addStartup(name string, startup handoff.Startup, err error) {
	o.err = cmp.Or(o.err, err)
	site := pyenv.SitePackagesOf(o.next.Lock.Version("python"))
	var files []pyenv.File
	for _, file := range slices.Sorted(maps.Keys(startup)) {
		files = append(files, o.sealed(site+"/"+file, startup[file]))
	}
	o.addPackage(name, files...)
}

// addLimits has pip and conda, run by hand, refuse to move what is protected.
func (o *ownFiles) addLimits(before *manifest.Manifest) {
	constraints := "# What MetalReady protects. `metalready upgrade --pins` moves it.\n"
	for _, limit := range o.next.Spec.Protected {
		constraints += limit.String() + "\n"
	}
	var earlier []spec.Limit
	if before != nil {
		earlier = before.Spec.Protected
	}
	forNotebooks, err := handoff.NotebookPip(o.next.Lock.Version("python"), o.next.Spec.Protected)
	o.err = cmp.Or(o.err, err)
	var files []pyenv.File
	for _, path := range slices.Sorted(maps.Keys(forNotebooks)) {
		files = append(files, o.sealed(path, forNotebooks[path]))
	}
	o.addPackage(limitsPackage, append(files, o.sealed(manifest.Constraints, []byte(constraints)),
		o.shared(manifest.PipSettings, withConstraint(o.live(manifest.PipSettings), filepath.Join(o.prefix, manifest.Constraints))),
		o.shared(manifest.CondaPins, withPins(o.live(manifest.CondaPins), earlier, o.next.Spec.Protected)))...)
}

// addHistory continues conda's history, with the user's own lines.
func (o *ownFiles) addHistory(plan Plan, base string) {
	history := o.live(drift.History)
	if plan.Fresh {
		history = nil
	}
	linked := slices.DeleteFunc(slices.Clone(plan.Install), func(f lockfile.File) bool { return f.Manager() != pyenv.Conda })
	removed := slices.DeleteFunc(slices.Clone(plan.Remove), func(p pyenv.Package) bool { return p.Manager != pyenv.Conda })
	if len(history) == 0 {
		linked, removed = plan.Lock.Conda, nil
	}
	if len(linked)+len(removed) == 0 && conda.NamesClient(history, base) {
		return
	}
	var asked []string
	for _, request := range o.next.Spec.Requests() {
		if request.Manager == pyenv.Conda {
			asked = append(asked, request.Name)
		}
	}
	o.put(drift.History, append(history, conda.Revision(base, o.prefix, removed, linked, asked)...))
}

// addGenerated accounts for what the scripts of conda's packages wrote, such as graphviz's
// list of plug-ins. No package owns it, yet it is not the user's.
func (o *ownFiles) addGenerated(plan Plan, before *manifest.Manifest, staged *pyenv.Env) {
	var old *pyenv.Package
	if before != nil && !plan.Fresh {
		old = before.Find(manifest.App, generatedPackage)
	}
	if !plan.Relinks() {
		if old != nil {
			o.addPackage(generatedPackage, old.Files...)
		}
		return
	}
	if old != nil {
		o.out = append(o.out, old.Paths()...)
	}
	var files []pyenv.File
	for _, name := range belongings.Generated(staged) {
		o.in, files = append(o.in, name), append(files, pyenv.File{Path: name, Size: pyenv.UnknownSize})
	}
	if files != nil {
		o.addPackage(generatedPackage, files...)
	}
}
