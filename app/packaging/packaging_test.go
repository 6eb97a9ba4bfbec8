package packaging

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"howett.net/plist"
)

func TestTheCameraAndMicrophoneAreDeclaredAndAllowed(t *testing.T) {
	bundle := t.TempDir()
	write(t, bundle+"/Contents/Info.plist", "<plist><dict/></plist>")
	write(t, bundle+"/program", "")
	if err := Finish(bundle, bundle+"/program"); err != nil {
		t.Fatal(err)
	}
	info, entitlements := readPlist(t, bundle+"/Contents/Info.plist"), readPlist(t, "entitlements.plist")
	for usage, device := range map[string]string{"NSCameraUsageDescription": "camera", "NSMicrophoneUsageDescription": "audio-input"} {
		if reason, _ := info[usage].(string); reason == "" || entitlements["com.apple.security.device."+device] != true {
			t.Errorf("%s is %q, with %v", usage, reason, entitlements)
		}
	}
}

func readPlist(t *testing.T, path string) (values map[string]any) {
	t.Helper()
	data, _ := os.ReadFile(path)
	if _, err := plist.Unmarshal(data, &values); err != nil {
		t.Fatal(err)
	}
	return values
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
}
