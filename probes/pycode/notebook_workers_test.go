package pycode

import (
	"encoding/json"
	"strings"
	"testing"
)

func workersOfNotebook(code string) (places []string) {
	var cells []map[string]string
	for source := range strings.SplitSeq(code, "\n--\n") {
		cells = append(cells, map[string]string{"cell_type": "code", "source": source})
	}
	text, _ := json.Marshal(map[string]any{"cells": cells})
	for _, one := range pitfallsIn([]*Script{Scan(File{Name: "n.ipynb"}, string(text))}) {
		if one.trap == notebookWorkers {
			places = append(places, one.evidence)
		}
	}
	return places
}

func TestANotebooksWorkersFailOnlyOnWhatItDefines(t *testing.T) {
	const own = "import multiprocessing as mp\nclass Pets(Dataset): pass\ndef f(x): pass\n--\n"
	for code, want := range map[string]string{
		"DataLoader(Pets(), num_workers=2)": "cell 2, line 1: DataLoader() gets Pets",
		"d = Pets('x')\na, b = random_split(d, [1, 2])\n--\ndata.DataLoader(dataset=b, num_workers=2)": "cell 3, line 1: DataLoader() gets Pets",
		"n = os.cpu_count()\nDataLoader(MNIST(), collate_fn=f, num_workers=n)":                         "gets f",
		"t = T.Compose([T.Lambda(lambda x: x)])\nDataLoader(MNIST(transform=t), num_workers=1)":        "gets a lambda",
		"def go():\n  d = Pets()\n  DataLoader(d, num_workers=2)\nif __name__ == '__main__': go()":     "gets Pets",
		"with mp.Pool(2) as p:\n  p.map(f, [1])":                                                       "map() gets f",
		"import concurrent.futures as c\ne = c.ProcessPoolExecutor()\ne.submit(f)":                     "submit() gets f",
		"%%time\nmp.Process(target=f).start()":                                                         "Process() gets f",

		"DataLoader(Pets())":                                                   "",
		"DataLoader(Pets(), num_workers=0)":                                    "",
		"n = 0\nDataLoader(Pets(), num_workers=n)":                             "",
		"DataLoader(Pets(), num_workers=config.workers)":                       "",
		"DataLoader(MNIST(), num_workers=2, sampler=Pets())":                   "",
		"DataLoader(f(1), num_workers=2)":                                      "",
		"DataLoader(text.map(f), num_workers=2)":                               "",
		"DataLoader(Pets().tensors(), num_workers=2)":                          "",
		"d = Pets()\nd = MNIST()\nDataLoader(d, num_workers=2)":                "",
		"from pets import Pets\nDataLoader(Pets(), num_workers=2)":             "",
		"DataLoader(Pets(), num_workers=2, multiprocessing_context='fork')":    "",
		"if sys.platform == 'linux': DataLoader(Pets(), num_workers=2)":        "",
		"def unused(): DataLoader(Pets(), num_workers=2)":                      "",
		"d = Pets()\ndef go(d): DataLoader(d, num_workers=2)\ngo(MNIST())":     "",
		"%%writefile t.py\nclass A: pass\nDataLoader(A(), num_workers=2)":      "",
		"with mp.Pool() as p: p.map(math.sqrt, [1])":                           "",
		"with mp.pool.ThreadPool() as p: p.map(f, [1])":                        "",
		"import multiprocessing.dummy as d\nwith d.Pool() as p: p.map(f, [1])": "",
	} {
		got := strings.Join(workersOfNotebook(own+code), "; ")
		if !strings.HasSuffix(got, want) || want == "" && got != "" {
			t.Errorf("%q gives %q, and not %q", code, got, want)
		}
	}
}

func FuzzNotebookWorkers(f *testing.F) {
	f.Add("import multiprocessing as m\ndef f(a, b=1): pass\nwith m.Pool() as p: p.map(f)\na, b = [f(), (lambda: 1)]\nDataLoader(a, num_workers=2)")
	f.Add("class\ndef (\n--\nwith as\n= ,\n.(\na = )\na, = ()\nx = [\n--\n.map(]\ndef f(,=,)")
	f.Fuzz(func(t *testing.T, code string) {
		for _, place := range workersOfNotebook(code) {
			if !strings.HasPrefix(place, "n.ipynb, cell ") {
				t.Error(place)
			}
		}
	})
}
