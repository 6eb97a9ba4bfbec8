package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestLinesOfRequirements(t *testing.T) {
	for text, want := range map[string]string{
		"Scikit_Learn [alldeps] >= 1.3 , <2  # models":                    "pip scikit-learn[alldeps]>=1.3,<2",
		"numpy\t==\t1.26.4 \\\n  --hash=sha256:aa \\\n  --hash sha256:bb": "pip numpy==1.26.4",
		"torch==2.1.0+cu121;sys_platform=='linux'":                        "pip torch==2.1.0+cu121 ; sys_platform=='linux'",
		"six>=1.9.*":                                    "pip six>=1.9",
		"six b==2 -f https://x.test/links.html":         "pip six\npip b==2\nindex @https://x.test/links.html",
		"--index-url=https://x.test/s --pre":            "index @https://x.test/s\noption --pre",
		"-f ./wheels":                                   "index @./wheels",
		"-e.[train]":                                    "direct [train] @. editable",
		`libs\mine`:                                     "direct @./libs/mine",
		"-e git+https://x.test/a.git@v1#egg=A_b":        "direct a-b @git+https://x.test/a.git@v1#egg=A_b editable",
		"a[b] @ git+ssh://git@x.test/a ; os_name=='nt'": "direct a[b] @git+ssh://git@x.test/a ; os_name=='nt'",
		"https://x.test/torch-2.1.0%2Bcu118-cp310-cp310-linux_x86_64.whl":                 "direct torch==2.1.0+cu118 @https://x.test/torch-2.1.0%2Bcu118-cp310-cp310-linux_x86_64.whl",
		"six @ file:///C:/ci/six%201/work":                                                "direct six @/C:/ci/six 1/work",
		"six @ file:///b/six-1.16.0-py3-none-any.whl#sha256=aa":                           "direct six==1.16.0 @/b/six-1.16.0-py3-none-any.whl",
		"Package  Version\n-------  -------\nPyYAML   6.0.1\nmine 0.1 /src/mine":          "pip pyyaml==6.0.1\npip mine==0.1",
		"# Name  Version  Build  Channel\nzlib 1.3 h1_0 conda-forge\nA_b 2.0 pypi_0 pypi": "conda zlib==1.3 build h1_0 @conda-forge\npip a-b==2.0",
		"_mutex=0.1=main\ntorch=2.1.0+cu118=pypi_0":                                       "conda _mutex==0.1 build main\npip torch==2.1.0+cu118",
		"a=1\nb=2.0\nc=3": "conda a==1.*\nconda b==2.0.*\nconda c==3.*",
		"@EXPLICIT\nhttps://x.test/forge/linux-64/py-lief-0.12-h1_0.conda#aa": "conda py-lief==0.12 build h1_0 @https://x.test/forge",
	} {
		t.Run(text, func(t *testing.T) {
			expect(t, files{"requirements.txt": "\n" + text + "\nlast"}, want+"\n"+lastOf(want))
		})
	}
}

// lastOf gives what a bare name is in a list of conda's, or in one of pip's.
func lastOf(lines string) string {
	if strings.HasPrefix(lines, "conda") {
		return "conda last"
	}
	return "pip last"
}

func TestABadLineIsNamedAndSinksNothing(t *testing.T) {
	t.Setenv("VERSION", "9.9")
	for text, problem := range map[string]string{
		"numpy = 1.2":               "Write numpy==1.2.",
		"numpy 1.2":                 "Write numpy==1.2.",
		"numpy=>1.2":                "Write numpy>=1.2.",
		"numpy==one":                "Its version cannot be read",
		"numpy==${VERSION}":         "variable",
		"pip install numpy==1.2":    "This is a command",
		"numpy==1.2 is needed":      "not a package",
		"numpy; linux":              "condition",
		"=======":                   "conflict",
		"--frobnicate":              "no such option",
		"-i":                        "needs an address",
		"-e":                        "address or path",
		"-r":                        "missing",
		"-r absent.txt":             "absent.txt does not exist",
		"-r requirements.txt":       "includes itself",
		"-r https://x.test/all.txt": "not fetched",
		"-r pipe":                   "not a file",
	} {
		dir := write(t, files{"requirements.txt": "a \\\n ==1\n" + text + "\nb==2"})
		must(t, syscall.Mkfifo(dir+"/pipe", 0o600))
		p := mustRead(t, dir)
		expectLines(t, p, "pip a==1\nunreadable requirements.txt, line 3\npip b==2")
		expectIn(t, p.Lines[1], problem, "Text:"+text)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# café\nnumpy==2.0.2\n\tpandas\u00a0>=2\n"
	encode := func(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
		saved, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return saved
	}
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r"), "# caf\xe9\nnumpy==2.0.2 # \xe9\npandas>=2",
		encode(unicode.LittleEndian, unicode.UseBOM, text), encode(unicode.BigEndian, unicode.UseBOM, text)} {
		expect(t, files{"Requirements.TXT": saved}, "pip numpy==2.0.2\npip pandas>=2")
	}
	expect(t, files{"environment.yml": "# caf\xe9\ndependencies: [a]"}, "conda a")
	expect(t, files{"pyproject.toml": "[project] # caf\xe9\ndependencies = ['a']"}, "pip a")
	for _, saved := range []string{"pandas\xa0>=2", encode(unicode.BigEndian, unicode.IgnoreBOM, text),
		"numpy==2.0.2\r\n" + encode(unicode.LittleEndian, unicode.IgnoreBOM, "pandas>=2\n")} {
		_, err := Read(write(t, files{"requirements.txt": saved}))
		expectIn(t, err, "as UTF-8")
	}
}

