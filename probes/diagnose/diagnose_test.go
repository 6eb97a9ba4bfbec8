package diagnose

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

const site = "lib/python3.11/site-packages/"

// machO is the smallest file that says which processor and macOS it is for.
func machO(arch string, major uint32) string {
	cpu := map[string]uint32{"arm64": 0x100000c, "x86_64": 0x1000007}[arch]
	data, _ := binary.Append(nil, binary.LittleEndian, []uint32{0xfeedfacf, cpu, 0, 6, 1, 24, 0, 0, 0x32, 24, 1, major << 16, major << 16, 0})
	return string(data)
}

// synthetic is a Mac environment that a test writes.
type synthetic struct {
	t      *testing.T
	prefix string
}

func (s synthetic) write(name, content string) {
	if err := stored.WriteBytes(filepath.Join(s.prefix, name), []byte(content)); err != nil {
		s.t.Fatal(err)
	}
}

// wheel installs "name version; requirement; ...", with files as pairs of name and content.
func (s synthetic) wheel(description string, files ...string) {
	parts := strings.Split(description, "; ")
	name, version, _ := strings.Cut(parts[0], " ")
	folder := strings.ReplaceAll(name, "-", "_") + "-" + version + ".dist-info/"
	metadata := "Name: " + name + "\nVersion: " + version + "\n"
	for _, requirement := range parts[1:] {
		metadata += "Requires-Dist: " + requirement + "\n"
	}
	record := "gone/__pycache__/x.cpython-311.pyc,,\n../../bin/never-there,,\n"
	for file := range slices.Chunk(append(files, folder+"METADATA", metadata, folder+"INSTALLER", "pip\n"), 2) {
		sum := sha256.Sum256([]byte(file[1]))
		record += fmt.Sprintf("%s,sha256=%s,%d\n", file[0], base64.RawURLEncoding.EncodeToString(sum[:]), len(file[1]))
		s.write(site+file[0], file[1])
	}
	s.write(site+folder+"RECORD", record)
}

// withOwnOpenMP installs a wheel that loads an OpenMP library of its own.
func (s synthetic) withOwnOpenMP(description, folder string) {
	s.wheel(description, folder+"/libomp.dylib", sharedtest.Dylib{Name: "/" + folder + "/libomp.dylib"}.String(),
		folder+"/user.so", sharedtest.Dylib{Needs: "@loader_path/libomp.dylib"}.String())
}

// signAgain changes a library and a script as unpacking JupyterLab Desktop's environment does.
func (s synthetic) signAgain() {
	s.wheel("zmq 1", "zmq/a.so", machO("arm64", 11))
	s.write(site+"zmq/a.so", machO("arm64", 11)+"signature")
	s.write("bin/tool", "#!/new/prefix")
	s.write("conda-meta/tool-1-0.json", `{"name":"tool","version":"1","files":["bin/tool"],"paths_data":{"paths":[
		{"_path":"bin/tool","path_type":"hardlink","sha256":"aa","sha256_in_prefix":"bb"}]}}`)
}

func newSynthetic(t *testing.T) synthetic {
	s := synthetic{t, filepath.Join(t.TempDir(), "work [1]")}
	s.write("bin/python", machO("arm64", 11))
	s.write("lib/libresigned.dylib", machO("arm64", 11))
	s.write("conda-meta/python-3.11.9-0.json", `{"name":"python","version":"3.11.9","subdir":"osx-arm64","depends":["__osx >=11"],
		"files":["bin/python","lib/libresigned.dylib","lib/x.pyc"],"paths_data":{"paths":[
		{"_path":"lib/libresigned.dylib","path_type":"hardlink","sha256":"aa","sha256_in_prefix":"bb","size_in_bytes":1,"file_mode":"binary"}]}}`)
	s.wheel(`six 1.16.0; pywin32 ;sys_platform == "win32"; pytest ;extra == "test"`, "six.py", "six")
	return s
}

