package translate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"metalready/installer/resolve"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/sharedtest/nettest"
)

const publicIndex = "https://public.test/simple"

func sourcesOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	nettest.WriteFiles(t, folder, files)
	read, err := project.Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, source := range Sources(read, machine.AppleSiliconMac, publicIndex) {
		word := strings.TrimSuffix(strings.TrimPrefix(source.Address, "https://"), ".test/simple")
		for name, is := range map[string]bool{"explicit": source.Explicit, "links": source.Links, "pooled": source.Pooled, "replaces": source.Replaces} {
			if is {
				word += " " + name
			}
		}
		fields := strings.Fields(word)
		slices.Sort(fields[1:])
		if word = strings.Join(fields, " "); source.Assigned != nil {
			word += fmt.Sprint(" for ", source.Assigned)
		}
		for _, name := range []string{"a", "b", "numpy"} {
			if slices.Contains(source.Except, name) {
				word += " not " + name
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, "; ")
}

func TestIndexesAreSearchedAsTheFilesOwnToolWould(t *testing.T) {
	const uv, poetry = "[project]\nname = 'x'\ndependencies = ['a', 'b']\n", "[tool.poetry.dependencies]\na = {version = '*', source = 'one'}\nb = '*'\n"
	index := func(table, name, more string) string {
		return fmt.Sprintf("[[%s]]\nname = '%s'\nurl = 'https://%[2]s.test/simple'\n%s\n", table, name, more)
	}
	locked := func(name, registry string) string {
		return fmt.Sprintf("[[package]]\nname = '%s'\nversion = '1'\nsource = {registry = 'https://%s.test/simple'}\n", name, registry)
	}
	for _, c := range [][3]string{
		{"requirements.txt", "-i https://one.test/simple\na", "one pooled replaces"},
		{"requirements.txt", "-i https://one.test/simple\n--extra-index-url https://public.test/simple/\na", "one pooled"},
		{"requirements.txt", "-i https://public.test/simple\na", ""},
		{"requirements.txt", "--no-index\n-f https://one.test/simple\na", "one links pooled replaces"},
		{"requirements.txt", "-i https://one.test/whl/cu121\n-f https://two.test/whl/torch_stable.html\na", ""},
		{"requirements.txt", "--extra-index-url https://nvidia-team.test/whl/simple\na", "nvidia-team.test/whl/simple pooled"},
		{"pyproject.toml", uv + index("tool.uv.index", "one", "default = true") + index("tool.uv.index", "two", ""), "two; one replaces"},
		{"pyproject.toml", uv + "[tool.uv.sources]\na = {index = 'one'}\nb = {index = 'two', marker = \"os_name == 'nt'\"}\n" +
			index("tool.uv.index", "one", "explicit = true") + index("tool.uv.index", "two", "explicit = true"), "one explicit for [a]"},
		{"pyproject.toml", uv + "[tool.uv.sources]\nb = {index = 'public'}\n" + index("tool.uv.index", "one", "") + index("tool.uv.index", "public", "explicit = true"), "one not b"},
		{"pyproject.toml", poetry + index("tool.poetry.source", "one", "priority = 'explicit'") + index("tool.poetry.source", "two", ""), "two pooled replaces; one explicit for [a]"},
		{"pyproject.toml", poetry + index("tool.poetry.source", "one", "") + "[[tool.poetry.source]]\nname = 'PyPI'", "one pooled for [a]"},
		{"Pipfile", "[[source]]\nname = 'pypi'\nurl = 'https://one.test/simple'\n" + index("source", "two", "") + "[packages]\na = '*'\nb = {index = 'two'}", "one replaces; two explicit for [b]"},
		{"Pipfile.lock", `{"_meta": {"pipfile-spec": 6, "sources": [{"name": "pypi", "url": "https://public.test/simple"}, {"name": "x", "url": "https://one.test/simple"}]},` +
			`"default": {"a": {"version": "==1", "index": "x"}, "b": {"version": "==1", "index": "pypi"}}}`, "one explicit for [a] not b"},
		{"uv.lock", "version = 1\nrevision = 1\n[manifest]\nrequirements = [{name = 'a'}, {name = 'b'}]\n" + locked("a", "one") + locked("b", "one"), "one explicit for [a b]"},
		{"run.py", "import os\nos.system('pip install -i https://one.test/simple a')\nos.system('pip install b')", "one pooled for [a] not b not numpy"},
	} {
		if got := sourcesOf(t, map[string]string{c[0]: c[1]}); got != c[2] {
			t.Errorf("%s\n%s\ngave %q, want %q", c[0], c[1], got, c[2])
		}
	}
	if got := sourcesOf(t, map[string]string{"pyproject.toml": uv, "uv.toml": index("index", "one", "")}); got != "one" {
		t.Errorf("uv.toml gave %q", got)
	}
}

func TestAPackageOfADroppedIndexIsTakenElsewhereOnlyIfItIsWellKnown(t *testing.T) {
	got := fates(t, "pyproject.toml", `[project]
		dependencies = ["torchvision==1", "acme-kernels==1"]
		[tool.uv]
		sources = {torchvision = {index = "cuda"}, acme-kernels = {index = "cuda"}}
		index = [{name = "cuda", url = "https://one.test/whl/cu121", explicit = true}]`)
	if want := []string{"kept torchvision 1", "manual", "dropped"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheHashesOfTheReleaseThatIsInstalledCount(t *testing.T) {
	input, _ := translated(t, "m4", "", "requirements.txt", `tqdm==4.67.0 \
		--hash=sha256:aa --hash sha512:BB --hash=md5:cc
		torch==2.2.2+cu121 --hash=sha256:dd
		faiss-gpu==1 --hash=sha256:ee
		https://files.test/lib-1.0.tar.gz --hash=sha256:ff`).Start()
	if got := fmt.Sprint(input.Spec.Hashes, input.Changed[len(input.Changed)-1].Hashes); got != "map[tqdm==4.67.0:[sha256:aa sha512:bb]] [sha256:ff]" {
		t.Errorf("got %s", got)
	}
	for file, content := range map[string]string{
		"uv.lock": "version = 1\nrevision = 1\n[manifest]\nrequirements = [{name = 'tqdm'}]\n[[package]]\nname = 'tqdm'\nversion = '4.67.0'\n" +
			"sdist = {hash = 'sha256:aa'}\nwheels = [{hash = 'sha256:bb'}]",
		"pylock.toml":  "[[packages]]\nname = 'tqdm'\nversion = '4.67.0'\nsdist = {hashes = {sha256 = 'aa'}}\nwheels = [{hashes = {sha256 = 'bb'}}]",
		"poetry.lock":  "[[package]]\nname = 'tqdm'\nversion = '4.67.0'\npython-versions = '*'\nfiles = [{hash = 'sha256:aa'}, {hash = 'sha256:bb'}]",
		"Pipfile.lock": `{"_meta": {"pipfile-spec": 6}, "default": {"tqdm": {"version": "==4.67.0", "hashes": ["sha256:aa", "sha256:bb"]}}}`,
	} {
		if input, _ := translated(t, "m4", "", file, content).Start(); fmt.Sprint(input.Spec.Hashes) != "map[tqdm==4.67.0:[sha256:aa sha256:bb]]" {
			t.Errorf("%s gave %v", file, input.Spec.Hashes)
		}
	}
}

func TestAGuessIsInstalledOnlyOnceItIsChosen(t *testing.T) {
	translation := translated(t, "m4", "", "train.py", "import tqdm\nimport rare\n")
	input, _ := translation.Start()
	line := translation.Account(input.Previous, input.Spec, resolve.Fitted{})[1]
	if len(input.Changed) != 1 || line.Outcome != report.Manual || !line.Guess || !strings.Contains(line.Reason, "--guess rare") {
		t.Errorf("it asks for %v, and says %+v", input.Changed, line)
	}
	in := translation.in
	in.Guesses = []string{"rare"}
	translation, _ = Project(in)
	if input, _ = translation.Start(); len(input.Changed) != 2 {
		t.Errorf("it asks for %v", input.Changed)
	}
}
