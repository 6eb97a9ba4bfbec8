package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/base/address"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/procs"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// proposal words a revision whose lock is known, and gives it its steps.
func (e *Engine) proposal(ctx context.Context, r *revision) (*Change, error) {
	plan := &report.Plan{Title: r.Title, Why: r.Why, Stack: r.record.Stack, Packages: packagesOf(r.plan.Lock)}
	result := report.Propose(plan, &report.Env{Name: r.Name, Path: r.record.Path, Stack: r.record.Stack, Managed: true})
	if r.Seen != nil {
		result.Env, plan.Moves, plan.InUseBy = e.Describe(r.record), r.plan.Moves, procs.Using(ctx, r.foldersTouched()...)
	}
	if len(r.Stacks) > 0 {
		result.Machine = &r.Machine
		r.describeStacks(plan)
	}
	if r.Project != nil {
		result.Parts = r.Project.parts
		r.note(r.Project.noteOnParts()...)
	}
	if err := e.measure(r, plan); err != nil {
		return nil, err
	}
	plan.Warnings = slices.Concat(plan.Warnings, e.buildWarnings(r), r.Base.warnings, r.byHandWarnings(), r.Warnings)
	r.judge(result)
	result.Notes = slices.Concat(r.Base.leftAlone, r.Notes)
	change := propose(r.Kind.Noun()+" of "+r.Name, result, e.steps(r, plan), func(j *job.Job, err error) (*report.Report, error) {
		return e.outcome(j, r, plan, err)
	})
	if r.Elsewhere || r.Base.temporary {
		change.Ask, change.Steps, result.Env.Path = false, nil, ""
	}
	return change, nil
}

// nothingToDo is the answer where the environment already meets the goal.
func (e *Engine) nothingToDo(r *revision) *Change {
	change := e.answer(r.record, report.Pass, r.Unchanged)
	if r.translated != nil {
		change.Report.Plan = &report.Plan{Title: r.Unchanged, Stack: r.record.Stack, Packages: packagesOf(r.plan.Lock)}
	}
	r.judge(change.Report)
	change.Report.Notes = r.Notes
	return change
}

// judge gives a plan its findings. Its verdict is on the environment to come, so what is wrong
// now, or with the project's code, leaves that as it is.
func (r *revision) judge(result *report.Report) {
	caveats := r.caveats(result.Plan)
	result.Verdict, result.Findings = report.Judge(nil, caveats), slices.Concat(r.Before, caveats)
	if r.Kind == state.Repair {
		result.Verdict = report.Warn
	}
	if r.Project != nil && r.Export == nil {
		result.Findings = append(result.Findings, r.translated.Pitfalls()...)
	}
	result.Findings = append(result.Findings, r.documentedFaults()...)
}

// caveats gives what falls short of the request, and accounts in the plan for a project's lines.
func (r *revision) caveats(plan *report.Plan) []report.Finding {
	if r.translated == nil {
		return slices.Concat(r.Caveats, r.blameOwnPins(r.heldBack))
	}
	return slices.Concat(r.Caveats, r.account(plan))
}

func (r *revision) changesNothing() bool {
	if r.Seen == nil || r.searchesAgain() {
		return false
	}
	was, is := r.Seen.Sealed, r.Manifest
	return len(r.plan.Install)+len(r.plan.Remove)+len(r.Builds) == 0 && bytes.Equal(essenceOf(*was.Spec), essenceOf(*is.Spec)) &&
		was.GuardEdition == is.GuardEdition && slices.Equal(was.Also, is.Also) && slices.Equal(was.Variables, is.Variables)
}

// essenceOf gives a spec as it is stored, less the order of its requests and what follows from the rest.
func essenceOf(s spec.Spec) []byte {
	s.Asked = slices.SortedFunc(slices.Values(s.Asked), func(a, b spec.Request) int { return strings.Compare(a.Manager+a.Line, b.Manager+b.Line) })
	s.Stack, s.Hashes = nil, nil
	if s.Project != nil {
		from := s.Project
		s.Project = &spec.Project{Paths: from.Paths, Digest: from.Digest, AsOf: from.AsOf, Python: from.Python, Pins: from.Pins, Roots: from.Roots, KeepFramework: from.KeepFramework}
	}
	data, _ := json.Marshal(s)
	return data
}

func (r *revision) foldersTouched() []string {
	if r.changesBase() {
		return []string{r.record.Path, r.Base.Prefix}
	}
	return []string{r.record.Path}
}

func (r *revision) changesBase() bool {
	return r.Base.installer != nil || r.Base.Prefix != r.record.Base
}

func (r *revision) describeStacks(plan *report.Plan) {
	main := r.Stacks[0]
	plan.Stack, plan.Device, plan.Experimental, plan.Pins = main.ID, main.Device, main.Experimental, main.Pins(r.plan.Lock)
	if r.translated != nil {
		plan.Pins = r.translated.Pins(r.plan.Lock)
	}
	if r.Project != nil && r.Export == nil {
		r.describeProject(plan)
	}
	for _, choice := range r.Stacks {
		for _, warning := range stackWarnings(choice, r.Stacks, r.plan.Lock, r.Machine) {
			if !slices.Contains(plan.Warnings, warning) {
				plan.Warnings = append(plan.Warnings, warning)
			}
		}
	}
}

