// Package machine describes a computer from what its probes printed. The same parsers
// read this machine and a recorded one.
package machine

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"metalready/probes/base/lists"
	"metalready/probes/base/system"
)

// Operating systems, architectures and conda's names for their pairs.
const (
	MacOS = string(system.Mac)
	Linux = string(system.Linux)

	ARM64 = "arm64"
	AMD64 = "x86_64"

	AppleSiliconMac = "osx-arm64"
	IntelMac        = "osx-64"
	IntelLinux      = "linux-64"
)

// GPU vendors. Virtual is a hypervisor's device, which calls itself Apple's even on Intel.
const (
	Apple   = "apple"
	AMD     = "amd"
	Intel   = "intel"
	NVIDIA  = "nvidia"
	Virtual = "virtual"
)

// Machine holds the known facts. An unknown one is empty or nil, and absent from JSON.
type Machine struct {
	OS            string         `json:"os,omitempty"`
	OSVersion     string         `json:"os_version,omitempty"`
	OSBuild       string         `json:"os_build,omitempty"`
	Distribution  string         `json:"distribution,omitempty"` // Linux only
	Model         string         `json:"model,omitempty"`
	ModelName     string         `json:"model_name,omitempty"`
	Chip          string         `json:"chip,omitempty"`
	Arch          string         `json:"arch,omitempty"` // the hardware's, also under Rosetta
	CoreTiers     map[string]int `json:"core_tiers,omitempty"`
	AVX           *bool          `json:"avx,omitempty"`
	AVX2          *bool          `json:"avx2,omitempty"`
	MemoryBytes   int64          `json:"memory_bytes,omitempty"`
	FreeDiskBytes *int64         `json:"free_disk_bytes,omitempty"`
	Translated    *bool          `json:"translated,omitempty"` // the app runs under Rosetta
	Virtual       *bool          `json:"virtual,omitempty"`
	GPUs          []GPU          `json:"gpus,omitempty"`
}

// GPU is one graphics processor.
type GPU struct {
	Name     string `json:"name"`
	Vendor   string `json:"vendor,omitempty"`
	Cores    int    `json:"cores,omitempty"`
	External bool   `json:"external"`
	VRAM     string `json:"vram,omitempty"`
	Metal    string `json:"metal,omitempty"` // as system_profiler words it
}

// Is reads a fact that may be unknown; unknown counts as no.
func Is(fact *bool) bool { return fact != nil && *fact }

// Platform gives conda's name for the hardware, or "" if it is unknown or unsupported.
func (m Machine) Platform() string {
	// Only Intel Macs have these GPUs, so they settle it when the chip is not shown.
	intelGPU := m.Arch == "" && (m.GPU(AMD) != nil || m.GPU(Intel) != nil || m.GPU(NVIDIA) != nil)
	switch {
	case m.OS == MacOS && m.Arch == ARM64:
		return AppleSiliconMac
	case m.OS == MacOS && (m.Arch == AMD64 || intelGPU):
		return IntelMac
	case m.OS == Linux && m.Arch == AMD64:
		return IntelLinux
	}
	return ""
}

// OfPlatform describes a machine of which only the conda platform is known.
func OfPlatform(platform string) Machine {
	return map[string]Machine{
		AppleSiliconMac: {OS: MacOS, Arch: ARM64},
		IntelMac:        {OS: MacOS, Arch: AMD64},
		IntelLinux:      {OS: Linux, Arch: AMD64},
	}[platform]
}

// PlatformName words a conda platform for people.
func PlatformName(platform string) string {
	if name, ok := map[string]string{AppleSiliconMac: "Apple silicon", IntelMac: "Intel Macs", IntelLinux: "Linux x86-64"}[platform]; ok {
		return name
	}
	return platform
}

// GPU gives the first GPU of a vendor, or nil.
func (m Machine) GPU(vendor string) *GPU {
	return lists.Find(m.GPUs, func(gpu GPU) bool { return gpu.Vendor == vendor })
}

// OlderThan reports whether this is a Mac whose system is known to be older than version.
func (m Machine) OlderThan(version string) bool {
	have, err := semver.NewVersion(m.OSVersion)
	want, wantErr := semver.NewVersion(version)
	return m.OS == MacOS && err == nil && wantErr == nil && have.LessThan(want)
}

func vendorOf(name, vendor string) string {
	text := strings.ToLower(name + " " + vendor)
	for _, clue := range [][2]string{
		{"virtual", Virtual}, {"vmware", Virtual}, {"radeon", AMD}, {"amd", AMD}, {"0x1002", AMD},
		{"nvidia", NVIDIA}, {"intel", Intel}, {"apple", Apple},
	} {
		if strings.Contains(text, clue[0]) {
			return clue[1]
		}
	}
	return ""
}
