package translate

import (
	"strings"
	"testing"

	"metalready/installer/resolve"
)

func TestAThirdPartysPortIsNamedAndNeverAskedFor(t *testing.T) {
	for name, port := range map[string]string{"decord": "decord2", "mamba-ssm": "mamba-ssm-macos", "flash-attn": "mtlflashattn"} {
		translation := translated(t, "m4", "", "requirements.txt", name)
		input, err := translation.Start()
		if err != nil {
			t.Fatal(err)
		}
		for _, request := range input.Changed {
			if request.Name != name {
				t.Errorf("%s asks for %s", name, request)
			}
		}
		line := translation.Account(input.Previous, input.Spec, resolve.Fitted{})[0]
		if !strings.Contains(line.Reason, port) {
			t.Errorf("%s gets the reason %q", name, line.Reason)
		}
	}
}
