package handoff

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"metalready/probes/base/stored"
	"metalready/probes/pyenv"
)

// Launcher writes the files through which other programs open one environment.
type Launcher struct {
	Dir          string // for those files
	Base, Prefix string
	Folder       string // where the user's work is
}

var quote = shellescape.Quote

func (l Launcher) activate() string {
	return fmt.Sprintf(". %s && conda activate %s\n", quote(filepath.Join(l.Base, "etc", "profile.d", "conda.sh")), quote(l.Prefix))
}

func (l Launcher) write(name, content string) (string, error) {
	path := filepath.Join(l.Dir, name)
	return path, errors.Join(stored.WriteBytes(path, []byte(content)), os.Chmod(path, 0o700))
}

// Shell writes a script that starts the user's shell and activates the environment last,
// since their own start-up files may activate base or reorder PATH.
func (l Launcher) Shell() (string, error) {
	bashrc, bashErr := l.write("bashrc", "[ -f ~/.bashrc ] && . ~/.bashrc\n"+l.activate())
	_, envErr := l.write(".zshenv", `ZDOTDIR=$METALREADY_ZDOTDIR
[ -f "$ZDOTDIR/.zshenv" ] && . "$ZDOTDIR/.zshenv"
METALREADY_ZDOTDIR=$ZDOTDIR
ZDOTDIR=`+quote(l.Dir)+"\n")
	_, rcErr := l.write(".zshrc", `ZDOTDIR=$METALREADY_ZDOTDIR
unset METALREADY_ZDOTDIR
[ -n "$HISTFILE" ] && HISTFILE=$ZDOTDIR/.zsh_history
[ -f "$ZDOTDIR/.zshrc" ] && . "$ZDOTDIR/.zshrc"
`+l.activate())
	script, err := l.write("terminal.command", fmt.Sprintf(`#!/bin/bash
cd %s || exit
case "${SHELL##*/}" in
zsh) METALREADY_ZDOTDIR=${ZDOTDIR:-$HOME} ZDOTDIR=%s exec "$SHELL" -i ;;
bash | sh | "") exec /bin/bash --rcfile %s -i ;;
esac
%sexec "$SHELL" -i
`, quote(l.Folder), quote(l.Dir), quote(bashrc), l.activate()))
	return script, errors.Join(bashErr, envErr, rcErr, err)
}

// Jupyter writes a script that runs the environment's JupyterLab.
func (l Launcher) Jupyter() (string, error) {
	return l.write("jupyter.command", fmt.Sprintf("#!/bin/bash\ncd %s || exit\n%sexec %s -m jupyterlab\n", quote(l.Folder), l.activate(), quote(pyenv.Interpreter(l.Prefix))))
}

// Workspace writes a VS Code workspace, so that no settings go into the user's folder.
func (l Launcher) Workspace() (string, error) {
	data, _ := json.MarshalIndent(map[string]any{
		"folders": []map[string]string{{"path": l.Folder}},
		"settings": map[string]string{
			"python.defaultInterpreterPath": pyenv.Interpreter(l.Prefix),
			"python.condaPath":              filepath.Join(l.Base, "bin", "conda"),
		},
	}, "", " ")
	// VS Code remembers an interpreter for each workspace file, so each folder gets its own.
	name := fmt.Sprintf("%s-%08x.code-workspace", filepath.Base(l.Prefix), crc32.ChecksumIEEE([]byte(l.Folder)))
	return l.write(name, string(data)+"\n")
}
