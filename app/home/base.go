package home

// SourceOwnBase is the Source of a Miniforge that the app installed.
const SourceOwnBase = "MetalReady's Miniforge"

// What to tell someone who takes that Miniforge for an environment.
const (
	BaseIsNoEnvironment = "This is the Miniforge that MetalReady installed. It builds environments, and is not one to train in"
	UseAnEnvironment    = "Name an environment that `metalready envs` lists, or make one with `metalready setup`."
)

// OwnBase gives the recorded path of the Miniforge in a folder if the app installed it, or "".
func (h *Home) OwnBase(path string) string {
	if bases, err := h.State.Bases(); err == nil {
		for _, base := range bases.Made {
			if SameFolder(base.Path, path) && bases.Ours(base.Path) != nil {
				return base.Path
			}
		}
	}
	return ""
}
