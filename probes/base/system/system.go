// Package system names the operating system as a value, so that what is decided for a Mac
// can be tested anywhere.
package system

import "runtime"

// System is an operating system.
type System string

// The systems that the app runs on.
const (
	Mac   System = "macos"
	Linux System = "linux"
)

// Host is the system that this program runs on.
func Host() System {
	if runtime.GOOS == "darwin" {
		return Mac
	}
	return System(runtime.GOOS)
}