func stackWarnings(choice stack.Choice, all []stack.Choice, lock *lockfile.Lock, m machine.Machine) []string {
	var warnings []string
	if choice.Device == report.CPU && slices.ContainsFunc(all, func(other stack.Choice) bool { return other.Device == report.GPU }) {
		warnings = append(warnings, workload.Named(choice.Framework).Title+" will use only the CPU here.")
	} else if choice.Device == report.CPU {
		warnings = append(warnings, "CPU only: this environment will not use a GPU.")
	} else if machine.Is(m.Virtual) {
		warnings = append(warnings, "A virtual machine's GPU is not dependable, so the check may fail.")
	}
	if choice.Experimental {
		warnings = append(warnings, "Experimental: few people have reported on these versions.")
	}
	if m.OS == machine.MacOS && m.OSVersion == "" {
		warnings = append(warnings, "The macOS version is unknown. These versions need "+lock.MinOS+" or later.")
	}
	return warnings
}

// measure fills in what the plan downloads, and the room that it needs.
func (e *Engine) measure(r *revision, plan *report.Plan) error {
	archives, installed := r.plan.Archives(), r.plan.DiskBytes()
	if r.Seen == nil && r.Lock != nil && r.Export == nil {
		installed = r.Stacks[0].DiskMB * 1e6 // a stack's own lock has been measured
	}
	stored := r.Base.downloadBytes + sources.MissingBytes(e.Store(), archives)
	if r.Elsewhere { // nothing is known of its store
		stored = lockfile.Size(archives)
	}
	plan.DownloadBytes = stored
	if r.Pack != nil {
		files, err := e.packFiles(&r.Pack.Env.Lock)
		if err != nil {
			return err
		}
		stored = sources.MissingBytes(e.Store(), files)
		plan.DownloadBytes = sources.MissingBytes(e.Store(), slices.DeleteFunc(files, r.Pack.Has))
		plan.Warnings = append(plan.Warnings, packWarnings(r.Pack.Env, plan.DownloadBytes)...)
	}
	plan.DiskBytes = r.Base.diskBytes() + stored + installed
	if err := requireRoom(r.record.Path, plan.DiskBytes); err != nil && r.Seen == nil && !r.Elsewhere {
		plan.Warnings = append(plan.Warnings, err.Error()+".")
	}
	return nil
}

// buildWarnings names what the user is asked to trust.
func (e *Engine) buildWarnings(r *revision) (warnings []string) {
	if len(e.unbuilt(r)) > 0 {
		warnings = append(warnings, "Building from source runs that package's own code on this machine. Go ahead only if you trust it.")
	}
	var places []string
	for _, request := range r.Builds {
		if r.translated != nil && strings.Contains(request.Line, "://") {
			places = append(places, address.Public(request.Line))
		}
	}
	if places != nil {
		warnings = append(warnings, "The project names these addresses, which are contacted only if you go ahead: "+strings.Join(places, ", ")+".")
	}
	return warnings
}

// byHandWarnings names what the revision does to packages that were installed by hand.
func (r *revision) byHandWarnings() (warnings []string) {
	if r.Seen == nil {
		return nil
	}
	if edits := r.Seen.Drift.EditsOf(r.plan.Remove); len(edits) > 0 {
		warnings = append(warnings, "Your changes to "+report.Few(edits)+" will remain only in the copy kept for Undo. Make them again afterwards.")
	}
	after := &pyenv.Env{Python: r.plan.Lock.Version("python")}
	for _, own := range r.Seen.Drift.Added {
		file := r.plan.Lock.Find(own.Manager, own.Name)
		if file != nil && file.Version != own.Version {
			warnings = append(warnings, fmt.Sprintf("The %s that you installed is replaced by %s.", own, file.Version))
		} else if file == nil && !slices.ContainsFunc(r.Unwanted, func(pkg pyenv.Package) bool { return pkg.Metadata == own.Metadata }) {
			after.Packages = append(after.Packages, own)
		}
	}
	for _, file := range r.plan.Install {
		after.Packages = append(after.Packages, pyenv.Package{Name: file.Name, Version: file.Version, Build: file.Build, Manager: file.Manager()})
	}
	for _, unmet := range after.UnmetRequirements(r.plan.Lock.Platform) {
		if warning := unmet.String() + mayNotWork; unmet.Has != "" && !slices.Contains(r.Warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

const mayNotWork = ". It stays, but may not work."

func packagesOf(lock *lockfile.Lock) []report.Package {
	var packages []report.Package
	for _, file := range lock.Packages() {
		packages = append(packages, report.Package{Name: file.Name, Version: file.Version})
	}
	slices.SortFunc(packages, func(a, b report.Package) int { return strings.Compare(a.Name, b.Name) })
	return packages
}
