package machine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// item is one entry of system_profiler's output. Its names are JSON keys or text labels.
type item map[string]string

func (i item) first(names ...string) string {
	for _, name := range names {
		if i[name] != "" {
			return i[name]
		}
	}
	return ""
}

// jsonItems decodes the JSON form, skipping any noise printed around it.
func jsonItems(text, dataType string) []item {
	var output map[string][]map[string]any
	start := strings.Index(text, "{")
	if start < 0 || json.NewDecoder(strings.NewReader(text[start:])).Decode(&output) != nil {
		return nil
	}
	var items []item
	for _, entry := range output[dataType] {
		flat := item{}
		for key, value := range entry {
			switch value.(type) {
			case string, float64:
				flat[key] = fmt.Sprint(value)
			}
		}
		items = append(items, flat)
	}
	return items
}

func parseHardware(m *Machine, text string) {
	hardware := item(fields(text))
	if items := jsonItems(text, "SPHardwareDataType"); len(items) > 0 {
		hardware = items[0]
	}
	model := hardware.first("machine_model", "Model Identifier")
	chip := hardware.first("chip_type", "Chip", "cpu_type", "Processor Name")
	memory := memoryBytes(hardware.first("physical_memory", "Memory"))
	if model != "" || chip != "" || memory != 0 {
		fill(&m.OS, MacOS)
	}
	if chip != "Unknown" { // what Rosetta and virtual machines say
		fill(&m.Chip, chip)
	}
	fill(&m.Model, model)
	fill(&m.ModelName, hardware.first("machine_name", "Model Name"))
	fill(&m.MemoryBytes, memory)
}

var memoryPattern = regexp.MustCompile(`^(\d{1,6}(?:[.,]\d+)?)\s*([MGTМГТ])[BoБ]`)

// memoryBytes reads sizes such as "16 GB" and "1,5 To": numbers and units are localised.
func memoryBytes(text string) int64 {
	match := memoryPattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	amount, _ := strconv.ParseFloat(strings.Replace(match[1], ",", ".", 1), 64)
	unit := map[string]float64{"M": 1 << 20, "М": 1 << 20, "G": 1 << 30, "Г": 1 << 30, "T": 1 << 40, "Т": 1 << 40}
	return int64(amount * unit[match[2]])
}

func parseDisplays(m *Machine, text string) {
	if len(m.GPUs) > 0 {
		return // the same list in another form
	}
	items := jsonItems(text, "SPDisplaysDataType")
	if items == nil {
		const label = "Chipset Model:"
		for _, block := range strings.Split(text, label)[1:] {
			items = append(items, fields(label+block))
		}
	}
	for _, gpu := range items {
		name := gpu.first("sppci_model", "Chipset Model")
		if name == "" && !strings.HasPrefix(gpu["_name"], "kHW_") {
			name = gpu["_name"]
		}
		kind := gpu.first("sppci_device_type", "Type")
		removable := strings.ToLower(gpu.first("spdisplays_gpu_removable", "GPU is Removable"))
		fill(&m.OS, MacOS)
		m.GPUs = append(m.GPUs, GPU{
			Name:     cmp.Or(name, "Unnamed GPU"),
			Vendor:   vendorOf(name, gpu.first("spdisplays_vendor", "Vendor")),
			Cores:    int(number(gpu.first("sppci_cores", "Total Number of Cores"))),
			External: kind == "spdisplays_egpu" || kind == "External GPU" || strings.HasSuffix(removable, "yes"),
			VRAM: gpu.first("spdisplays_vram", "spdisplays_vram_shared", "_spdisplays_vram",
				"VRAM (Total)", "VRAM (Dynamic, Max)", "VRAM"),
			Metal: gpu.first("spdisplays_mtlgpufamilysupport", "spdisplays_metalfamily", "spdisplays_metal",
				"Metal Support", "Metal Family", "Metal"),
		})
	}
}
