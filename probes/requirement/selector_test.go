package requirement

import (
	"strings"
	"testing"

	"metalready/probes/pep508"
)

func TestASelectorHoldsWhereCondaSaysSo(t *testing.T) {
	for selector, want := range map[string]string{
		"osx":                           "osx-arm64 osx-64",
		"osx64":                         "osx-64",
		"not osx64":                     "osx-arm64 linux-64",
		"win":                           "",
		"linux or osx and arm64":        "osx-arm64 linux-64",
		"(linux or osx) and not x86":    "osx-arm64",
		"not (arm64 or linux) and unix": "osx-64",
		"not not linux":                 "linux-64",
		"needed for osx":                "osx-arm64 osx-64 linux-64",
		"(win":                          "osx-arm64 osx-64 linux-64",
	} {
		var holds []string
		for _, platform := range []string{"osx-arm64", "osx-64", "linux-64"} {
			applies, err := pep508.NewTarget(platform, "3.12.0").Applies(SelectorMarker(selector), "")
			if err != nil {
				t.Fatal(err)
			}
			if applies {
				holds = append(holds, platform)
			}
		}
		if got := strings.Join(holds, " "); got != want {
			t.Errorf("%s holds on %q", selector, got)
		}
	}
}
