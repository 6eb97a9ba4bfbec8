package machine

import (
	"slices"
	"strings"
)

func parseCPUInfo(m *Machine, text string) {
	values := fields(text)
	fill(&m.Chip, values["model name"])
	if flags := strings.Fields(values["flags"]); len(flags) > 0 {
		m.AVX = new(slices.Contains(flags, "avx"))
		m.AVX2 = new(slices.Contains(flags, "avx2"))
		m.Virtual = new(slices.Contains(flags, "hypervisor"))
	}
}

func parseMemInfo(m *Machine, text string) {
	fill(&m.MemoryBytes, number(fields(text)["MemTotal"])<<10)
}

func parseOSRelease(m *Machine, text string) {
	fill(&m.Distribution, fields(text)["PRETTY_NAME"])
}

// parsePCIDisplay reads a PCI vendor id a line, one for each display controller.
func parsePCIDisplay(m *Machine, text string) {
	names := map[string]string{"0x10de": "NVIDIA graphics", "0x1002": "AMD graphics", "0x8086": "Intel graphics"}
	for _, id := range strings.Fields(text) {
		if name := names[id]; name != "" {
			m.GPUs = append(m.GPUs, GPU{Name: name, Vendor: vendorOf(name, "")})
		}
	}
}
