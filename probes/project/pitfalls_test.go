package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pycode"
)

var aMac = pycode.Host{Machine: machine.OfPlatform(machine.AppleSiliconMac), OnGPU: []string{"tensorflow", "pytorch", "mlx"}, Keras: 3}

func placesIn(findings []report.Finding) (places []string) {
	for _, finding := range findings {
		places = append(places, finding.Details...)
	}
	return places
}

func TestLinesThatWillNotWork(t *testing.T) {
	const torch, tf, loader = "import torch;", "import tensorflow as tf, keras;", "DataLoader(data, num_workers=2)"
	for code, want := range map[string]string{
		"model = Net().cuda()":                                          "1: .cuda()",
		"x = x.to(\n  'cuda:0')":                                        `2: "cuda:0"`,
		"DEVICE: str = 'cuda'":                                          `1: "cuda"`,
		"torch.load(p, map_location=f'cuda:{n}')":                       `1: "cuda:{n}"`,
		"config = {'device': 'cuda'}":                                   `1: "cuda"`,
		"parser.add_argument('--device', default='cuda')":               `1: "cuda"`,
		"from torch import cuda\ncuda.set_device(0)":                    "2: torch.cuda.set_device",
		torch + "assert torch.cuda.is_available()":                      "1: assert torch.cuda.is_available()",
		"dist.init_process_group('nccl')":                               `1: "nccl"`,
		"if __name__ == '__main__':\n  if epochs: x.cuda()":             "2: .cuda()",
		"if use_gpu:\n  pass\nx.cuda()":                                 "3: .cuda()",
		"if not torch.cuda.is_available():\n  raise Error\nx.cuda()":    "3: .cuda()",
		"d = 'cuda' if torch.cuda.is_available() else 'cpu'":            `1: "cuda", or else the CPU`,
		"d = 'cpu' if not torch.cuda.is_available() else 'cuda'":        `1: "cuda", or else the CPU`,
		"ok = torch.cuda.is_available()\nif ok:\n  net.cuda()":          "3: .cuda(), or else the CPU",
		"d = 'cuda' if torch.cuda.is_available() else 'mps'":            "",
		"if torch.cuda.is_available():\n  d = 'cuda'\nelse: d = 'mps'":  "",
		"# x.cuda()\n'''\nx.to('cuda')\n'''\nprint('cuda', 'x.cuda()')": "",
		"add('--d', choices=['cuda', 'cpu']); a = d == 'cuda'":          "",
		"try:\n  x.cuda()\nexcept Exception: pass":                      "",
		"def f(device='cuda'):\n  if not gpu: return\n  x.cuda()":       "",
		torch + "torch.cuda.manual_seed(0); autocast('cuda')":           "",

		tf + "@tf.function(jit_compile=True)":                                "1: jit_compile=True",
		tf + "m.compile(jit_compile=False)":                                  "",
		tf + "os.environ['KERAS_BACKEND']='jax';m.compile(jit_compile=True)": "",

		torch + "torch.ones(1, dtype=torch.float64, device='mps')": "1: torch.float64",
		"x.double().to('mps')":                        "1: .double()",
		"import mlx.core as mx; x.astype(mx.float64)": "1: mlx.core.float64",
		tf + "tf.cast(x, tf.float64)":                 "1: tensorflow.float64",
		tf + "keras.backend.set_floatx('float64')":    `1: set_floatx("float64")`,
		torch + "torch.ones(1, dtype=torch.float64)":  "", // nothing leaves the CPU
		torch + "d = 'mps'\nx.cpu().double()\nnp.ones(1, dtype=np.float64)\na = x.dtype == torch.float64": "",
		tf + "\nwith tf.device('/CPU:0'):\n  tf.cast(x, tf.float64)":                                      "",

		"from keras.utils import np_utils":                                                "1: keras.utils.np_utils",
		tf + "m.fit_generator(g)":                                                         "1: .fit_generator()",
		tf + "keras.optimizers.SGD(lr=1)":                                                 "1: lr=",
		tf + "m.save_weights('w.h5')":                                                     `1: .save_weights("w.h5")`,
		tf + "model.save('out/model')":                                                    `1: .save("out/model")`,
		tf + "m.fit(x, workers=4)":                                                        "1: .fit(workers=…)",
		tf + "tf.keras.optimizers.legacy.Adam()":                                          "1: tensorflow.keras.optimizers.legacy.Adam",
		tf + "m.save_weights('w' + end); model.save('m.keras')":                           "",
		torch + "m.fit_generator(g); m.save_weights('w')":                                 "",
		tf + "os.environ['TF_USE_LEGACY_KERAS'] = '1'; tf.keras.optimizers.legacy.Adam()": "",

		loader: "1: num_workers=2",
		"def a():\n  " + loader + "\ndef b(): a()\nb()":                           "2: num_workers=2",
		"import multiprocessing as mp\nmp.Pool()\nif __name__ == '__main__': f()": "2: multiprocessing.Pool()",
		"def a():\n  " + loader:                                      "",
		"l = " + loader + "\nif __name__ == '__main__': train(l)":    "",
		"def a():\n  " + loader + "\nif __name__ == '__main__': a()": "",
		"WORKERS = 0\nDataLoader(d, num_workers=WORKERS)":            "",
		"DataLoader(d, num_workers=0)":                               "",
		"set_start_method('fork')\n" + loader:                        "",
		"from multiprocessing.dummy import Pool\nPool()":             "",
	} {
		places := placesIn(ReadProgram(write(t, files{"a.py": code}) + "/a.py").Pitfalls(aMac))
		if got := strings.ReplaceAll(strings.Join(places, "|"), "a.py, line ", ""); got != want {
			t.Errorf("%s\ngives %q, want %q", code, got, want)
		}
	}
}

