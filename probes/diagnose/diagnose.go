// Package diagnose judges any Python environment from its files alone.
package diagnose

import (
	"context"

	"metalready/probes/base/system"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// Request says what to judge.
type Request struct {
	Env *pyenv.Env
	// Machine is the one to judge against. If Chosen is false and it cannot run this kind
	// of environment, a machine of the environment's own kind stands in.
	Machine  machine.Machine
	Chosen   bool
	UserHome string
	Deep     bool // compare hashes too
	// Managed means that the caller compares the files with a manifest instead, and that
	// Device and GuardEdition say how the environment is meant to be.
	Managed      bool
	Repairable   bool // the caller has found something for a repair to do
	NotRebuilt   bool // Repair would build nothing beside it
	Device       string
	GuardEdition int // 0 unless a guard is on
}

// facts is all that the rules look at.
type facts struct {
	Request
	frameworks []*workload.Framework
	binaries   *binaries
	platform   string // the environment's
	elsewhere  bool   // it belongs to another system, so its absolute paths mean nothing here
	damage     []pyenv.Damage
}

// rule is one pure judgement.
type rule struct {
	judge func(*facts) []report.Finding
	// fatal means that after a failure of this rule, the later ones would find only symptoms.
	fatal bool
}

// rules are ordered by depth of cause.
var rules = []rule{
	{judge: wrongPlatform, fatal: true},
	{judge: missingPython},
	{judge: mixedArchitectures},
	{judge: overlaidDistributions},
	{judge: doubledPlugin},
	{judge: pluginLoads},
	{judge: binariesTooNew},
	{judge: versionTraps},
	{judge: unreadableMetadata},
	{judge: damagedFiles},
	{judge: unmetRequirements},
	{judge: missingPlugin},
	{judge: duplicateOpenMP},
	{judge: repeatedRpaths},
	{judge: strayKernels},
	{judge: shadowedPackages},
	{judge: documentedFaults},
}

// Inspect gives the findings, root cause first, and the machine that they are about.
func Inspect(ctx context.Context, request Request) ([]report.Finding, machine.Machine, error) {
	f, err := gather(ctx, request)
	if err != nil {
		return nil, request.Machine, err
	}
	findings := []report.Finding{}
	for _, r := range rules {
		found := r.judge(f)
		findings = report.Merge(findings, found)
		if r.fatal && len(found) > 0 {
			break
		}
	}
	return findings, f.Machine, nil
}

func gather(ctx context.Context, request Request) (f *facts, err error) {
	f = &facts{Request: request}
	if f.frameworks, err = workload.Frameworks(); err != nil {
		return nil, err
	}
	f.platform = Platform(f.Env, f.Machine)
	own := machine.OfPlatform(f.platform)
	f.elsewhere = own.OS != "" && own.OS != string(system.Host())
	if !f.Chosen && own.OS != "" && own.OS != f.Machine.OS {
		f.Machine = own
	}
	f.binaries = readBinaries(ctx, f.Env, own)
	if !f.Managed {
		f.damage, err = pyenv.Verify(ctx, f.Env.Prefix, f.Env.Owners(), f.Deep)
	}
	return f, err
}

// fix is the advice that suits whose environment it is. byHand is what to do otherwise.
func (f *facts) fix(byHand string) string {
	if f.Repairable {
		return "Repair the environment. If this remains: " + byHand
	}
	if f.Managed || f.NotRebuilt {
		return byHand
	}
	return byHand + " Or use Repair, which builds a working environment beside this one."
}

func one(finding report.Finding) []report.Finding { return []report.Finding{finding} }
