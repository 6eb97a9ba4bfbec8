package machine

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Fact is one line of a machine's description.
type Fact struct{ Label, Value string }

// Noun is what to call the machine in a sentence.
func (m Machine) Noun() string {
	if m.OS == MacOS {
		return "Mac"
	}
	return "computer"
}

// System names the operating system and its version.
func (m Machine) System() string {
	name := map[string]string{MacOS: "macOS", Linux: "Linux"}[m.OS]
	return cmp.Or(m.Distribution, strings.TrimSpace(name+" "+m.OSVersion))
}

// Facts words the machine for people.
func (m Machine) Facts() []Fact {
	const unknown = "unknown"
	var facts []Fact
	if model := cmp.Or(m.ModelName, m.Model); model != "" {
		facts = append(facts, Fact{"Model", model})
	}
	facts = append(facts, Fact{"Chip", cmp.Or(m.Chip, m.Arch, unknown)})
	for _, gpu := range m.GPUs {
		facts = append(facts, Fact{"GPU", gpu.String()})
	}
	if len(m.GPUs) == 0 {
		// Every Mac has one, so only Linux can be known to have none.
		facts = append(facts, Fact{"GPU", cmp.Or(map[string]string{Linux: "none found"}[m.OS], unknown)})
	}
	facts = append(facts, Fact{"System", cmp.Or(m.System(), unknown)})
	if m.MemoryBytes > 0 {
		facts = append(facts, Fact{"Memory", fmt.Sprintf("%.0f GB", math.Ceil(float64(m.MemoryBytes)/(1<<30)))})
	}
	if m.FreeDiskBytes != nil {
		facts = append(facts, Fact{"Free disk", humanize.Bytes(uint64(*m.FreeDiskBytes))})
	}
	if Is(m.Translated) {
		facts = append(facts, Fact{"Rosetta", "MetalReady runs translated; the environment will be native all the same"})
	}
	if Is(m.Virtual) {
		facts = append(facts, Fact{"Virtual", "this is a virtual machine"})
	}
	return facts
}

func (g GPU) String() string {
	parts := []string{g.Name}
	if g.Cores > 0 {
		parts = append(parts, fmt.Sprintf("%d cores", g.Cores))
	}
	if g.VRAM != "" {
		parts = append(parts, g.VRAM)
	}
	if g.External {
		parts = append(parts, "external")
	}
	return strings.Join(parts, ", ")
}
