//go:build long

package packaging

import (
	"bytes"
	"debug/macho"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"metalready/assets"
)

// The window cannot be linked for macOS here, so the cross-built command line stands in for it.
func TestBundleLayout(t *testing.T) {
	out := filepath.Join(t.TempDir(), "it's $here")
	program := filepath.Join(t.TempDir(), "program")
	before, _ := os.ReadFile("../../FyneApp.toml")
	for _, argv := range [][]string{
		{"env", "CGO_ENABLED=0", "GOOS=darwin", "GOARCH=arm64", "go", "build", "-o", program, "./app/cmd/metalready"},
		{"scripts/bundle.sh", program, program, out},
	} {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = "../.."
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", argv, err, output)
		}
	}
	if after, _ := os.ReadFile("../../FyneApp.toml"); !bytes.Equal(before, after) {
		t.Error("the build changed FyneApp.toml")
	}

	contents := out + "/MetalReady.app/Contents/"
	info := readPlist(t, contents+"Info.plist")
	for key, want := range map[string]any{
		"CFBundleExecutable": "MetalReady", "CFBundleIdentifier": assets.AppID, "CFBundleShortVersionString": assets.Version,
		"LSMinimumSystemVersion": "12.0", "LSApplicationCategoryType": "public.app-category.developer-tools", "NSHighResolutionCapable": true,
	} {
		if info[key] != want {
			t.Errorf("%s is %v, want %v", key, info[key], want)
		}
	}
	for _, name := range []string{"MacOS/MetalReady", "Helpers/metalready"} {
		file, err := macho.Open(contents + name)
		if err != nil {
			t.Fatal(err)
		}
		if stat, _ := os.Stat(contents + name); file.Cpu != macho.CpuArm64 || stat.Mode()&0o111 == 0 {
			t.Errorf("%s is no arm64 program", name)
		}
		file.Close()
	}
	icon, _ := os.ReadFile(contents + "Resources/" + info["CFBundleIconFile"].(string))
	if !bytes.HasPrefix(icon, []byte("icns")) || !bytes.Contains(icon, []byte("ic10")) {
		t.Error("the icon is no .icns with a 1024-pixel image")
	}
}
