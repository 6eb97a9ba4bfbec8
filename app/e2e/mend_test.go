//go:build long

package e2e

import (
	"strings"
	"testing"

	"metalready/probes/model/report"
)

func TestAProjectGetsTheReleaseThatHasItsNames(t *testing.T) {
	u := sharedSetup(t).user
	u.write(t, "older/requirements.txt", "torch\nwerkzeug\n")
	u.write(t, "older/src/mine/__init__.py", "from werkzeug.urls import url_quote\n")
	u.write(t, "older/tools/fit.py", "import mine, torch, yaml\n")
	t.Cleanup(func() { u.run(t, 0, "remove", "--yes", "--env", "older") })

	result := u.run(t, 0, "setup", "--yes", "--project", u.home+"/older")
	requireFindings(t, result, report.Pass)
	if !strings.HasSuffix(result.Summary, "tools/fit.py can start.") {
		t.Errorf("it says %q", result.Summary)
	}
	lines := result.Plan.Requirements
	if len(lines) != 3 || lines[1].Outcome != report.Moved || !strings.HasPrefix(lines[1].Version, "2.3.") || lines[2].Outcome != report.Added {
		t.Errorf("got %+v", lines)
	}
	u.exec(t, result.Env.Path+"/bin/python", u.home+"/older/tools/fit.py")
	if again := u.run(t, 0, "sync", "--env", "older"); !strings.Contains(again.Summary, "already") {
		t.Errorf("sync says %q", again.Summary)
	}
}
