package logtext

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"unicode/utf8"
)

func phrasesOf(texts ...string) *Phrases {
	p := &Phrases{}
	for _, text := range texts {
		p.Add(text)
	}
	return p
}

func digestOf(t testing.TB, log string) string {
	text, err := Digest(t.Context(), strings.NewReader(log), phrasesOf("rare phrase"), phrasesOf("Error:"))
	if err != nil && !errors.Is(err, ErrBinary) {
		t.Fatal(err)
	}
	return text
}

func TestALongLogKeepsWhatMattersAndStaysShort(t *testing.T) {
	noise, errors := strings.Repeat("step done\n", 100_000), strings.Repeat("KeyError: again\n", 100_000)
	text := digestOf(t, "first\n"+noise+"a rare phrase\n"+noise+errors+"ValueError: the last one\n"+noise+"last\n")
	for _, want := range []string{"first\n", "a rare phrase\n", "ValueError: the last one\n", "done\nlast\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is lost", want)
		}
	}
	if len(text) > 40*BlockSize {
		t.Errorf("%d bytes are kept", len(text))
	}
}

func TestPastingIsUndone(t *testing.T) {
	for pasted, want := range map[string]string{
		"no wheel f\nor tensorf\nlow\nnext":            "no wheel for tensorflow\nnext\n",
		"\x1b]0;title\a\x1b(Ba␛[1mb\x1b]cut off\nnext": "ab\nnext\n",
		"epoch 1 done\nepoch 2 done\nok":               "epoch 1 done\nepoch 2 done\nok\n",
		"> named “a”\r\n> `b`, at last":                "named 'a'\nb, at last\n",
		"\x1b[31mError\x1b[0m │ x":                     "Error   x\n",
		`{"source": ["no"], "traceback": ["a", "bb"]}`: "source\ntraceback\na\nbb\n\n",
	} {
		if got := digestOf(t, pasted); got != want {
			t.Errorf("%q: got %q, want %q", pasted, got, want)
		}
	}
}

type blanks struct{}

func (blanks) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestBinaryAndEndlessInputAreRefused(t *testing.T) {
	program, err := os.Open(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	for want, input := range map[error]io.Reader{ErrBinary: program, ErrTooLarge: blanks{}} {
		if _, err := Digest(t.Context(), input, phrasesOf(), phrasesOf()); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func FuzzDigest(f *testing.F) {
	f.Add("> a\x1b[0m\r\n> b")
	f.Add(`{"source": ["\u12", {"a": "\"\u001b[0m"}], "text": "Error:`)
	f.Fuzz(func(t *testing.T, log string) {
		if text := digestOf(t, log); !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x1b") {
			t.Errorf("%q is not plain", text)
		}
	})
}
