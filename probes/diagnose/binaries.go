package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/dyld"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

var macPlatforms = map[string]string{machine.ARM64: machine.AppleSiliconMac, machine.AMD64: machine.IntelMac}

// Platform gives the conda platform that an environment is for, or "" if nothing shows it.
// A universal Python runs as the machine's own kind.
func Platform(env *pyenv.Env, on machine.Machine) string {
	images, _ := dyld.Read(pyenv.Interpreter(env.Prefix))
	switch python := env.Find(pyenv.Conda, "python"); {
	case len(images) == 1:
		return macPlatforms[images[0].Arch]
	case python != nil && python.Subdir != "":
		return python.Subdir
	case len(images) > 1 && on.OS == machine.MacOS && dyld.For(images, on.Arch) != nil:
		return macPlatforms[on.Arch]
	}
	votes := map[string]int{}
	for _, pkg := range env.Owners() {
		votes[cmp.Or(platformOfBinaries(env, pkg), env.PlatformOf(pkg))]++
	}
	delete(votes, "")
	if len(votes) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return votes[a] - votes[b] })
}

// platformOfBinaries goes by a package's first library, since some of Apple's arm64 wheels
// say x86_64 in their metadata.
func platformOfBinaries(env *pyenv.Env, pkg pyenv.Package) string {
	for _, file := range pkg.Files {
		if isLibrary(file.Path) {
			if images, _ := dyld.Read(filepath.Join(env.Prefix, file.Path)); len(images) == 1 {
				return macPlatforms[images[0].Arch]
			}
			break
		}
	}
	return ""
}

func isLibrary(path string) bool {
	return (strings.HasSuffix(path, ".so") || strings.HasSuffix(path, ".dylib")) && !NeverImported(path)
}

// library is a Mach-O file that a package lists.
type library struct {
	pkg    pyenv.Package
	path   string
	images []*dyld.Image
}

type binaries struct {
	arch string // Python's
	all  []library
}

// NeverImported knows helpers that packages ship for other machines and occasions: what
// debugpy injects to attach to a running process, the launchers that menuinst copies, and the
// Intel _dl in PyTorch 1.12's wheels for Apple silicon, which only a system without dlopen's flags imports.
func NeverImported(path string) bool {
	return strings.Contains(path, "/pydevd_attach_to_process/") || strings.Contains(path, "/menuinst/data/") || strings.Contains(path, "/torch/_dl.cpython-")
}

func readBinaries(ctx context.Context, env *pyenv.Env, own machine.Machine) *binaries {
	b := &binaries{arch: own.Arch}
	if own.OS != machine.MacOS {
		return b
	}
	for _, pkg := range env.Owners() {
		for _, file := range pkg.Files {
			if isLibrary(file.Path) || strings.HasPrefix(file.Path, "bin/python3.") {
				b.all = append(b.all, library{pkg: pkg, path: file.Path})
			}
		}
	}
	// A file that cannot be read is left to the comparison of sizes and hashes.
	_ = pyenv.InParallel(ctx, len(b.all), func(i int) { b.all[i].images, _ = dyld.Read(filepath.Join(env.Prefix, b.all[i].path)) })
	b.all = slices.DeleteFunc(b.all, func(one library) bool { return one.images == nil })
	return b
}

func wrongPlatform(f *facts) []report.Finding {
	on := f.Machine.Platform()
	evidence := fmt.Sprintf("its Python is built for %s (%s), and the machine is %s", machine.PlatformName(f.platform), f.platform, on)
	switch {
	case on == "" || f.platform == "" || on == f.platform:
		return nil
	case on == machine.AppleSiliconMac && f.platform == machine.IntelMac:
		finding := report.Broken(report.RosettaPython, "This is an Intel Python on Apple silicon", evidence, f.fix("Make a new environment with an arm64 conda or Python."))
		finding.Cause = "It runs under Rosetta, where the GPU packages cannot be installed and TensorFlow stops on an illegal instruction."
		return one(finding)
	}
	return one(report.Broken(report.IncompatibleArchitecture, "This environment is for another kind of machine", evidence, f.fix("Make it again on this machine.")))
}

// mixedArchitectures judges whole packages, since some ship helpers for other machines.
func mixedArchitectures(f *facts) []report.Finding {
	fits, seen := map[string]bool{}, map[string]string{}
	for _, b := range f.binaries.all {
		fits[b.pkg.Metadata] = fits[b.pkg.Metadata] || dyld.For(b.images, f.binaries.arch) != nil
		seen[b.pkg.Metadata] = filepath.Base(b.path) + " is " + b.images[0].Arch
	}
	var strangers []string
	for _, pkg := range f.Env.Owners() {
		if f.binaries.arch == "" || fits[pkg.Metadata] || len(f.binaries.all) == 0 && f.platform == machine.IntelLinux {
			continue
		}
		// A stub without libraries may carry any tag, and do no harm.
		if !slices.ContainsFunc(pkg.Files, func(file pyenv.File) bool { return isLibrary(file.Path) }) {
			continue
		}
		if claimed := f.Env.PlatformOf(pkg); claimed != "" && claimed != f.platform || seen[pkg.Metadata] != "" && !f.Env.IsPure(pkg) {
			strangers = append(strangers, fmt.Sprintf("%s (%s)", pkg, cmp.Or(seen[pkg.Metadata], claimed)))
		}
	}
	if strangers == nil {
		return nil
	}
	return one(report.Broken(report.IncompatibleArchitecture, "Some packages are built for another processor than this "+f.binaries.arch+" Python",
		report.Few(strangers), f.fix("Reinstall them with this environment's own pip or conda.")))
}

func binariesTooNew(f *facts) []report.Finding {
	var findings []report.Finding
	var others []string
	for _, b := range f.binaries.all {
		image := dyld.For(b.images, f.binaries.arch)
		if image == nil || !f.Machine.OlderThan(image.MinOS) {
			continue
		}
		evidence := fmt.Sprintf("%s of %s is built for macOS %s", filepath.Base(b.path), b.pkg, image.MinOS)
		at := slices.IndexFunc(f.frameworks, func(fw *workload.Framework) bool { return fw.GPUPackage == b.pkg.Name })
		if at < 0 {
			others = append(others, evidence)
			continue
		}
		findings = append(findings, report.Broken(f.frameworks[at].TooNew, b.pkg.Name+" needs a newer macOS than "+f.Machine.OSVersion, evidence,
			f.fix("Update macOS, or install the build of it that is for this one.")))
	}
	if others != nil { // dyld goes ahead, and fails only if a symbol is missing
		findings = append(findings, report.Risky(report.MacOSTooOld, "Some libraries are built for a newer macOS than "+f.Machine.OSVersion, report.Few(others),
			"If importing them fails, update macOS or install older versions."))
	}
	return findings
}

func repeatedRpaths(f *facts) []report.Finding {
	var paths []string
	for _, b := range f.binaries.all {
		// The reports are all of conda's builds; many working wheels repeat one too.
		if image := dyld.For(b.images, f.binaries.arch); image != nil && image.RepeatsAnRpath() && b.pkg.Manager == pyenv.Conda {
			paths = append(paths, b.path)
		}
	}
	if paths == nil || f.Machine.OlderThan("15.4") {
		return nil
	}
	return one(report.Risky(report.DuplicateLCRpath, "macOS 15.4 and later may refuse some of these libraries", "a search path is repeated in "+report.Few(paths),
		f.fix("Update their packages; for libgfortran5, to 14.2 or later.")))
}
