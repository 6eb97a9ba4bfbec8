package project

import (
	"testing"

	"pgregory.net/rapid"

	_ "metalready/probes/sharedtest/seeded"
)

const uvLock = `version = 1
requires-python = ">=3.10"
[[package]]
name = "mine"
source = { editable = "." }
dependencies = [
  { name = "torch", version = "2.5", source = { registry = "https://x.test/simple" }, marker = "sys_platform == 'darwin'" },
  { name = "torch", version = "2.5+cu1", source = { registry = "https://x.test/cu" }, marker = "sys_platform != 'darwin'" },
  { name = "tool", extra = ["fast"] },
]
[package.optional-dependencies]
plot = [{ name = "unused" }]
[package.dev-dependencies]
dev = [{ name = "near" }]
docs = [{ name = "unused" }]
[[package]]
name = "torch"
version = "2.5"
source = { registry = "https://x.test/simple" }
[[package]]
name = "torch"
version = "2.5+cu1"
source = { registry = "https://x.test/cu" }
dependencies = [{ name = "cuda", marker = "(platform_machine == 'x86_64' and python_full_version < '3.12') or extra == 'extra-4-mine-a'" }]
[[package]]
name = "cuda"
version = "1"
source = { registry = "https://x.test/simple" }
[[package]]
name = "tool"
version = "1"
source = { git = "https://x.test/tool?subdirectory=py&branch=main#abc" }
optional-dependencies.fast = [{ name = "loop" }]
[[package]]
name = "loop"
version = "1"
source = { registry = "https://x.test/simple" }
dependencies = [{ name = "tool" }]
[[package]]
name = "near"
source = { editable = "libs/near" }
[[package]]
name = "unused"
version = "1"
source = { registry = "https://x.test/simple" }
`

func TestUVLock(t *testing.T) {
	p := expect(t, files{"uv.lock": uvLock, "pyproject.toml": "[project]\ndependencies = ['torch>=2']"}, `
		pip torch==2.5 @https://x.test/simple ; sys_platform == "darwin"
		pip torch==2.5+cu1 @https://x.test/cu ; sys_platform != "darwin"
		pip cuda==1 @https://x.test/simple locked ; sys_platform == "linux" and platform_machine == "x86_64" and python_version < "3.12"
		direct tool @git+https://x.test/tool@abc#subdirectory=py
		pip loop==1 @https://x.test/simple locked
		direct near @./libs/near editable`)
	expectIn(t, *p, "Name:mine", "Python:>=3.10", "exact versions")
	expectIn(t, p.Read, "uv.lock", "pyproject.toml")
}

func TestALockThatIsOutOfDateGivesWay(t *testing.T) {
	p := expect(t, files{"uv.lock": uvLock, "pyproject.toml": "[project]\ndependencies = ['torch>=3']"}, "pip torch>=3")
	expectIn(t, p.Notes, "uv.lock was not taken")
	expectIn(t, mustRead(t, p.Others[0]).Notes, "it lacks torch>=3 (pyproject.toml, line 2)")
}

const pylock = `lock-version = "1.0"
default-groups = ["main"]
[[packages]]
name = "a"
version = "1"
marker = "'main' in dependency_groups and sys_platform == 'win32'"
index = "https://x.test/simple/"
[[packages]]
name = "b"
version = "1"
marker = "'plot' in extras"
[[packages]]
name = "c"
vcs = {type = "git", url = "https://x.test/c", commit-id = "abc"}
[[packages]]
name = "d"
directory = {path = "d", editable = true}
`

func TestPylock(t *testing.T) {
	expect(t, files{"pylock.toml": pylock}, `
		pip a==1 @https://x.test/simple/ ; sys_platform == "win32"
		direct c @git+https://x.test/c@abc
		direct d @./d editable`)
}

const poetryLock = `[[package]]
name = "a"
version = "1.0"
python-versions = "*"
dependencies = {n = ">=1", s = {version = "*", optional = true, markers = 'extra == "socks"'}, t = {version = "*", optional = true}}
extras = {socks = ["s (>=1)"]}
[[package]]
name = "n"
version = "1.0"
python-versions = ">=3.7"
[[package]]
name = "n"
version = "2.0"
python-versions = ">=3.11"
[[package]]
name = "s"
version = "1.0"
source = {type = "git", url = "https://x.test/s", reference = "main", resolved_reference = "abc"}
[[package]]
name = "t"
version = "1.0"
optional = true
`

func TestPoetryLock(t *testing.T) {
	expect(t, files{"poetry.lock": poetryLock, "pyproject.toml": "[tool.poetry.dependencies]\na = {version = '^1', extras = ['socks']}"}, `
		pip a==1.0
		pip n==1.0 locked ; python_version < "3.11"
		pip n==2.0 locked ; python_version >= "3.11"
		direct s @git+https://x.test/s@abc locked`)
	expect(t, files{"poetry.lock": poetryLock}, `
		pip a==1.0
		pip n==1.0 ; python_version < "3.11"
		pip n==2.0 ; python_version >= "3.11"
		direct s @git+https://x.test/s@abc`)
}

func TestAMarkerHoldsOnJustItsTargets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set targets
		for machine := range machines {
			set |= rapid.SampledFrom([]targets{0, allMinors, 0b1111, 0b1011011000}).Draw(t, "pythons") << (machine * minors)
		}
		if set == 0 {
			return
		}
		bit := rapid.IntRange(0, len(allTargets())-1).Draw(t, "target")
		if applies, err := allTargets()[bit].Applies(set.marker(), ""); err != nil || applies != (set>>bit&1 == 1) {
			t.Fatalf("%s on %v: %v, %v", set.marker(), allTargets()[bit], applies, err)
		}
	})
}
