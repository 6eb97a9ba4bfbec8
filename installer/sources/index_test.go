package sources

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/installer/store"
)

func TestWheelsAreFoundOnMirrorsAndInFolders(t *testing.T) {
	const name = "a-1+cpu-py3-none-any.whl"
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<a href="../../f/a-0-py3-none-any.whl">x</a><a data-x="y" href="../../f/a-1%2Bcpu-py3-none-any.whl#sha256=0">y</a>`)
	}))
	defer mirror.Close()
	withLogin := strings.Replace(mirror.URL, "://", "://u:p@", 1)
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, name), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for page, want := range map[string]string{
		withLogin + "/index/a/": withLogin + "/f/a-1%2Bcpu-py3-none-any.whl",
		folder:                  "file://" + folder + "/" + name,
	} {
		if got, err := findOnPage(t.Context(), mirror.Client(), page, name); err != nil || got != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
		if _, err := findOnPage(t.Context(), mirror.Client(), page, "b.whl"); !errors.Is(err, store.ErrNotOffered) {
			t.Errorf("an absent file gave %v", err)
		}
	}
}
