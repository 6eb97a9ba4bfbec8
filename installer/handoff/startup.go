package handoff

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"metalready/assets"
	"metalready/installer/wheels"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// Startup is files for site-packages, by name. Python runs a .pth file's import line at every
// start, so they hold in scripts, notebooks and editors, activated or not.
type Startup map[string][]byte

// Guard gives a framework's guard.
func Guard(framework string) (Startup, error) {
	source, err := assets.Files.ReadFile("frameworks/" + framework + "/guard.py")
	return Startup{"_metalready_guard.py": source, "metalready-guard.pth": []byte("import _metalready_guard\n")}, err
}

// Backend gives the files that choose a framework's back end by variables.
func Backend(framework string, variables []string) (Startup, error) {
	return backendBy(framework, pythonWords(variables))
}

func backendBy(framework, expression string) (Startup, error) {
	source, err := assets.Files.ReadFile("frameworks/" + framework + "/defaults.py")
	start := "import _metalready_defaults; _metalready_defaults.install(" + expression + ")\n"
	return Startup{"_metalready_defaults.py": source, "metalready-defaults.pth": []byte(start)}, err
}

func pythonWords(words []string) string { return fmt.Sprintf("%q.split()", strings.Join(words, " ")) }

// VariablesFile is the name of the file that Variables gives.
const VariablesFile = "metalready-variables.pth"

// Variables gives the file that sets a project's variables, unless the user has.
func Variables(variables []string) Startup {
	var pairs [][2]string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		pairs = append(pairs, [2]string{name, value})
	}
	data, _ := json.Marshal(pairs)
	// As hexadecimal, a value stays text whatever it holds, and the file is ASCII in every locale.
	line := fmt.Sprintf("import os, json; list(map(os.environ.setdefault, *zip(*json.loads(bytes.fromhex('%x')))))\n", data)
	return Startup{VariablesFile: []byte(line)}
}

// StartupPackage is the name of the wheel that an exported environment.yml installs.
const StartupPackage = "metalready-startup"

// StartupWheel packs what MetalReady itself would put into the environment on any machine: the
// guard, and the choice of a back end. It gives no name if the environment needs neither.
func StartupWheel(sealed *manifest.Manifest) (name string, wheel []byte, err error) {
	framework, err := workload.LoadFramework(sealed.Framework)
	if err != nil {
		return "", nil, err
	}
	files := Startup{}
	if framework.Plugin != nil && sealed.Lock.Version(framework.GPUPackage) != "" || sealed.Guard {
		if files, err = Guard(framework.ID); err != nil {
			return "", nil, err
		}
	}
	if onGPU := framework.VariablesFor(sealed.Lock.Stack, report.GPU); onGPU != nil {
		onCPU := framework.VariablesFor(sealed.Lock.Stack, report.CPU)
		backend, err := backendBy(framework.ID, pythonWords(onGPU)+` if __import__("os").uname().machine == "arm64" else `+pythonWords(onCPU))
		if err != nil {
			return "", nil, err
		}
		maps.Copy(files, backend)
	}
	if len(files) == 0 {
		return "", nil, nil
	}
	stem := strings.ReplaceAll(StartupPackage, "-", "_") + "-" + assets.Version
	info := stem + ".dist-info/"
	files[info+"METADATA"] = []byte("Metadata-Version: 2.1\nName: " + StartupPackage + "\nVersion: " + assets.Version + "\n")
	files[info+"WHEEL"] = []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
	wheel, err = wheels.Pack(info, files)
	return stem + "-py3-none-any.whl", wheel, err
}
