package address

import "testing"

func TestALoginGoesAndTheRestStays(t *testing.T) {
	for given, want := range map[string]string{
		"https://ann:pw@host.test/k/simple?t=1":              "https://host.test/k/simple?t=1",
		"https://ann@work:p/w#@host.test/x.whl":              "https://host.test/x.whl",
		"lib @ git+https://pw@host.test/lib@v1 ; os_name":    "lib @ git+https://host.test/lib@v1 ; os_name",
		"git+ssh://git:pw@host.test/lib.git@v1":              "git+ssh://git@host.test/lib.git@v1",
		"git+http://127.0.0.1:8000/lib.git@v1.2":             "git+http://127.0.0.1:8000/lib.git@v1.2",
		"(http://a:b@one.test), and 'http://c:d@two.test/'.": "(http://one.test), and 'http://two.test/'.",
		"ann@host.test": "ann@host.test",
	} {
		if got := WithoutLogin(given); got != want {
			t.Errorf("%s gave %s, want %s", given, got, want)
		}
	}
}

func TestOnlyWhatIsKnownToBeNoSecretIsPublic(t *testing.T) {
	for given, want := range map[string]string{
		"https://ann:pw@host.test/sesame/simple/":                  "https://host.test/…/simple/",
		"https://host.test/t/sesame/channel":                       "https://host.test/…/…/…",
		"https://host.test/sesame/lib-1.0.tar.gz?key=a&b#sha256=0": "https://host.test/…/lib-1.0.tar.gz?…#sha256=0",
		"https://host.test/download/sesame":                        "https://host.test/download/…",
		"https://host.test/x.whl?download=true&sesame#sesame":      "https://host.test/x.whl?download=true&…#…",
		"git+https://host.test/a1b2c3d4/lib.git?token=sesame":      "git+https://host.test/…/lib.git?…",
		"https://host.test/my-token/lib/archive/main.zip":          "https://host.test/…/lib/archive/main.zip",
	} {
		if got := Public(given); got != want || IsWhole(got) {
			t.Errorf("%s gave %s, want %s", given, got, want)
		}
	}
	for _, whole := range []string{
		"https://host.test/simple", "http://127.0.0.1:8000/whl/cu118/torch_stable.html", "file:///home/ann/wheels",
		"git+https://host.test/team3/tokenizers.git@feature/x#egg=lib&subdirectory=py", "git+ssh://git@host.test/team/lib.git",
		"https://host.test/team/models/releases/download/en_core-3.7.1/en_core-3.7.1-py3-none-any.whl",
		"https://host.test/team/lib/archive/0123456789abcdef0123456789abcdef01234567.zip",
		"https://host.test/files/my_lib/1.2/my-lib-1.2.tar.gz",
	} {
		if got := Public(whole); got != whole {
			t.Errorf("%s gave %s", whole, got)
		}
	}
}
