package spec

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestALoginIsUsedButNeitherShownNorStored(t *testing.T) {
	secret := "open" + "sesame"
	for typed, want := range map[string]string{
		"https://ann:" + secret + "@host.test/x.whl":         "https://host.test/x.whl",
		"https://ann@work:" + secret + "@host.test/x.whl":    "https://host.test/x.whl",
		"lib @ git+https://" + secret + "@host.test/lib@v1":  "git+https://host.test/lib@v1",
		"git+ssh://git:" + secret + "@host.test/lib.git@v1":  "git+ssh://git@host.test/lib.git@v1",
		"git+https://ann:a#" + secret + "@host.test/lib.git": "git+https://host.test/lib.git",
	} {
		request, _, err := ParsePip(typed, "", false)
		data, _ := json.Marshal(Spec{Asked: []Request{request}, Project: &Project{Asked: []string{request.Line}}})
		if err != nil || !strings.Contains(request.Line, secret) || request.String() != want || strings.Count(string(data), `"`+want+`"`) != 2 {
			t.Errorf("%s gave %v, %s and %s", want, err, request, data)
		}
		if _, _, err := ParsePip(typed, "", true); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("as an editable one, %s gave %v", want, err)
		}
	}
}
