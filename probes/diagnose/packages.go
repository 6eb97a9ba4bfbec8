package diagnose

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/system"
	"metalready/probes/drift"
	"metalready/probes/dyld"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func missingPython(f *facts) []report.Finding {
	python := pyenv.Interpreter(f.Env.Prefix)
	_, err := os.Stat(python)
	_, linkErr := os.Lstat(python)
	target, _ := os.Readlink(python)
	if err == nil || f.Managed || f.elsewhere && linkErr == nil && f.Env.Find(pyenv.Conda, "python") == nil {
		return nil
	}
	finding := report.Broken(report.PythonMissing, "The environment's Python is gone", python+" does not exist", f.fix("Make the environment again."))
	if target != "" {
		finding.Evidence, finding.Cause = python+" leads through "+target+" to nothing", "The Python that it was made from was removed or upgraded."
	}
	return one(finding)
}

func unreadableMetadata(f *facts) []report.Finding {
	var evidence []string
	for _, unreadable := range f.Env.Unreadable {
		if !f.elsewhere || path.Ext(unreadable.Path) != pyenv.EggLink { // its project stayed on the other machine
			evidence = append(evidence, unreadable.String())
		}
	}
	for i, pkg := range f.Env.Packages {
		if first := f.Env.Find(pkg.Manager, pkg.Name); first != &f.Env.Packages[i] && first.Version != pkg.Version && !pkg.FromConda {
			evidence = append(evidence, pkg.Name+" is recorded as both "+first.Version+" and "+pkg.Version)
		}
	}
	if evidence == nil {
		return nil
	}
	return one(report.Risky(report.MetadataCorrupt, "Package records are damaged", report.Few(evidence), f.fix("Delete those records and reinstall their packages.")))
}

func damagedFiles(f *facts) []report.Finding {
	// When pip upgrades a package of conda's, conda's record is stale, and all still works.
	var replaced []string
	for _, d := range f.damage {
		folder := path.Base(path.Dir(d.Path))
		name, _, _ := strings.Cut(folder, "-")
		if now := f.Env.Find(pyenv.Pip, name); d.Package.Manager == pyenv.Conda && strings.HasSuffix(folder, "-info") && now != nil && !now.FromConda {
			replaced = append(replaced, d.Package.String())
		}
	}
	replaced = slices.Compact(slices.Sorted(slices.Values(replaced)))
	damage := slices.DeleteFunc(slices.Clone(f.damage), func(d pyenv.Damage) bool {
		return d.Package.Manager == pyenv.Conda && slices.Contains(replaced, d.Package.String()) || f.expectedToDiffer(d)
	})
	faults, edits := pyenv.SplitEdits(f.Env.Prefix, damage)
	findings := append(drift.DamageFindings(faults, f.fix("Reinstall those packages, with --force-reinstall.")),
		drift.EditFindings(edits, "Nothing, but upgrading their packages will put the originals back.")...)
	if len(replaced) > 0 {
		findings = append(findings, report.Finding{
			ID: report.PipReplacedConda, Kind: report.Harmless, Severity: report.Pass, Title: "pip has replaced packages that conda still lists",
			Evidence: report.Few(replaced), Fix: "Nothing, but a later `conda install` may put its own back.",
		})
	}
	return findings
}

// expectedToDiffer covers what installers rewrite, and what packages list but never ship.
func (f *facts) expectedToDiffer(d pyenv.Damage) bool {
	name := path.Base(d.Path)
	if strings.HasSuffix(path.Dir(d.Path), "-info") && slices.Contains([]string{"INSTALLER", "RECORD", "REQUESTED", "direct_url.json"}, name) {
		return true
	}
	if d.Fault != pyenv.Missing {
		// Scripts get their first line rewritten when an environment is cloned or moved.
		return d.Package.Manager == pyenv.Pip && path.Dir(d.Path) == "bin" || f.changedByUnpacking(d) || f.isSharedOpenMP(d.Path)
	}
	// pip's --target records scripts at a place where it never puts them.
	misplaced := d.Package.Manager == pyenv.Pip && strings.HasPrefix(d.Path, "lib/") && !strings.HasPrefix(d.Path, f.Env.SitePackages+"/")
	return misplaced || name == ".DS_Store" || strings.HasPrefix(name, "._") || strings.Contains(d.Path, "__pycache__") ||
		strings.HasSuffix(name, "-post-link.sh") || strings.HasSuffix(name, ".conda_trash")
}

