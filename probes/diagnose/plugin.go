package diagnose

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/dyld"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// Plugins lists the libraries that a framework would load from its plug-in folder.
func Plugins(env *pyenv.Env, framework *workload.Framework) []string {
	if framework.Plugin == nil {
		return nil
	}
	folder := filepath.Join(env.Prefix, env.SitePackages, framework.Plugin.Folder)
	return plainfile.List(folder, func(entry os.DirEntry) bool {
		return strings.HasSuffix(entry.Name(), ".dylib") && !strings.HasPrefix(entry.Name(), "._")
	})
}

// Predict resolves a plug-in against the installed framework, as dyld would. It gives nil
// if the framework has no binaries of that architecture to judge by.
func Predict(env *pyenv.Env, framework *workload.Framework, plugin, arch string) (*dyld.Prediction, error) {
	process := &dyld.Process{Arch: arch, Executable: pyenv.Interpreter(env.Prefix)}
	loaded := false
	for _, host := range framework.Plugin.LoadedBefore {
		loaded = process.Preload(filepath.Join(env.Prefix, env.SitePackages, host)) || loaded
	}
	if !loaded {
		return nil, nil
	}
	prediction, err := process.Predict(plugin)
	return &prediction, err
}

func (f *facts) pair(framework *workload.Framework) string {
	return fmt.Sprintf("%s %s and %s %s", framework.Module, framework.Version(f.Env), framework.GPUPackage, f.Env.Version(framework.GPUPackage))
}

func pluginLoads(f *facts) (findings []report.Finding) {
	for _, framework := range f.frameworks {
		for _, plugin := range Plugins(f.Env, framework) {
			arch := f.binaries.arch
			if images, _ := dyld.Read(plugin); len(images) > 0 && dyld.For(images, arch) == nil {
				arch = images[0].Arch // that mismatch is another rule's
			}
			title := fmt.Sprintf("The Metal plug-in cannot load beside this %s, so importing it fails", framework.Title)
			fix := f.fix(framework.Plugin.Fix)
			switch prediction, err := Predict(f.Env, framework, plugin, arch); {
			case err != nil:
				findings = append(findings, report.Broken(report.MetalPluginUnreadable, title, strings.ReplaceAll(err.Error(), f.Env.Prefix+"/", ""), fix))
			case prediction == nil:
				findings = append(findings, f.hollow(framework)...)
			case prediction.MissingLibraries != nil:
				evidence := fmt.Sprintf("with %s, this library is not found: %s", f.pair(framework), report.Few(prediction.MissingLibraries))
				findings = append(findings, report.Broken(report.MetalPluginLibraryNotLoaded, title, evidence, fix))
			case !prediction.Loads():
				finding := report.Broken(report.MetalPluginSymbolMismatch, title,
					fmt.Sprintf("with %s, these symbols are not found: %s", f.pair(framework), report.Few(prediction.MissingSymbols)), fix)
				finding.Details = prediction.MissingSymbols
				findings = append(findings, finding)
			}
		}
	}
	return slices.CompactFunc(findings, func(a, b report.Finding) bool { return a.ID == b.ID })
}

// hollow is for a plug-in whose framework is absent.
func (f *facts) hollow(framework *workload.Framework) []report.Finding {
	if framework.In(f.Env) {
		return nil // its files or architecture are at fault, which other rules say
	}
	return one(report.Broken(report.FrameworkMissing, fmt.Sprintf("%s is installed, but %s is not", framework.GPUPackage, framework.Title),
		"the plug-in does not bring its framework along", f.fix(framework.Plugin.Fix)))
}

func doubledPlugin(f *facts) (findings []report.Finding) {
	for _, framework := range f.frameworks {
		copies := Plugins(f.Env, framework)
		if site := f.Env.UserSite(f.UserHome); site != "" {
			copies = append(copies, Plugins(&pyenv.Env{Prefix: site}, framework)...)
		}
		if len(copies) > 1 {
			findings = append(findings, report.Broken(report.MetalRegisteredTwice, "The Metal plug-in is there twice, and the second copy aborts the import",
				report.Few(copies), "Delete all but one of them."))
		}
	}
	return findings
}

func missingPlugin(f *facts) (findings []report.Finding) {
	// Where the GPUs of an Intel Mac are unknown, it may have nothing for a plug-in to use.
	hasGPU := f.Machine.Platform() == machine.AppleSiliconMac || f.Machine.OS == machine.MacOS && f.Machine.GPU(machine.AMD) != nil
	for _, framework := range f.frameworks {
		if hasGPU && f.Device != report.CPU && framework.Plugin != nil && framework.In(f.Env) && f.Env.Version(framework.GPUPackage) == "" {
			findings = append(findings, report.Risky(report.TFGPUNotListed, framework.Title+" will use only the CPU",
				framework.GPUPackage+" is not installed", f.fix(framework.Plugin.Fix)))
		}
	}
	return findings
}

// overlaidDistributions finds two distributions of one framework that both hold its files.
// A stub or shim beside the real one is how they were published.
func overlaidDistributions(f *facts) (findings []report.Finding) {
	for _, framework := range f.frameworks {
		var holders []string
		for _, pkg := range f.Env.Packages {
			holds := func(file pyenv.File) bool {
				return strings.HasPrefix(file.Path, f.Env.SitePackages+"/"+framework.Module+"/")
			}
			if pkg.Manager == pyenv.Pip && slices.Contains(framework.Distributions, pkg.Name) && slices.ContainsFunc(pkg.Files, holds) {
				holders = append(holders, pkg.String())
			}
		}
		if len(holders) > 1 && !f.Managed {
			f.damage = slices.DeleteFunc(f.damage, func(d pyenv.Damage) bool { return slices.Contains(holders, d.Package.String()) })
			findings = append(findings, report.Broken(report.DistributionsOverlap, "Two distributions of "+framework.Title+" are installed over each other",
				strings.Join(holders, " and ")+" write the same files", f.fix("Uninstall both, then install one.")))
		}
	}
	return findings
}
