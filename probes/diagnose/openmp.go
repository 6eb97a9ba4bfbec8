package diagnose

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/dyld"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/openmp"
	"metalready/probes/pyenv"
)

// duplicateOpenMP counts the libraries that packages would load, and not those that only lie
// there. scikit-learn's own copy is left to the check: most environments have it beside
// another, and most of those work.
func duplicateOpenMP(f *facts) []report.Finding {
	users := map[string][]string{} // by the library's file
	judged := map[string]bool{}
	for _, b := range f.binaries.all {
		user := openmp.Binary{Package: b.pkg.Name, Image: dyld.For(b.images, f.binaries.arch)}
		if user.Image == nil || user.Dependency() == "" || judged[b.pkg.Metadata] {
			continue
		}
		library := f.openMPOf(user)
		if library != "" && !strings.Contains(library, "/sklearn/.dylibs/") {
			judged[b.pkg.Metadata] = true
			users[library] = append(users[library], b.pkg.String())
		}
	}
	if len(users) < 2 {
		return nil
	}
	prefix, _ := filepath.EvalSymlinks(f.Env.Prefix)
	var evidence []string
	for _, library := range slices.Sorted(maps.Keys(users)) {
		short := strings.TrimPrefix(strings.TrimPrefix(library, prefix+"/"), f.Env.SitePackages+"/")
		evidence = append(evidence, short+" for "+report.Few(users[library]))
	}
	fix := "Take those packages all from conda-forge, or use them in separate processes. KMP_DUPLICATE_LIB_OK only hides it, and is unsafe."
	if f.Managed {
		fix = "To make them share one, run `metalready keep` if you installed any of them by hand. Otherwise run " +
			"`metalready add --conda " + openmp.CondaPackage + "`, and if this remains, upgrade that package."
	}
	finding := report.Risky(report.OpenMPDuplicate, "Packages load different OpenMP libraries, and may crash or hang when used together",
		strings.Join(evidence, "; "), f.fix(fix))
	finding.Cause = "It shows in training, not at import. A check runs them together."
	return one(finding)
}

// UnsharedOpenMP says when packages in an environment of ours still load different libraries.
func UnsharedOpenMP(ctx context.Context, env *pyenv.Env, platform string) []report.Finding {
	hasLibrary := func(pkg pyenv.Package) bool {
		return slices.ContainsFunc(pkg.Files, func(file pyenv.File) bool { return openmp.IsLibrary(file.Path) })
	}
	if !slices.ContainsFunc(env.Packages, hasLibrary) {
		return nil
	}
	binaries := readBinaries(ctx, env, machine.OfPlatform(platform))
	return duplicateOpenMP(&facts{Request: Request{Env: env, Managed: true}, binaries: binaries})
}

// openMPOf gives the file that a binary gets if its package is imported first, or "".
func (f *facts) openMPOf(user openmp.Binary) string {
	process := dyld.Process{Arch: f.binaries.arch, Executable: pyenv.Interpreter(f.Env.Prefix)}
	if _, err := os.Stat(filepath.Join(f.Env.Prefix, f.Env.SitePackages, openmp.PreloadFile)); err == nil {
		process.Preload(filepath.Join(f.Env.Prefix, openmp.CondaLibrary))
	}
	if library := process.Locate(user.Image, user.Dependency()); library != nil {
		return library.Path
	}
	if folder := user.PackageManagersFolder(); folder != "" && f.elsewhere { // its own Mac must have one there
		return folder + "/" + filepath.Base(user.Dependency())
	}
	return ""
}

// isSharedOpenMP reports whether a link to another OpenMP library has a file's place, as a cure.
func (f *facts) isSharedOpenMP(name string) bool {
	full := filepath.Join(f.Env.Prefix, name)
	if _, err := os.Readlink(full); err != nil || !openmp.IsLibrary(name) {
		return false
	}
	target, _ := filepath.EvalSymlinks(full)
	images, _ := dyld.Read(target)
	return openmp.IsLibrary(target) && len(images) > 0
}
