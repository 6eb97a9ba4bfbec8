package handoff

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/plaintext"
	"metalready/probes/pyenv"
)

func awkward(t *testing.T) Launcher {
	root := filepath.Join(t.TempDir(), `it's "$HOME" $(touch pwned) `+"`x` \x1b[2J\n!")
	l := Launcher{Dir: root + "/open", Base: root + "/base", Prefix: root + "/env", Folder: root}
	err := errors.Join(
		stored.WriteBytes(l.Base+"/etc/profile.d/conda.sh", []byte(`conda() { export ACTIVE="$2"; }`)),
		stored.WriteBytes(root+"/.bashrc", []byte("ACTIVE=base MINE=yes")), stored.WriteBytes(root+"/.zshrc", []byte("ACTIVE=base MINE=yes")),
	)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestTheShellIsActivatedLastAndPathsStayText(t *testing.T) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(shell + " is not installed")
			}
			l := awkward(t)
			script, err := l.Shell()
			cmd := exec.Command(script)
			cmd.Env, cmd.Stdin = []string{"SHELL=" + path, "HOME=" + l.Folder, "PATH=/usr/bin:/bin"}, strings.NewReader(`echo "$ACTIVE|$MINE|$PWD"`+"\n")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or it would take over the terminal of the test
			out, runErr := cmd.Output()
			if want := l.Prefix + "|yes|" + l.Folder; errors.Join(err, runErr) != nil || !strings.Contains(string(out), want) {
				t.Errorf("got %q, %v, %v", out, err, runErr)
			}
		})
	}
}

func TestKernelAndWorkspaceNameTheInterpreter(t *testing.T) {
	l := awkward(t)
	python := l.Prefix + "/bin/python"
	workspace, err := l.Workspace()
	data, _ := os.ReadFile(workspace)
	var parsed struct{ Settings map[string]string }
	if err := errors.Join(err, json.Unmarshal(data, &parsed), stored.WriteBytes(l.Dir+"/kernel.json", KernelFile("x", l.Prefix))); err != nil {
		t.Fatal(err)
	}
	if kernel := pyenv.ReadKernel(l.Dir); parsed.Settings["python.defaultInterpreterPath"] != python || kernel.Program != python {
		t.Errorf("got %v and %+v", parsed, kernel)
	}
}

func TestAMacOpensTerminalWithoutAppleScript(t *testing.T) {
	if got, _ := InTerminal(machine.MacOS, "/a b.command"); !slices.Equal(got, []string{"/usr/bin/open", "-a", "Terminal", "/a b.command"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheExportIsYAMLWhateverNamesHold(t *testing.T) {
	for _, odd := range []string{"\x1b[2J", "\nprefix: /", "\u0085x", "\u2028x", "\u009b", "\x00", "\x7f", "\uffff", ": #\"'"} {
		data := EnvironmentFile{
			Name: "n" + odd, Remarks: []string{"by hand: \xff" + odd},
			Conda: []string{"a" + odd + "=1=0", "_plain=1!2=h_0"}, Pip: []string{"b==" + odd, "/c" + odd},
		}.Encode()
		var got map[string]any
		want := map[string]any{
			"name": "n" + odd, "channels": []any{"conda-forge", "nodefaults"},
			"dependencies": []any{"a" + odd + "=1=0", "_plain=1!2=h_0", map[string]any{"pip": []any{"b==" + odd, "/c" + odd}}},
		}
		if err := yaml.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) || plaintext.Printable(string(data)) != string(data) {
			t.Errorf("%q: %v in %q", odd, err, data)
		}
	}
}
