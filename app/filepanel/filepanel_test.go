package filepanel

import (
	"context"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/child"
)

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		printed string
		err     error
		want    string
		fails   bool
	}{
		{printed: "/Users/a/my env/\n", want: "/Users/a/my env"},
		{printed: "/Users/a/ends in a space \n", want: "/Users/a/ends in a space "},
		{err: &child.Error{ExitStatus: 1, Tail: "23:71: execution error: Vom Benutzer abgebrochen. (-128)"}},
		{err: &child.Error{ExitStatus: 1, Tail: "execution error: No user interaction allowed. (-1713)"}, fails: true},
		{printed: "missing value\n", fails: true},
	} {
		got, err := Ask(t.Context(), func(context.Context, child.Command) ([]byte, error) { return []byte(c.printed), c.err }, Request{Kind: OpenFolder})
		if got != c.want || (err != nil) != c.fails {
			t.Errorf("%+v gave %q, %v", c, got, err)
		}
	}
}

func TestANameIsNeverPartOfTheScript(t *testing.T) {
	const name = `a" & (do shell script "x") & ".zip`
	var ran child.Command
	_, _ = Ask(t.Context(), func(_ context.Context, c child.Command) ([]byte, error) { ran = c; return nil, nil }, Request{SaveFile, "Save as", name})
	script, arguments := ran.Args[:len(ran.Args)-2], ran.Args[len(ran.Args)-2:]
	if strings.Contains(strings.Join(script, " "), name) || !slices.Equal(arguments, []string{"Save as", name}) {
		t.Errorf("got %q", ran.Args)
	}
}
