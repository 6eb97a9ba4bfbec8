package e2e

import (
	"flag"
	"slices"
	"strings"
	"testing"
)

var slow = flag.Bool("slow", false, "also run the tests that do not fit in CI's time")

func skipUnlessSlow(t *testing.T) {
	if !*slow {
		t.Skip("run `make test-slow`")
	}
}

func TestPyTorch(t *testing.T) { testFramework(t, "pytorch", "torch_matmul_is_off") }

func TestMLXSlowly(t *testing.T) {
	skipUnlessSlow(t)
	testFramework(t, "mlx", "mlx_matmul_is_off")
}

func testFramework(t *testing.T, name, fault string) {
	u := sharedSetup(t).user
	i := u.installed(u.run(t, 0, "setup", "--yes", "--no-check", "--stack", name), "3.12")
	defer u.run(t, 0, "remove", "--yes", name)
	if got := statuses(i.run(t, 0, "check", "--all")); strings.Count(got, "=pass") != 11 {
		t.Errorf("got %s", got)
	}
	flipAByte(t, i.site+"/numpy/version.py")
	i.run(t, 1, "doctor", "--deep")
	i.offline().run(t, 0, "repair", "--yes", "--no-check")
	i.inject(t, fault+", one_step")
	if ids := findingIDs(i.run(t, 1, "check").Findings); !slices.Contains(ids, "silent-matmul") {
		t.Errorf("found %q", ids)
	}
}
