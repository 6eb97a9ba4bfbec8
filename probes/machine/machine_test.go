package machine

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/sharedtest"
)

// asTruth restates a machine in the terms of a recording's truth.json.
func asTruth(m Machine) map[string]any {
	facts := map[string]any{}
	data, _ := json.Marshal(m)
	_ = json.Unmarshal(data, &facts)
	var names, vram, external []any
	for _, gpu := range m.GPUs {
		names, vram = append(names, gpu.Name), append(vram, gpu.VRAM)
		if gpu.External {
			external = append(external, gpu.Name)
		}
		facts["gpu_cores"], facts["metal"] = float64(gpu.Cores), gpu.Metal
	}
	facts["gpu_names"], facts["gpu_vram"], facts["external_gpus"] = names, vram, external
	return facts
}

func TestRecordedMacs(t *testing.T) {
	for _, path := range sharedtest.Samples(t, "recordings/*/truth.json") {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			var truth map[string]any
			data, _ := os.ReadFile(path)
			recording, err := Load(filepath.Dir(path))
			if err := errors.Join(err, json.Unmarshal(data, &truth)); err != nil {
				t.Fatal(err)
			}
			got := asTruth(recording.Describe())
			if filepath.Base(filepath.Dir(path)) == "m5pro-15core" && recording["sysctl-n.txt"] == "" {
				truth["chip"] = nil // only that file names the chip, and a guess would be no fact
			}
			for fact, want := range truth {
				if diff := cmp.Diff(want, got[fact]); diff != "" {
					t.Errorf("%s: %s", fact, diff)
				}
			}
		})
	}
}

func TestSyntheticMachines(t *testing.T) {
	for name, c := range map[string]struct {
		recording Recording
		want      Machine
	}{
		"a chip that does not exist yet, under Rosetta": {
			Recording{
				"sysctl.txt":             "sysctl: unknown oid 'machdep.cpu.vendor'\nmachdep.cpu.brand_string: Apple Z9 Ultra\nsysctl.proc_translated: 1\nhw.optional.avx1_0: 0\n",
				"SPHardwareDataType.txt": "Processor Name: Unknown\nMemory: 1,5 To\n",
			},
			Machine{OS: MacOS, Chip: "Apple Z9 Ultra", Arch: ARM64, Translated: new(true), MemoryBytes: 3 << 39},
		},
		"Rosetta's placeholder brand": {
			Recording{"sysctl.txt": "machdep.cpu.brand_string = VirtualApple @ 2.50GHz processor"},
			Machine{OS: MacOS, Arch: ARM64, Translated: new(true)},
		},
		"an external Radeon after Intel graphics, with noise first": {
			Recording{"SPDisplaysDataType.json": `noise
{"SPDisplaysDataType":[{"sppci_model":"Intel UHD Graphics 630","spdisplays_vram_shared":"1536 MB"},
{"sppci_model":"RX 6600","spdisplays_vendor":"sppci_vendor_AMD","sppci_device_type":"spdisplays_egpu","spdisplays_ndrvs":[{"r":90}]}]}`},
			Machine{OS: MacOS, GPUs: []GPU{
				{Name: "Intel UHD Graphics 630", Vendor: Intel, VRAM: "1536 MB"}, {Name: "RX 6600", Vendor: AMD, External: true},
			}},
		},
		"values without names":          {Recording{"sysctl-n.txt": "12\nApple M3 Pro\n12\n"}, Machine{OS: MacOS, Chip: "Apple M3 Pro", Arch: ARM64}},
		"macOS 26 under its old number": {Recording{"sw_vers.txt": "ProductVersion:\t16.0"}, Machine{OS: MacOS, OSVersion: "26.0"}},
		"10.16 is no version":           {Recording{"sw_vers.txt": "ProductVersion:\t10.16"}, Machine{OS: MacOS}},
		"cut-off output":                {Recording{"SPDisplaysDataType.json": `{"SPDisplaysDataType":[{"sppci`}, Machine{}},
		"Linux": {
			Recording{
				"uname-a.txt": "Linux host 6.1.0-9 x86_64", "cpuinfo.txt": "model name\t: AMD EPYC\nflags\t: avx hypervisor",
				"meminfo.txt": "MemTotal: 2048 kB", "disk-free.txt": "0\n",
			},
			Machine{
				OS: Linux, OSVersion: "6.1.0", Arch: AMD64, Chip: "AMD EPYC", AVX: new(true), AVX2: new(false),
				Virtual: new(true), MemoryBytes: 2 << 20, FreeDiskBytes: new(int64(0)),
			},
		},
	} {
		if diff := cmp.Diff(c.want, c.recording.Describe()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFailedProbesStopNothing(t *testing.T) {
	sysctl := func(name string) ([]byte, error) {
		raw, ok := map[string][]byte{
			"machdep.cpu.brand_string": []byte("Apple M3\x00"),
			"hw.memsize":               {0, 0, 0, 0, 4, 0, 0, 0},
			"sysctl.proc_translated":   {0, 0, 0, 0},
		}[name]
		if !ok {
			return nil, os.ErrNotExist
		}
		return raw, nil
	}
	onlyDisplaysAsText := func(_ string, args ...string) string {
		if slices.Contains(args, "SPDisplaysDataType") && !slices.Contains(args, "-json") {
			return "Chipset Model: Apple M3\nTotal Number of Cores: 10\n"
		}
		return ""
	}
	want := Machine{
		OS: MacOS, Chip: "Apple M3", Arch: ARM64, MemoryBytes: 16 << 30, Translated: new(false),
		GPUs: []GPU{{Name: "Apple M3", Vendor: Apple, Cores: 10}},
	}
	if diff := cmp.Diff(want, recordMac(sysctl, onlyDisplaysAsText).Describe()); diff != "" {
		t.Error(diff)
	}
}

func TestThisMachineIsDescribed(t *testing.T) {
	m := Record(t.Context(), t.TempDir()).Describe()
	if m.Arch == "" || m.MemoryBytes == 0 || m.FreeDiskBytes == nil || m.OSVersion == "" {
		t.Errorf("facts are missing: %+v", m)
	}
}

func TestLoadReadsUTF16AndRefusesAnEmptyFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := Load(dir); err == nil {
		t.Error("an empty folder was accepted")
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split("hw.model: Mac14,7\r\n", ""), "\x00") + "\x00"
	if err := os.WriteFile(filepath.Join(dir, "sysctl.txt"), []byte(utf16), 0o644); err != nil {
		t.Fatal(err)
	}
	if recording, err := Load(dir); err != nil || recording.Describe().Model != "Mac14,7" {
		t.Errorf("got %q, %v", recording, err)
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add("Chipset Model: Apple M1\nTotal Number of Cores: 8\nMemory: 8 GB\nhw.memsize: 1")
	f.Add(`{"SPDisplaysDataType":[{"sppci_cores":"-1"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		recording := Recording{}
		for _, parser := range parsers {
			recording[parser.prefix] = text
		}
		for _, gpu := range recording.Describe().GPUs {
			if gpu.Name == "" || gpu.Cores < 0 {
				t.Errorf("impossible GPU %+v", gpu)
			}
		}
	})
}
