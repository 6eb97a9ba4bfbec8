package handoff

import (
	"encoding/json"
	"slices"

	"metalready/assets"
	"metalready/probes/known"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// alwaysHeld are the packages that a framework or its plug-in was built against, whoever asked for them.
var alwaysHeld = []string{"numpy", "keras", "tf-keras", "torchvision", "torchaudio", "jaxlib", "mlx-metal", "mlx-cpu"}

// NotebookPip gives the files that keep a notebook's pip and uv from moving what is protected, by
// their paths in the environment. IPython runs the last in every kernel, whichever program starts it.
func NotebookPip(python string, protected []spec.Limit) (map[string][]byte, error) {
	held, namesakes, limits := slices.Clone(alwaysHeld), []string{}, []string{}
	for _, limit := range protected {
		name := known.DistributionName(limit.Name)
		switch {
		case name == "" || name == "python":
		case limit.Exact():
			held, namesakes = append(held, name), append(namesakes, known.BuildsOf(name)...)
		default:
			limits = append(limits, name+limit.Specifier)
		}
	}
	list, _ := json.Marshal(map[string][]string{"held": held, "namesakes": namesakes, "limits": limits})
	source, err := assets.Files.ReadFile("python/notebook_pip.py")
	site := pyenv.SitePackagesOf(python)
	return map[string][]byte{
		site + "/_metalready_pip.py":   source,
		site + "/_metalready_pip.json": list,
		site + "/metalready-pip.pth": []byte(
			"import os; 'METALREADY_IN_NOTEBOOK' in os.environ and __import__('_metalready_pip').watch_for_installers()\n"),
		"etc/ipython/startup/metalready-pip.py": []byte("__import__('_metalready_pip').protect()\n"),
	}, err
}
