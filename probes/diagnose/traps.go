package diagnose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"metalready/assets"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
)

// trap is an entry of assets/version-traps.toml.
type trap struct {
	ID                string
	Kind              report.Kind
	Severity          report.Verdict
	When              []string
	Title, Cause, Fix string
}

func loadTraps() ([]trap, error) {
	var file struct{ Trap []trap }
	err := assets.DecodeTOML("version-traps.toml", &file)
	return file.Trap, err
}

// versions gives what a trap's conditions may name; the file's header lists them.
func (f *facts) versions() map[string]string {
	versions := f.Env.Distributions()
	for _, framework := range f.frameworks {
		if version := framework.Version(f.Env); version != "" {
			versions[framework.Module] = version
		}
	}
	for name, holds := range map[string]bool{"is-mac": f.Machine.OS == machine.MacOS, "is-" + f.platform: true, "is-managed": f.Managed} {
		if holds {
			versions[name] = "1"
		}
	}
	versions["guard"] = strconv.Itoa(f.GuardEdition)
	if f.Machine.OS == machine.MacOS && f.Machine.OSVersion != "" {
		versions["macos"] = f.Machine.OSVersion
	}
	return versions
}

func versionTraps(f *facts) (findings []report.Finding) {
	versions := f.versions()
	for _, t := range f.traps {
		var evidence []string
		fails := func(condition string) bool {
			if absent, negated := strings.CutPrefix(condition, "!"); negated {
				return versions[absent] != ""
			}
			requirement, _ := pep508.Parse(condition)
			version := versions[requirement.Name]
			if !strings.HasPrefix(condition, "is-") && requirement.Name != "guard" {
				evidence = append(evidence, requirement.Name+" "+version)
			}
			return version == "" || !pep508.Meets(version, requirement.Specifier)
		}
		if !slices.ContainsFunc(t.When, fails) {
			findings = append(findings, report.Finding{
				ID: t.ID, Kind: cmp.Or(t.Kind, report.Environment), Severity: t.Severity, Title: t.Title, Cause: t.Cause, Evidence: strings.Join(evidence, " with "), Fix: t.Fix,
			})
		}
	}
	return findings
}
