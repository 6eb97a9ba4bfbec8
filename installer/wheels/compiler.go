package wheels

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/probes/base/child"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
)

// Ask runs a command and gives its output.
type Ask func(context.Context, child.Command) ([]byte, error)

// LacksDeveloperTools asks a Mac in the one way that opens no dialog. The folder that it names
// may have been emptied since, as an upgrade of macOS does.
func LacksDeveloperTools(ctx context.Context, on system.System, ask Ask) bool {
	if on != system.Mac {
		return false
	}
	output, err := ask(ctx, child.Command{Path: "/usr/bin/xcode-select", Args: []string{"-p"}, Dir: "/", Timeout: time.Minute})
	folder := strings.TrimSpace(string(output))
	return err != nil || !isInOneOf("clang", folder+"/usr/bin", folder+"/Toolchains/XcodeDefault.xctoolchain/usr/bin")
}

// HasCompiler reports whether a build would find one for C and C++.
func HasCompiler(ctx context.Context, on system.System, ask Ask) bool {
	if on == system.Mac {
		return !LacksDeveloperTools(ctx, on, ask)
	}
	return isInOneOf("g++", append(filepath.SplitList(child.SystemPath), "/usr/local/bin")...)
}

func isInOneOf(program string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return plainfile.Present(filepath.Join(folder, program)) })
}

// HowToGetCompiler gives a finding's fix and cures.
func HowToGetCompiler(onMac bool) (fix string, cures []report.Action) {
	if !onMac {
		return "Install your system's gcc and g++, and try again.", nil
	}
	return "Install Apple's command line tools with `xcode-select --install`, and try again.",
		[]report.Action{report.CompilerAction()}
}
