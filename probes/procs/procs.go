// Package procs finds the programs that are running from an environment.
package procs

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v3/process"

	"metalready/probes/model/report"
)

// Using lists the processes whose program lies inside one of the folders. Those that may
// not be looked at are passed over.
func Using(ctx context.Context, folders ...string) []report.Process {
	var prefixes []string
	for _, folder := range folders {
		prefixes = append(prefixes, folder+"/")
		if real, err := filepath.EvalSymlinks(folder); err == nil {
			prefixes = append(prefixes, real+"/")
		}
	}
	var users []report.Process
	pids, _ := process.PidsWithContext(ctx)
	for _, pid := range pids {
		program := programOf(int(pid))
		inside := func(prefix string) bool { return strings.HasPrefix(program, prefix) }
		if !slices.ContainsFunc(prefixes, inside) {
			continue
		}
		command, _ := (&process.Process{Pid: pid}).CmdlineWithContext(ctx)
		command = strings.Join(strings.Fields(cmp.Or(command, program)), " ")
		users = append(users, report.Process{PID: int(pid), Command: strings.ToValidUTF8(command[:min(len(command), 200)], "")})
	}
	return users
}
