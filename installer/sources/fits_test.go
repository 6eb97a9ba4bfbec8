package sources

import "testing"

func TestAWheelRunsWhereItsTagsSay(t *testing.T) {
	m4, intel, linux := Target{"osx-arm64", "14.5", "3.10.4"}, Target{"osx-64", "13.0", "3.10.4"}, Target{"linux-64", "2.28", "3.10.4"}
	for tags, want := range map[string][3]bool{
		"py2.py3-none-any": {true, true, true}, "py2-none-any": {}, "py311-none-any": {},
		"cp310-cp310-macosx_14_0_arm64": {true}, "cp310-cp310-macosx_15_0_arm64": {}, "cp39-cp39-macosx_11_0_arm64": {},
		"cp37-abi3-macosx_10_9_universal2": {true, true}, "cp311-abi3-macosx_10_9_universal2": {}, "cp310-none-macosx_10_15_x86_64": {false, true},
		"cp310-cp310-manylinux_2_17_x86_64.manylinux2014_x86_64": {false, false, true}, "cp310-cp310-manylinux_2_35_x86_64": {},
		"py3-none-manylinux1_x86_64": {false, false, true}, "cp310-cp310-win_amd64": {}, "pp310-pypy310_pp73-macosx_11_0_arm64": {},
	} {
		for i, target := range []Target{m4, intel, linux} {
			if target.Runs("x-1-"+tags+".whl") != want[i] {
				t.Errorf("%s on %s: want %v", tags, target.Platform, want[i])
			}
		}
	}
}
