package machine

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/plaintext"
)

// Recording is raw probe output by file name: what `detect --from` reads and a bundle holds.
type Recording map[string]string

const maxProbeOutput = 8 << 20

// parsers are matched by the start of a file's name. Each fills only facts that are still
// unknown, so the most trusted come first.
var parsers = []struct {
	prefix string
	parse  func(*Machine, string)
}{
	{"sw_vers", parseSwVers},
	{"about", parseSwVers},
	{"sysctl", parseSysctl},
	{"SPHardwareDataType", parseHardware},
	{"SPDisplaysDataType", parseDisplays},
	{"ioreg", parseIoreg},
	{"uname", parseUname},
	{"cpuinfo", parseCPUInfo},
	{"meminfo", parseMemInfo},
	{"os-release", parseOSRelease},
	{"pci-display", parsePCIDisplay},
	{"disk-free", parseDiskFree},
}

// Load reads the probe output in a folder.
func Load(dir string) (Recording, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	recording := Recording{}
	for _, entry := range entries {
		for _, parser := range parsers {
			if strings.HasPrefix(entry.Name(), parser.prefix) {
				recording[entry.Name()] = readText(filepath.Join(dir, entry.Name()))
			}
		}
	}
	if len(recording) == 0 {
		return nil, fmt.Errorf("%s holds no probe output, such as sysctl.txt or SPDisplaysDataType.json", dir)
	}
	return recording, nil
}

// readText gives "" for anything unreadable: a failed probe leaves its facts unknown.
func readText(path string) string {
	file, err := plainfile.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(plaintext.Decode(io.LimitReader(file, maxProbeOutput)))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(data))
}

// Describe draws the facts from the recording.
func (r Recording) Describe() Machine {
	var m Machine
	names := slices.Sorted(maps.Keys(r))
	for _, parser := range parsers {
		for _, name := range names {
			if strings.HasPrefix(name, parser.prefix) && !isErrorOutput(name) {
				parser.parse(&m, r[name])
			}
		}
	}
	m.infer()
	return m
}

// Unread names the files from which no fact can be drawn.
func (r Recording) Unread() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if !isErrorOutput(name) && reflect.ValueOf(Recording{name: r[name]}.Describe()).IsZero() {
			names = append(names, name)
		}
	}
	return names
}

func isErrorOutput(name string) bool { return strings.Contains(name, ".stderr") }

// infer adds what follows from the recorded facts.
func (m *Machine) infer() {
	if gpu := m.GPU(Apple); gpu != nil && strings.HasPrefix(gpu.Name, "Apple ") {
		fill(&m.Chip, gpu.Name)
	}
	switch {
	case strings.HasPrefix(m.Chip, "Apple"):
		m.Arch = ARM64
	case strings.Contains(m.Chip, "Intel"):
		fill(&m.Arch, AMD64)
	case len(m.CoreTiers) > 1:
		fill(&m.Arch, ARM64) // Intel Macs have one kind of core
	}
	if strings.HasSuffix(m.Chip, "(Virtual)") || strings.HasPrefix(m.Model, "VirtualMac") ||
		strings.HasPrefix(m.Model, "VMware") || m.GPU(Virtual) != nil {
		m.Virtual = new(true)
	}
	if m.Arch == ARM64 {
		m.AVX, m.AVX2 = nil, nil // Rosetta's feature flags are not the hardware's
	}
}

func fill[T comparable](fact *T, value T) {
	var unknown T
	if *fact == unknown {
		*fact = value
	}
}

// fields reads "name: value" and "name = value" lines. The first of a name wins.
func fields(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		at := strings.IndexAny(line, ":=")
		if at < 0 {
			continue
		}
		if name := strings.Trim(line[:at], " \t\"|>"); values[name] == "" {
			values[name] = strings.Trim(line[at+1:], " \t\n\"")
		}
	}
	return values
}
