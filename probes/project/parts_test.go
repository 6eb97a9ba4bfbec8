package project

import (
	"slices"
	"testing"
)

func TestPartsAreSubfoldersWithListsOfTheirOwn(t *testing.T) {
	content := files{"README.md": "The gan is slow. Start with [this](vae/README.md).", "docs/requirements.txt": "sphinx", "docs/conf.py": ""}
	for _, part := range []string{"gan", "mnist", "vae"} {
		content[part+"/requirements.txt"], content[part+"/main.py"] = "torch", "import torch"
	}
	if parts := mustRead(t, write(t, content)).Parts; !slices.Equal(parts, []string{"vae", "gan", "mnist"}) {
		t.Errorf("got %v", parts)
	}
	content["requirements.txt"] = "torch"
	if parts := mustRead(t, write(t, content)).Parts; parts != nil {
		t.Errorf("a list at the top left %v", parts)
	}
}

func TestAnOldSubfolderDoesNotOutvoteTheTop(t *testing.T) {
	const old = "from keras.layers.core import Dense"
	p := expect(t, files{
		"new.ipynb":               notebook("!pip install keras\nimport keras"),
		"first_edition/old.ipynb": notebook("!pip install keras==2.0.8\n" + old), "first_edition/requirements.txt": "keras==2.0.8",
	}, "pip keras\nimport keras")
	if p.Code.Keras2 != "" {
		t.Errorf("it counts %s", p.Code.Keras2)
	}
	if mustRead(t, write(t, files{"train.py": "import keras, lib.net", "lib/net.py": old})).Code.Keras2 == "" {
		t.Error("what the top imports does not count")
	}
}