const everyPitfall = `import torch, keras
x.cuda().double()
keras.optimizers.legacy.Adam()
m.compile(jit_compile=True); m.fit_generator(g)
DataLoader(d, num_workers=n)
d = "cuda" if torch.cuda.is_available() else "cpu"`

func TestAPitfallCountsOnlyWhereItIsTrue(t *testing.T) {
	path, linux := write(t, files{"a.py": everyPitfall})+"/a.py", machine.OfPlatform(machine.IntelLinux)
	for want, host := range map[string]pycode.Host{
		"torch-cuda-on-mac torch-cuda-on-mac xla-not-supported mps-float64 keras3-vs-keras2 keras3-vs-keras2 multiprocessing-spawn": aMac,
		"torch-cuda-on-mac multiprocessing-spawn": {Machine: aMac.Machine, Keras: 2},
		"mps-float64 multiprocessing-spawn":       {Machine: aMac.Machine, OnGPU: []string{"pytorch"}, CUDA: true},
		"torch-cuda-on-mac":                       {Machine: linux},
		"":                                        {Machine: linux, CUDA: true},
	} {
		var ids []string
		for _, finding := range ReadProgram(path).Pitfalls(host) {
			if ids = append(ids, slices.Repeat([]string{finding.ID}, len(finding.Details))...); finding.Kind != report.Code || finding.Severity != report.Warn {
				t.Errorf("%+v", finding)
			}
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%+v gives %s", host, got)
		}
	}
}

func TestPitfallsFollowImports(t *testing.T) {
	dir := write(t, files{
		"test_it.py": "import data\nx.cuda()\ndata.load()", "unused.py": "x.cuda()",
		"data.py": "def load():\n  DataLoader(d, num_workers=4)\n" + strings.Repeat("x.cuda()\n", 3),
		"n.ipynb": notebook("import torch as t", "DataLoader(d, num_workers=4)\nt.cuda.synchronize()"),
	})
	findings := ReadProgram(dir + "/test_it.py").Pitfalls(aMac)
	expectIn(t, findings, "Evidence:test_it.py, line 2: .cuda(); data.py, line 3: .cuda(); data.py, line 4: .cuda(); and 1 more line ",
		"metalready run --cuda-as-mps", "Evidence:data.py, line 2: num_workers=4 ")
	if diff := cmp.Diff([]string{"n.ipynb, cell 2, line 2: torch.cuda.synchronize"}, placesIn(ReadProgram(dir+"/n.ipynb").Pitfalls(aMac))); diff != "" {
		t.Error(diff)
	}
	// A project has all of its files but its tests.
	if got := strings.Join(placesIn(mustRead(t, dir).Code.Pitfalls(aMac)), "|"); !strings.Contains(got, "unused.py") || strings.Contains(got, "test_it.py") {
		t.Error(got)
	}
	if got := slices.Concat(ReadProgram(dir).Pitfalls(aMac), ReadProgram(dir+"/absent.py").Pitfalls(aMac)); got != nil {
		t.Error(got)
	}
}