func TestFindings(t *testing.T) {
	mac := machine.Machine{OS: machine.MacOS, Arch: machine.ARM64, OSVersion: "13.6"}
	for _, c := range []struct {
		want string
		make func(s synthetic)
	}{
		{"", func(synthetic) {}},
		{"rosetta-python", func(s synthetic) { s.write("bin/python", machO("x86_64", 10)); s.wheel("torch 2.9.0") }},
		{"python-missing files-missing", func(s synthetic) { _ = os.Remove(s.prefix + "/bin/python") }},
		{"incompatible-architecture", func(s synthetic) { s.wheel("h5py 3.0", "h5py/a.so", machO("x86_64", 11)) }},
		{"", func(s synthetic) {
			s.wheel("debugpy 1.8", "a.so", machO("arm64", 11), "helper.dylib", machO("x86_64", 11))
		}},
		{"macos-too-old", func(s synthetic) { s.wheel("numpy 2.0", "numpy/a.so", machO("arm64", 14)) }},
		{"mlx-metal-version", func(s synthetic) { s.wheel("mlx-metal 0.29.0", "mlx/libmlx.dylib", machO("arm64", 26)) }},
		{"mps-unavailable", func(s synthetic) { s.wheel("torch 2.9.1") }},
		{"", func(s synthetic) { s.wheel("torch 2.8.0") }},
		{"openmp-duplicate", func(s synthetic) {
			s.withOwnOpenMP("torch 2.8.0", "torch/lib")
			s.withOwnOpenMP("faiss-cpu 1.9.0", "faiss/.dylibs")
		}},
		{"", func(s synthetic) { // cured with a link
			s.withOwnOpenMP("torch 2.8.0", "torch/lib")
			s.withOwnOpenMP("faiss-cpu 1.9.0", "faiss/.dylibs")
			_ = os.Remove(s.prefix + "/" + site + "torch/lib/libomp.dylib")
			_ = os.Symlink("../../faiss/.dylibs/libomp.dylib", s.prefix+"/"+site+"torch/lib/libomp.dylib")
		}},
		{"", func(s synthetic) {
			s.withOwnOpenMP("torch 2.8.0", "torch/lib")
			s.withOwnOpenMP("scikit-learn 1.6.0", "sklearn/.dylibs")
		}},
		{"", func(s synthetic) { // nothing loads the second
			s.withOwnOpenMP("torch 2.8.0", "torch/lib")
			s.wheel("intel-openmp 1", "../../libiomp5.dylib", machO("arm64", 11))
		}},
		{"openmp-duplicate", func(s synthetic) {
			s.withOwnOpenMP("torch 2.8.0", "torch/lib")
			s.wheel("lightgbm 4.6.0", "lightgbm/a.dylib", sharedtest.Dylib{Needs: "@rpath/libomp.dylib", Rpath: "/opt/homebrew/opt/libomp/lib"}.String())
		}},
		{"torch-companion-mismatch", func(s synthetic) { s.wheel("torch 2.8.0"); s.wheel("torchvision 0.14.1") }},
		{"tf-gpu-not-listed", func(s synthetic) { s.wheel("tensorflow 2.18.1") }},
		{"silent-relu silent-random-repeats", func(s synthetic) { s.wheel("tensorflow 2.18.1"); s.wheel("tensorflow-metal 1.2.0") }},
		{"silent-relu silent-random-repeats", func(s synthetic) { s.wheel("tensorflow-macos 2.12.0"); s.wheel("tensorflow-metal 0.8.0") }},
		{"numpy2-abi protobuf-mismatch xla-not-supported", func(s synthetic) {
			for _, wheel := range []string{"tensorflow-macos 2.11.0", "tensorflow-metal 0.7.0", "numpy 2.0.2", "protobuf 4.25.0"} {
				s.wheel(wheel)
			}
		}},
		{"colocation", func(s synthetic) { s.wheel("tensorflow-macos 2.9.2"); s.wheel("tensorflow-metal 0.5.0") }},
		{"keras3-vs-keras2 tf-gpu-not-listed", func(s synthetic) { s.wheel("tensorflow 2.15.1"); s.wheel("keras 3.1.0") }},
		{"distributions-overlap tf-gpu-not-listed", func(s synthetic) {
			s.wheel("tensorflow-macos 2.12.0", "tensorflow/a.py", "Apple's", "tensorflow/b.py", "Apple's")
			s.wheel("tensorflow 2.12.0", "tensorflow/a.py", "stock")
		}},
		{"metal-registered-twice framework-missing", func(s synthetic) {
			s.wheel("tensorflow-metal 0.8.0", "tensorflow-plugins/a.dylib", machO("arm64", 12), "tensorflow-plugins/a 2.dylib", machO("arm64", 12))
		}},
		{"requirements-unmet", func(s synthetic) { s.wheel(`x 1; six>=2 ;platform_machine == "arm64"`) }},
		{"requirements-unmet", func(s synthetic) { s.wheel("x 1; six[test]") }},
		{"requirements-unmet", func(s synthetic) {
			s.write("conda-meta/x-1-0.json", `{"name":"x","version":"1","depends":["python >=3.12,<3.13.0a0"]}`)
		}},
		{"files-missing", func(s synthetic) { _ = os.Remove(s.prefix + "/" + site + "six.py") }},
		{"files-altered", func(s synthetic) { s.write(site+"six.py", "SIX") }},
		{"files-edited", func(s synthetic) {
			s.wheel("certifi 1", "certifi/cacert.pem", "theirs")
			s.write(site+"certifi/cacert.pem", "-----BEGIN CERTIFICATE-----\nAA==\n-----END CERTIFICATE-----\n")
		}},
		{"", func(s synthetic) { s.signAgain(); s.write("bin/conda-unpack", "") }},
		{"files-altered", func(s synthetic) { s.signAgain() }},
		{"files-altered", func(s synthetic) { s.write("bin/conda-unpack", ""); s.write(site+"six.py", "SIX") }},
		{"metadata-corrupt", func(s synthetic) {
			s.write("conda-meta/x-1-0.json", "\x00{")
			s.write(site+"y-1.dist-info/METADATA", "")
		}},
		{"wrong-kernel", func(s synthetic) {
			s.write("../.local/share/jupyter/kernels/k/kernel.json", `{"argv":["`+s.prefix+`/bin/python3.9"]}`)
		}},
		{"", func(s synthetic) {
			s.write("envs/inner/bin/python", machO("arm64", 11))
			s.write("../.local/share/jupyter/kernels/k/kernel.json", `{"argv":["`+s.prefix+`/envs/inner/bin/python"]}`)
		}},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Setenv("XDG_DATA_HOME", "")
			s := newSynthetic(t)
			c.make(s)
			findings, _, err := Inspect(t.Context(), Request{Env: pyenv.Read(s.prefix), Machine: mac, Chosen: true, UserHome: filepath.Dir(s.prefix), Deep: true})
			var ids []string
			for _, finding := range findings {
				if finding.ID != report.KnownSilentFaults { // which any old torch has
					ids = append(ids, finding.ID)
				}
				if finding.Evidence == "" || finding.Fix == "" {
					t.Errorf("%s lacks evidence or a fix", finding.ID)
				}
			}
			if err != nil || strings.Join(ids, " ") != c.want {
				t.Errorf("got %+v, %v", findings, err)
			}
		})
	}
}

func TestOnLinuxAMacEnvironmentIsJudgedAgainstItsOwnKind(t *testing.T) {
	s := newSynthetic(t)
	s.write("bin/python", machO("x86_64", 10))
	_ = os.RemoveAll(s.prefix + "/conda-meta")
	findings, against, err := Inspect(t.Context(), Request{Env: pyenv.Read(s.prefix), Machine: machine.OfPlatform(machine.IntelLinux)})
	if err != nil || len(findings) > 0 || against.Platform() != machine.IntelMac {
		t.Errorf("got %+v against %+v, %v", findings, against, err)
	}
}
