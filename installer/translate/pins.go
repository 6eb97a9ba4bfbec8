package translate

import (
	"slices"
	"strings"

	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// FrameworkOf gives the id of the framework whose own distribution that is, or "".
func FrameworkOf(distribution string) string {
	framework := frameworkNaming(distribution)
	if framework == nil || distribution == framework.GPUPackage {
		return ""
	}
	return framework.ID
}

// MeetsPins says why a version that the user has chosen cannot be had, if so. Unlike a project's, it does not give way.
func (t *Translation) MeetsPins() error {
	for _, f := range t.Frameworks {
		at := slices.IndexFunc(t.in.Pins, func(pin spec.Limit) bool { return FrameworkOf(pin.Name) == f.ID })
		if at < 0 || f.kept {
			continue
		}
		var versions []string
		for _, other := range f.others {
			if other.Choice.Device == f.Choice.Device && !slices.Contains(versions, other.Version.Version) {
				versions = append(versions, other.Version.Version)
			}
		}
		pin := t.in.Pins[at]
		return report.NewProblem(report.NoWheelForPython, pin.String()+" cannot be had for this environment's "+f.Choice.Device,
			"these can: "+strings.Join(versions, ", "), "The nearest is: metalready add "+pin.Name+"=="+f.Version.Version)
	}
	return nil
}
