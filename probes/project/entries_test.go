package project

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func briefEntries(folder string) (lines []string) {
	for _, e := range Entries(folder) {
		line := fmt.Sprintf("%s %s in %s", e.Kind, strings.Join(append([]string{e.Program}, e.Args...), "|"), e.Dir)
		for _, mark := range []struct {
			set  bool
			word string
		}{{e.NeedsCUDA, " cuda"}, {e.NeedsTF1, " tf1"}, {e.Placeholders, " blanks"}} {
			if mark.set {
				line += mark.word
			}
		}
		lines = append(lines, strings.ReplaceAll(line, folder, "."))
	}
	return lines
}

const guarded = "if __name__ == '__main__':\n    print(1)\n"

func TestEntriesAreTheFilesThatAreMeantToBeRun(t *testing.T) {
	folder := write(t, files{
		"analyse.py":       "import helpers\nprint(helpers.x)\n",
		"train.py":         "import net\n" + guarded,
		"net.py":           "import torch\nw = torch.ones(1).cuda()\n" + guarded,
		"helpers.py":       "x = 1\nprint('loaded')\n",
		"unused.py":        "import warnings\nwarnings.simplefilter('ignore')\ndef f(): print(1)\n",
		"old/graph.py":     "import tensorflow as tf\nx = tf.placeholder(tf.float32)\nopen('../data')\n",
		"kit/__init__.py":  "",
		"kit/tool.py":      "from . import x\n" + guarded,
		"setup.py":         "from setuptools import setup\nsetup()\n",
		"tests/test_a.py":  guarded,
		"jobs/big.sh":      "python train.py --big\n",
		"install.sh":       "pip install torch\n",
		"notes/look.ipynb": `{"cells": []}`,
	})
	want := []string{
		"script ./train.py in . cuda",
		"script ./analyse.py in .",
		"script ./jobs/big.sh in . cuda",
		"script python|-m|kit.tool in .",
		"script ./old/graph.py in ./old tf1",
		"script ./net.py in . cuda",
		"notebook ./notes/look.ipynb in ./notes",
	}
	if diff := cmp.Diff(want, briefEntries(folder)); diff != "" {
		t.Error(diff)
	}
}

func TestEntriesFollowTheReadme(t *testing.T) {
	for commands, want := range map[string]string{
		"pip install -r requirements.txt\npython -m pip install x\npython setup.py install\ngit clone x\nrm -rf out\npython gone.py": "",

		"$ python go.py --name 'a b' \\\n  --n 2 # slow":      "python|go.py|--name|a b|--n|2 in . cuda",
		"cd demo && GPU=0 python go.py | tee log":             "env|GPU=0|python|go.py in . cuda",
		"nohup python go.py > log 2>&1 &":                     "python|go.py in . cuda",
		"cd lab\npython try.py":                               "python|try.py in ./lab",
		"python try.py":                                       "python|try.py in ./lab",
		"python -m lab.try":                                   "python|-m|lab.try in .",
		"accelerate launch go.py":                             "accelerate|launch|go.py in . cuda",
		"./all.sh":                                            "./all.sh in . cuda",
		"whisper talk.wav --model tiny":                       "whisper|talk.wav|--model|tiny in .",
		"export N=3\nM=x$N\npython go.py $M":                  "bash|-c|export N=3; export M=x$N; python go.py $M in . cuda",
		"python go.py data/*.csv":                             "bash|-c|python go.py data/*.csv in . cuda",
		"python go.py $UNSET":                                 "bash|-c|python go.py $UNSET in . cuda blanks",
		"python go.py --model <your model>":                   "python|go.py|--model|<your model> in . cuda blanks",
		`python go.py --model <model> --say "hi"`:             "python|go.py|--model|<model>|--say|hi in . cuda blanks",
		"python go.py --data /path/to/data":                   "python|go.py|--data|/path/to/data in . cuda blanks",
		"python go.py --size {small|large}":                   "python|go.py|--size|{small|large} in . cuda blanks",
		"python go.py --sizes [1,2]":                          "python|go.py|--sizes|[1,2] in . cuda",
		"python go.py --a 1\npython  go.py --a 1 # once more": "python|go.py|--a|1 in . cuda",
	} {
		folder := write(t, files{
			"README.md": "Run python go.py to start.\n\n```sh\n" + commands + "\n```\n", "setup.py": "",
			"go.py": "import torch, whisper\ntorch.ones(1).to('cuda')\n", "lab/try.py": guarded, "all.sh": "python go.py\n",
		})
		var got []string
		for _, line := range briefEntries(folder) {
			if command, ok := strings.CutPrefix(line, "readme "); ok {
				got = append(got, command)
			}
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("%q gives %q, want %q", commands, got, want)
		}
	}
}

func TestEntriesAreBounded(t *testing.T) {
	content := files{"train.py": guarded}
	for i := range 2 * MaxEntriesOfKind {
		content[fmt.Sprintf("a%d.py", i)] = guarded
	}
	folder := write(t, content)
	if entries := Entries(folder); len(entries) != MaxEntriesOfKind || entries[0].Label != "train.py" {
		t.Errorf("got %v", entries)
	}
	t.Setenv("HOME", folder)
	if entries := Entries(folder); entries != nil {
		t.Errorf("the home folder has the entries %v", entries)
	}
}
