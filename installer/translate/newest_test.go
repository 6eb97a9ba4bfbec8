package translate

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metalready/installer/stack"
	"metalready/probes/base/lists"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/project"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

func inputWith(t *testing.T, on string, policy Policy, needs string) Input {
	path := filepath.Join(t.TempDir(), "requirements.txt")
	require.NoError(t, os.WriteFile(path, []byte(needs), 0o644))
	read, err := project.Read(path)
	require.NoError(t, err)
	stacks, err := stack.Load()
	require.NoError(t, err)
	return Input{Project: read, Machine: mac(on), Stacks: stacks, Offers: offers, Policy: policy, Now: time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)}
}

// aimOf gives the Python, torch's limit and the requests that a translation starts from.
func aimOf(t *testing.T, translation *Translation) []string {
	input, err := translation.Start()
	require.NoError(t, err)
	limit, _ := input.Spec.Limit("torch")
	return append([]string{pyenv.MinorVersion(translation.Target.Python), limit.Specifier}, lists.Map(input.Spec.Asked, spec.Request.String)...)
}

func TestWhichPyTorchAProjectAimsAt(t *testing.T) {
	installed := func(torch string) func(*Input) {
		return func(in *Input) {
			in.Current = &lockfile.Lock{Conda: []lockfile.File{{Name: "python", Version: "3.11.9"}}, Wheels: []lockfile.File{{Name: "torch", Version: torch}}}
		}
	}
	for name, c := range map[string]struct {
		on     string
		policy Policy
		needs  string
		adjust func(*Input)
		want   []string
	}{
		"the newest, on a Python that has it": {"m4", Newest, "torch==1.13.1\ntorchvision==0.14.1", nil, []string{"3.10", ">=2.2.2,<=2.16.0", "torchvision"}},
		"the newest for a chosen Python":      {"m4", Newest, "torch==2.2.2", func(in *Input) { in.Python = "3.9" }, []string{"3.9", ">=2.2.2,<=2.6.0"}},
		"the newest for this macOS":           {"ventura", Newest, "torch==2.16.0", nil, []string{"3.12", ">=2.6.0,<=2.6.0"}},
		"an old environment moves":            {"m4", Newest, "torch==2.2.2", installed("2.2.2"), []string{"3.11", ">=2.2.2,<=2.16.0"}},
		"a sound one stays":                   {"m4", Newest, "torch==2.2.2", installed("2.16.0"), []string{"3.11", "==2.16.0"}},
		"its own, with its companion":         {"m4", Own, "torch==2.2.2\ntorchvision==0.17.2", nil, []string{"3.11", ">=1.12,==2.2.2,<=2.2.2", "torchvision==0.17.2"}},
		"that of its time":                    {"m4", Own, "torch", func(in *Input) { in.AsOf = spec.AsOf{Date: "2025-06-01"} }, []string{"3.12", ">=1.12,<=2.6.0"}},
		"the newest with a name that the code uses": {"m4", Newest, "torch", func(in *Input) {
			in.Uses = []pycode.Taken{{Module: "torchaudio", Whole: "torchaudio.info", Need: pycode.AtStart}}
		}, []string{"3.12", ">=2.2.2,<=2.6.0"}},
	} {
		in := inputWith(t, c.on, c.policy, c.needs)
		if c.adjust != nil {
			c.adjust(&in)
		}
		translation, err := Project(in)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, aimOf(t, translation), name)
	}
}

func TestWhatPyTorchNeedsDoesNotHoldItBack(t *testing.T) {
	translation, err := Project(inputWith(t, "m4", Newest, "torch\nsympy==1.12\nrare"))
	require.NoError(t, err)
	assert.Equal(t, []string{"3.12", ">=2.2.2,<=2.16.0", "rare"}, aimOf(t, translation))
	translation.Settle(&lockfile.Lock{Wheels: []lockfile.File{{Name: "torch", Version: "2.6.0"}}})
	assert.Equal(t, []string{"3.12", "==2.6.0", "sympy==1.12", "rare"}, aimOf(t, translation))
}
