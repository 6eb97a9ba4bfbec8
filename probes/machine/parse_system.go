package machine

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var versionPattern = regexp.MustCompile(`^\d+(\.\d+){0,2}`)

// realMacOSVersion undoes the numbers that macOS tells programs built with an old SDK.
func realMacOSVersion(reported string) string {
	version := versionPattern.FindString(reported)
	if version == "10.16" || strings.HasPrefix(version, "10.16.") {
		return "" // only says "11 or later"
	}
	if minor, ok := strings.CutPrefix(version, "16."); ok {
		return "26." + minor
	}
	return version
}

func parseSwVers(m *Machine, text string) {
	values := fields(text)
	if values["ProductVersion"] == "" {
		return
	}
	fill(&m.OS, MacOS)
	fill(&m.OSVersion, realMacOSVersion(values["ProductVersion"]))
	fill(&m.OSBuild, values["BuildVersion"])
}

// maxCoreTiers bounds the search for hw.perflevelN; excerpts may lack hw.nperflevels.
const maxCoreTiers = 8

// bareBrand finds the chip in `sysctl -n` output, whose lines cannot be told by position.
var bareBrand = regexp.MustCompile(`(?m)^(Apple [A-Z]\d|Intel\(R\) |VirtualApple )[^:\n]*$`)

func parseSysctl(m *Machine, text string) {
	values := fields(text)
	for name := range values {
		if strings.HasPrefix(name, "hw.") || strings.HasPrefix(name, "machdep.") || strings.HasPrefix(name, "kern.") {
			fill(&m.OS, MacOS)
		}
	}
	flag := func(name string) *bool {
		return map[string]*bool{"0": new(false), "1": new(true)}[values[name]]
	}
	fill(&m.Model, values["hw.model"])
	fill(&m.MemoryBytes, number(values["hw.memsize"]))
	fill(&m.OSVersion, realMacOSVersion(values["kern.osproductversion"]))
	fill(&m.OSBuild, values["kern.osversion"])
	fill(&m.Translated, flag("sysctl.proc_translated"))
	fill(&m.Virtual, flag("kern.hv_vmm_present"))
	fill(&m.AVX, flag("hw.optional.avx1_0"))
	fill(&m.AVX2, flag("hw.optional.avx2_0"))

	brand := cmp.Or(values["machdep.cpu.brand_string"], bareBrand.FindString(text))
	if brand != "" {
		fill(&m.OS, MacOS)
	}
	placeholder := strings.HasPrefix(brand, "VirtualApple") || brand == "Apple processor"
	if !placeholder {
		fill(&m.Chip, brand)
	}
	seesIntel := Is(flag("hw.optional.x86_64")) || values["machdep.cpu.features"] != "" || strings.HasPrefix(brand, "VirtualApple")
	switch {
	case Is(flag("hw.optional.arm64")) || Is(m.Translated) || placeholder || strings.HasPrefix(brand, "Apple"):
		m.Arch = ARM64
		if seesIntel {
			fill(&m.Translated, new(true))
		}
	case seesIntel:
		fill(&m.Arch, AMD64)
	}

	for level := range maxCoreTiers {
		tier := fmt.Sprintf("hw.perflevel%d.", level)
		if name, cores := values[tier+"name"], number(values[tier+"physicalcpu"]); name != "" && cores > 0 {
			if m.CoreTiers == nil {
				m.CoreTiers = map[string]int{}
			}
			m.CoreTiers[name] = int(cores)
		}
	}
}

func parseUname(m *Machine, text string) {
	words := strings.Fields(text)
	if len(words) < 3 {
		return
	}
	switch words[0] {
	case "Darwin":
		fill(&m.OS, MacOS)
		// The kernel's name gives the hardware; the last word is only what the caller sees.
		if strings.Contains(text, "RELEASE_ARM64") || strings.Contains(text, "RELEASE_VMAPPLE") {
			m.Arch = ARM64
			fill(&m.Translated, new(words[len(words)-1] == AMD64))
		} else if strings.Contains(text, "RELEASE_X86_64") {
			fill(&m.Arch, AMD64)
		}
	case "Linux":
		m.OS = Linux
		fill(&m.OSVersion, versionPattern.FindString(words[2]))
		if strings.Contains(text, " aarch64") {
			m.Arch = ARM64
		} else if strings.Contains(text, " x86_64") {
			m.Arch = AMD64
		}
	}
}

func parseIoreg(m *Machine, text string) {
	values := fields(text)
	name, cores := values["model"], int(number(values["gpu-core-count"]))
	if cores == 0 && !strings.HasPrefix(name, "Apple ") {
		return
	}
	fill(&m.OS, MacOS)
	if gpu := m.GPU(Apple); gpu != nil {
		fill(&gpu.Cores, cores)
		return
	}
	if !strings.HasPrefix(name, "Apple ") {
		name = m.Chip
	}
	if name != "" {
		m.GPUs = append(m.GPUs, GPU{Name: name, Vendor: vendorOf(name, ""), Cores: cores})
	}
}

func parseDiskFree(m *Machine, text string) {
	if free, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil && free >= 0 {
		m.FreeDiskBytes = &free
	}
}

// number reads the count that a value starts with, or 0.
func number(value string) int64 {
	first, _, _ := strings.Cut(strings.TrimSpace(value), " ")
	n, err := strconv.ParseInt(first, 10, 64)
	if err != nil || n < 0 {
		return 0
	}
	return n
}
