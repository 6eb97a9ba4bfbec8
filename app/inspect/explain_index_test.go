package inspect

import (
	"testing"

	"metalready/installer/sources"
	"metalready/probes/explain"
)

func TestTheIndexNamesOnlyALackThatStopsTheInstall(t *testing.T) {
	releases := []sources.Release{
		{Version: "4.0", RequiresPython: ">=3.11.2", Wheels: []string{"a-4.0-py3-none-any.whl"}},
		{Version: "3.0", Wheels: []string{"a-3.0-cp312-cp312-win_amd64.whl"}},
		{Version: "2.0", Wheels: []string{"a-2.0-cp310-cp310-macosx_14_0_arm64.whl", "a-2.0-cp311-cp311-macosx_14_0_arm64.whl"}},
	}
	const ofTwo, ofFour = "Python 3.10 to 3.11 on Apple silicon", "Python 3.11 and later on Apple silicon, and Python 3.11 and later on Intel Macs"
	for wanted, want := range map[explain.Wanted]explain.Offer{
		{Specifier: ">4"}:                                   {Lacks: explain.NoRelease},
		{Specifier: "==3.0"}:                                {Lacks: explain.NoMacBuild},
		{Specifier: "==2.0", Arch: "x86_64"}:                {Lacks: explain.NoProcessor, Pythons: ofTwo},
		{Specifier: "==2.0", Python: "3.13"}:                {Lacks: explain.NoPython, Pythons: ofTwo},
		{Specifier: "==2.0", Python: "3.11", Arch: "arm64"}: {Pythons: ofTwo},
		{Specifier: "==2.0"}:                                {Pythons: ofTwo},
		{Specifier: "==4.0", Python: "3.9"}:                 {Lacks: explain.NoPython, Pythons: ofFour},
	} {
		want.Newest = "4.0"
		if got := offerOf(wanted, releases); got != want {
			t.Errorf("%+v: got %+v", wanted, got)
		}
	}
	if got := offerOf(explain.Wanted{}, nil); got.Lacks != explain.NoPackage {
		t.Errorf("got %+v", got)
	}
}
