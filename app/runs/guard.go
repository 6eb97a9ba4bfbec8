package runs

import (
	"os"
	"path/filepath"

	"metalready/assets"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// withPlugin gives the framework whose plug-in for the GPU is in the environment, or nil.
func (r running) withPlugin() *workload.Framework {
	frameworks, _ := workload.Frameworks()
	python, _ := pyenv.Glance(r.target.Path)
	for _, f := range frameworks {
		if f.Plugin == nil {
			continue
		}
		if plugins, _ := os.ReadDir(filepath.Join(r.target.Path, pyenv.SitePackagesOf(python), f.Plugin.Folder)); len(plugins) > 0 {
			return f
		}
	}
	return nil
}

// guardForOneRun gives the guard's code, if the environment is someone else's and has the plug-in.
func (r running) guardForOneRun() []byte {
	f := r.withPlugin()
	if r.target.Record != nil || f == nil || f.Guard == nil {
		return nil
	}
	code, _ := assets.Files.ReadFile("frameworks/" + f.ID + "/guard.py")
	return code
}
