package packaging

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// runMacScript runs steps of scripts/mac.sh in a checkout of their own, with programs that only
// pretend. Its codesign takes the checkout for iCloud's, and refuses what lies there.
func runMacScript(t *testing.T, variable string, steps ...string) (checkout string, err error) {
	checkout, bin := t.TempDir(), t.TempDir()
	script, _ := os.ReadFile("../../scripts/mac.sh")
	write(t, checkout+"/scripts/mac.sh", string(script))
	write(t, checkout+"/scripts/bundle.sh", "#!/bin/sh\nmkdir -p \"$3/MetalReady.app\"\n")
	for name, script := range map[string]string{
		"uname": "echo Darwin", "ditto": "", "sleep": "", "go": "", "lipo": "", "xattr": "",
		"hdiutil":  `for last; do :; done; echo try >> tries; [ $(wc -l < tries) -gt "${BUSY:-0}" ] && touch "$last"`,
		"codesign": `for last; do :; done; echo "$@" >> signed; case "$last" in "$PWD"/* | [!/]*) exit 1; esac`,
	} {
		write(t, filepath.Join(bin, name), "#!/bin/sh\n"+script+"\n")
	}
	for _, step := range steps {
		cmd := exec.Command(checkout+"/scripts/mac.sh", step)
		cmd.Env = []string{"PATH=" + bin + ":/usr/bin:/bin", variable}
		if output, err := cmd.CombinedOutput(); err != nil {
			return checkout, fmt.Errorf("%s: %w: %s", step, err, output)
		}
	}
	return checkout, nil
}

func TestABusyVolumeIsRetried(t *testing.T) {
	for busy, succeeds := range map[string]bool{"2": true, "99": false} {
		if _, err := runMacScript(t, "BUSY="+busy, "app", "dmg"); (err == nil) != succeeds {
			t.Errorf("busy %s times: %v", busy, err)
		}
	}
}

func TestSigningIsDoneOutsideTheCheckout(t *testing.T) {
	for identity, wantHardened := range map[string]int{"": 0, "Developer ID": 2} {
		checkout, err := runMacScript(t, "SIGN_IDENTITY="+identity, "app", "dmg")
		if err != nil {
			t.Fatal(err)
		}
		made, _ := filepath.Glob(checkout + "/dist/MetalReady.*")
		signed, _ := os.ReadFile(checkout + "/signed")
		hardened := strings.Count(string(signed), "--options runtime --entitlements app/packaging/entitlements.plist")
		if len(made) != 2 || hardened != wantHardened {
			t.Errorf("as %q it made %v, by:\n%s", identity, made, signed)
		}
	}
}
