package runs

// OnCPUFor gives the operations that a run's project has on the CPU. A run says why, if they cannot be read.
func (e Runner) OnCPUFor(options Options) []string {
	target, _ := e.Find(options.Env)
	choices, _ := e.State.ProjectChoices(running{Runner: e, target: target, options: options}.projectFolder())
	return choices.OnCPU
}
