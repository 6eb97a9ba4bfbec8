//go:build long

package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"metalready/installer/wheels"
)

// sized is an environment whose files, history, project and runs are all of one size.
type sized struct {
	installed
	project string
}

// newSized adds to MLX's stack, which is small, size times 10 packages of 200 files.
func newSized(b *testing.B, size int) sized {
	u := newUser(b)
	s := sized{project: u.home + "/project"}
	var lines []string
	for p := range 10 * size {
		name := fmt.Sprintf("part%d", p)
		info := name + "-1.dist-info/"
		files := map[string][]byte{
			info + "METADATA": []byte("Metadata-Version: 2.1\nName: " + name + "\nVersion: 1\n"),
			info + "WHEEL":    []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
		}
		for f := range 200 {
			files[fmt.Sprintf("%s/sub%d/module%d.py", name, f/20, f)] = []byte(strings.Repeat(fmt.Sprintf("x = %d\n", f), 500))
		}
		wheel, err := wheels.Pack(info, files)
		must(b, err)
		u.write(b, "wheels/"+name+"-1-py3-none-any.whl", string(wheel))
		u.write(b, fmt.Sprintf("project/script%d.py", p), strings.Repeat("import mlx.core as mx\nprint(mx.ones(3))\n", 100))
		lines = append(lines, name+"==1")
	}
	u.write(b, "project/requirements.txt", "mlx\n"+strings.Join(lines, "\n"))
	u.write(b, "log.txt", strings.Repeat("epoch 1 step 2 loss 0.5\n", 40_000*size)+"ModuleNotFoundError: No module named 'toolz'\n")
	u = u.with("PIP_FIND_LINKS=" + u.home + "/wheels")
	s.installed = u.setUp(b, "sized", "--project", s.project)
	for range 5 * size {
		must(b, u.metalready("run", "python", "-c", "print('x' * 1000)").Run())
	}
	return s
}

// Each command on an environment with 2,000 added files, and on one with 20,000. A ratio up to 10 is linear.
func BenchmarkEveryCommand(b *testing.B) {
	commands := []string{
		"detect", "stacks", "envs", "packages", "history", "doctor", "doctor --deep", "explain log.txt", "runs", "logs", "run python -V",
		"sync --yes --no-check", "keep --yes --no-check", "upgrade --yes --no-check part0", "add --yes --no-check toolz", "undo --yes",
		"repair --yes --no-check", "bundle --yes --out bundle.zip", "export --yes --out exported", "export --yes --pack sized.metalpack",
		"setup --yes --no-check --name copy --lock exported/metalready.lock.json", "rename --yes copy other", "remove --yes other",
		"setup --yes --no-check --name packed --pack sized.metalpack", "remove --yes packed", "clean --yes --states",
	}
	s, bySize := sides{}, map[string]sized{"small": newSized(b, 1), "large": newSized(b, 10)}
	name := func(command, size string) string {
		words := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return word == "--yes" || word == "--no-check" })
		return strings.ReplaceAll(strings.Join(words, "_"), "/", "_") + "-" + size
	}
	for range benchRounds {
		for _, size := range slices.Sorted(maps.Keys(bySize)) {
			env := bySize[size]
			for _, command := range commands {
				s.timed(b, env.user, name(command, size), func() {
					output, _ := env.metalready(strings.Fields(command)...).CombinedOutput()
					if strings.Contains(string(output), `"error":`) {
						b.Fatalf("%s: %s", command, output)
					}
				})
			}
			must(b, os.RemoveAll(env.home+"/exported"))
		}
	}
	for _, command := range commands {
		s.report(b, name(command, "large"), name(command, "small"))
	}
}
