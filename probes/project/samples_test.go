package project

import (
	"path/filepath"
	"slices"
	"testing"

	"metalready/probes/sharedtest"
)

func TestSampleProjects(t *testing.T) {
	type sample struct {
		folder, file, python string
		lines                int
		has                  string
	}
	check := func(folder string, c sample) {
		p := mustRead(t, folder)
		if filepath.Base(p.Files[0]) != c.file || p.Python != c.python || len(p.Lines) != c.lines || !slices.Contains(brief(p), c.has) {
			t.Errorf("%s: %v, Python %q, %d lines: %q", c.folder, p.Files, p.Python, len(p.Lines), brief(p))
		}
		for _, line := range p.Lines {
			if line.Kind == Unreadable {
				t.Errorf("%s: %+v", c.folder, line)
			}
		}
	}
	for _, c := range []sample{
		{"cuda-freeze", "requirements.txt", "", 32, "pip nvidia-cudnn-cu12==9.1.0.70"},
		{"keras-course", "environment.yml", "==3.11.*", 9, "pip tensorflow~=2.16.1"},
		{"uv-groups", "pyproject.toml", ">=3.11", 2, "pip matplotlib"},
		{"windows-export", "environment.yml", "==3.10.11", 11, "conda numpy==1.24.3 build py310h055cbcc_1"},
	} {
		check(sharedtest.Path(t, "projects", c.folder), c)
	}
	for _, c := range []sample{
		{"absolute-zero", "requirements.txt", "", 200, "pip accelerate==1.4.0"},
		{"deepfacelab-macos", "requirements_3.9_arm64.txt", "", 13, "pip pyqt6==6.2.3"},
		{"dinov2", "requirements.txt", "", 11, "index @https://index.example/whl/cu117"},
		{"gdl-book", "requirements.txt", "", 75, "pip keras==2.2.4"},
		{"hands-on-llm", "environment.yml", "==3.10.14.*", 243, "conda vc14_runtime==14.40.33810.*"},
		{"handson-ml3", "environment.yml", "==3.10.*", 41, "pip gymnasium[classic-control,atari]"},
		{"heaton-t81-windows", "environment.yml", "==3.9.7", 139, "conda openssl===1.1.1m build h2bbff1b_0"},
		{"kohya-linux", "requirements_linux.txt", "", 47, "direct @./sd-scripts editable"},
		{"nanochat", "pyproject.toml", ">=3.10", 11, "pip torch==2.9.1"},
		{"nerf", "environment.yml", "==3.7.*", 11, "conda tensorflow-gpu==1.15"},
		{"stable-diffusion", "environment.yaml", "==3.8.5.*", 27, "direct @. editable"},
		{"text2nerf", "requirements.txt", "", 184, "direct boltons @/croot/boltons_1677628692245/work"},
	} {
		for _, folder := range sharedtest.Further("projects/" + c.folder) {
			check(folder, c)
		}
	}
}