// changedByUnpacking covers an environment from conda-pack, such as JupyterLab Desktop's. Its
// new prefix is written into it with no change of the records, and on a Mac it is signed again.
func (f *facts) changedByUnpacking(d pyenv.Damage) bool {
	full := filepath.Join(f.Env.Prefix, d.Path)
	_, notPacked := os.Stat(filepath.Join(f.Env.Prefix, "bin", "conda-unpack"))
	info, err := os.Stat(full)
	if notPacked != nil || err != nil || !info.Mode().IsRegular() {
		return false
	}
	recorded := d.Package.Files[slices.IndexFunc(d.Package.Files, func(file pyenv.File) bool { return file.Path == d.Path })].Size
	if recorded == pyenv.UnknownSize { // it holds the prefix
		return true
	}
	images, _ := dyld.Read(full)
	signature := recorded/32 + 32<<10 // at most: a hash for each page, and some padding
	return len(images) > 0 && max(info.Size()-recorded, recorded-info.Size()) <= signature
}

func unmetRequirements(f *facts) []report.Finding {
	var evidence []string
	severity := report.Warn
	for _, unmet := range f.Env.UnmetRequirements(cmp.Or(f.platform, f.Machine.Platform())) {
		if unmet.Has == "" && f.Env.InheritsPackages() {
			continue // it may be in the Python that this one was made from
		}
		evidence = append(evidence, unmet.String())
		for _, framework := range f.frameworks {
			if unmet.Has == "" && slices.Contains(framework.Distributions, unmet.Package.Name) {
				severity = report.Fail
			}
		}
	}
	if evidence == nil {
		return nil
	}
	finding := report.Risky(report.RequirementsUnmet, "Some packages lack what they need", report.Few(evidence), f.fix("Install the versions that they ask for."))
	finding.Severity, finding.Details = severity, evidence
	return one(finding)
}

// strayKernels looks at the kernels that a user would take for this environment's.
func strayKernels(f *facts) []report.Finding {
	own := filepath.Join(f.Env.Prefix, "share", "jupyter", "kernels")
	folders := pyenv.KernelFolders(system.Host(), f.UserHome)
	if !f.elsewhere {
		folders = append(folders, own)
	}
	name := strings.ToLower(filepath.Base(f.Env.Prefix))
	var evidence []string
	for _, kernel := range pyenv.Kernels(folders...) {
		words := strings.FieldsFunc(strings.ToLower(kernel.Title), func(r rune) bool { return strings.ContainsRune(" ():[]", r) })
		// Not any path below the prefix: a base holds other environments.
		inside := filepath.Dir(kernel.Program) == filepath.Join(f.Env.Prefix, "bin")
		named := strings.EqualFold(filepath.Base(kernel.Folder), name) || slices.Contains(words, name) || filepath.Dir(kernel.Folder) == own
		if !filepath.IsAbs(kernel.Program) || !strings.HasPrefix(filepath.Base(kernel.Program), "python") || !inside && !named {
			continue
		}
		here, _ := os.Stat(filepath.Join(f.Env.Prefix, "bin"))
		there, _ := os.Stat(filepath.Dir(kernel.Program))
		if _, err := os.Stat(kernel.Program); err != nil {
			evidence = append(evidence, kernel.Folder+" runs "+kernel.Program+", which is gone")
		} else if here != nil && !os.SameFile(here, there) {
			evidence = append(evidence, kernel.Folder+" runs "+kernel.Program)
		}
	}
	if evidence == nil {
		return nil
	}
	return one(report.Risky(report.WrongKernel, "A Jupyter kernel that looks like this environment's does not run its Python", report.Few(evidence),
		"With the environment active, run: python -m ipykernel install --user --name "+filepath.Base(f.Env.Prefix)))
}

func shadowedPackages(f *facts) []report.Finding {
	if f.elsewhere {
		return nil
	}
	return Shadowing(f.Env, f.UserHome)
}

// Shadowing says when the user's own site-packages hides something of the environment's.
func Shadowing(env *pyenv.Env, userHome string) []report.Finding {
	shadows := env.Shadows(userHome)
	if shadows == nil {
		return nil
	}
	return one(report.Risky(report.UserSiteShadows, "Packages in your home folder hide the environment's own", report.Few(shadows),
		"Your code imports those first. Delete them, or set PYTHONNOUSERSITE=1."))
}

// Unmet gives the requirements that do not hold in an environment of ours.
func Unmet(env *pyenv.Env, platform string) []report.Finding {
	return unmetRequirements(&facts{Request: Request{Env: env, Managed: true}, platform: platform})
}
