// Package packaging finishes the MetalReady.app that `fyne package` lays out.
package packaging

import (
	"errors"
	"os"
	"path/filepath"

	"howett.net/plist"
)

// Finish corrects the bundle's Info.plist and puts the command line into it. Signing
// must come after.
func Finish(bundle, commandLine string) error {
	path := filepath.Join(bundle, "Contents", "Info.plist")
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var info map[string]any
	if _, err := plist.Unmarshal(data, &info); err != nil {
		return err
	}
	info["LSMinimumSystemVersion"] = "12.0" // Go's own minimum; fyne writes 10.11
	info["LSApplicationCategoryType"] = "public.app-category.developer-tools"
	for _, folder := range []string{"Desktop", "Documents", "Downloads"} {
		info["NS"+folder+"FolderUsageDescription"] = "To read an environment or log that you chose, or to save a file there."
	}
	// macOS holds the app responsible for the user's programs, and aborts one that asks for what it has not declared.
	info["NSCameraUsageDescription"] = "A program that you ran from MetalReady wants to use the camera."
	info["NSMicrophoneUsageDescription"] = "A program that you ran from MetalReady wants to use the microphone."
	if data, err = plist.MarshalIndent(info, plist.XMLFormat, "\t"); err != nil {
		return err
	}
	program, err := os.ReadFile(commandLine)
	if err != nil {
		return err
	}
	// Not in MacOS: there, metalready and MetalReady would be one file.
	helpers := filepath.Join(bundle, "Contents", "Helpers")
	return errors.Join(os.WriteFile(path, data, 0o644), os.MkdirAll(helpers, 0o755), os.WriteFile(filepath.Join(helpers, "metalready"), program, 0o755))
}