func TestLimitsOnLines(t *testing.T) {
	expect(t, files{"requirements.txt": strings.Repeat("a", MaxLineBytes+1) + "\nb" + strings.Repeat(" \\\n --hash=sha256:aa", 1000)},
		"unreadable requirements.txt, line 1\npip b")
	p, err := ReadList(write(t, files{"list": strings.Repeat("a\n", MaxLines+1)}) + "/list")
	if must(t, err); len(p.Lines) != MaxLines {
		t.Error(len(p.Lines))
	}
	expectIn(t, p.Notes, "Only the first 20000")
}

func TestIncludes(t *testing.T) {
	p := expect(t, files{"requirements.txt": "-r sub/a.txt\n-r sub/a.txt\n-c pins.txt", "sub/a.txt": "a\n-r b.txt\n-r ../requirements.txt",
		"sub/b.txt": "b", "pins.txt": "c<2"}, `
		option -r sub/a.txt
		pip a
		option -r b.txt
		pip b
		unreadable sub/a.txt, line 3
		option -r sub/a.txt
		option -c pins.txt
		constraint c<2`)
	if len(p.Read) != 4 || len(p.Files) != 1 {
		t.Error(p.Files, p.Read)
	}
	deep := files{"requirements.txt": "a\n-r 1"}
	for i := 1; i < 20; i++ {
		deep[fmt.Sprint(i)] = fmt.Sprintf("-r %d", i+1)
	}
	expectIn(t, mustRead(t, write(t, deep)).Lines, "11 is more than 10 includes deep")
}

func TestFilesOutsideTheFolderAreNotShown(t *testing.T) {
	dir := write(t, files{"../diary.txt": "private-word\nprivate words", "../base.txt": "b", "../code.py": "import private",
		"requirements.txt": "a\n-r ../diary.txt\n-c link.txt\n-r up/diary.txt"})
	for link, target := range map[string]string{"link.txt": "../diary.txt", "up": "..", "main.py": "../code.py", "requirements-mac.txt": "../diary.txt"} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	list, err := ReadList(dir + "/requirements.txt")
	must(t, err)
	for _, p := range []*Project{mustRead(t, dir), mustRead(t, dir+"/requirements.txt"), list} {
		if text := fmt.Sprintf("%+v", *p); strings.Contains(text, "private") || p.Lines[1].Kind != Unreadable {
			t.Error(text)
		}
	}
	must(t, os.WriteFile(dir+"/more.txt", []byte("-r ../base.txt"), 0o644))
	list, err = ReadList(dir + "/more.txt")
	must(t, err)
	expectLines(t, list, "option -r ../base.txt\npip b")
	expectLines(t, mustRead(t, dir+"/more.txt", dir+"/../base.txt"), "option -r ../base.txt\npip b")
}

func TestAnExampleMayIncludeItsRepositorysList(t *testing.T) {
	dir := write(t, files{".git/HEAD": "", "requirements.txt": "a", "examples/x/requirements.txt": "-r ../../requirements.txt"})
	expectLines(t, mustRead(t, dir+"/examples/x"), "option -r ../../requirements.txt\npip a")
}

func TestPasswordsAreNotShown(t *testing.T) {
	secret := "hun" + "ter2"
	p := mustRead(t, write(t, files{"requirements.txt": strings.ReplaceAll(
		"a\n-i https://me:S@x.test/s\n-r https://S@x.test/r.txt\nb @ https://x.test/b.zip?token=S\nsee https://me:S@x.test", "S", secret)}))
	for _, line := range p.Lines {
		if strings.Contains(line.Text+line.Problem, secret) {
			t.Errorf("%+v", line)
		}
	}
	expectIn(t, p.Lines[1].Place, secret)
}
