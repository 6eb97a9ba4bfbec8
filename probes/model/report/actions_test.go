package report

import "testing"

func TestAnActionIsWordedFromItsRow(t *testing.T) {
	for _, c := range []struct {
		action         Action
		label, command string
	}{
		{Offer(ActionRepair, "/my envs/a"), "Repair environment", "metalready repair --env '/my envs/a'"},
		{Offer(ActionJupyter, "a"), "Open in JupyterLab", "metalready open --env a jupyter"},
		{Offer(ActionDoctor, ""), "Diagnose", "metalready doctor"},
		{Action{ID: ActionSetup, Stack: "mlx", Title: "MLX"}.In("a"), "Set up MLX", "metalready setup --stack mlx"},
		{Action{ID: ActionAdd, Packages: []string{"x>1", "y"}, Conda: true}.In("a"), "Add x>1, y", "metalready add --env a --conda 'x>1' y"},
		{Action{ID: ActionUpgrade, Label: "Its own"}.In("a", "--pins"), "Its own", "metalready upgrade --env a --pins"},
		{Action{ID: ActionCommand, Command: "brew install x"}.In("a"), "Copy the Command", "brew install x"},
		{MyIndexAction("index.test"), "Use My Own Index in Place of index.test", ""},
	} {
		if c.action.Label != c.label || c.action.Command != c.command {
			t.Errorf("got %+v, want %q and %q", c.action, c.label, c.command)
		}
	}
}
