package project

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWhatIsColabsIsNamedWithItsLine(t *testing.T) {
	for code, want := range map[string]string{
		"from google.colab.patches import cv2_imshow": "google.colab.patches.cv2_imshow",
		"from google import colab":                    "google.colab",
		"%cd /content":                                "/content",
		"!unzip a.zip -d '/content/data'":             "/content/data",
		"open('/content/a.csv')":                      "/content/a.csv",
		"!sudo apt install sox":                       "apt",
		"!cd a && apt-get update":                     "apt-get",
		"!nvidia-smi -L":                              "nvidia-smi",
		"card = !nvidia-smi":                          "nvidia-smi",

		"try:\n import google.colab\nexcept ImportError: pass": "",
		"if on_colab:\n !apt-get install sox":                  "",
		"!wget https://files.test/content/a.zip":               "",
		"open('/contents/a'); print('run nvidia-smi')":         "",
		"!pip install adapt nvidia-smi":                        "",
	} {
		var places []string
		if want != "" {
			places = []string{"n.ipynb, cell 2, line 1: " + want}
		}
		program := ReadProgram(write(t, files{"n.ipynb": notebook("", code)}) + "/n.ipynb")
		if diff := cmp.Diff(places, placesIn(program.Pitfalls(aMac))); diff != "" {
			t.Errorf("%s: %s", code, diff)
		}
	}
}
