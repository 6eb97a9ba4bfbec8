package runs

import (
	"strings"
	"testing"
)

func TestOnlyWhatTheOptionCuresOffersIt(t *testing.T) {
	const offer, none = "offer", ""
	for _, c := range []struct {
		message, want    string
		hadOption, isOld bool
	}{
		{message: "module 'tensorflow' has no attribute 'placeholder'", want: offer},
		{message: "module 'tensorflow._api.v2.train' has no attribute 'Saver'", want: offer},
		{message: "cannot import name 'flags' from 'tensorflow' (/a/b.py)", want: offer},
		{message: "tf.placeholder() is not compatible with eager execution.", want: offer},
		{message: "module 'tensorflow' has no attribute 'div'", isOld: true, want: offer},
		{message: "module 'tensorflow' has no attribute 'misspelt'", want: none},
		{message: "module 'tensorflow' has no attribute 'misspelt'", isOld: true, hadOption: true, want: none},
		{message: "division by zero", isOld: true, want: none},
		{message: "No module named 'tensorflow.contrib'", isOld: true, want: "tf.contrib"},
		{message: "module 'tensorflow.compat.v1' has no attribute 'contrib'", want: "tf.contrib"},
		{message: "tf.contrib was removed from TensorFlow 2", hadOption: true, want: "tf.contrib"},
		{message: "No module named 'tensorflow.examples'", isOld: true, want: "tutorials"},
	} {
		got := none
		cause := tensorFlow1Cause(c.message, c.hadOption, func() bool { return c.isOld })
		if cause != nil {
			got = cause.Title
		}
		if cause != nil && cause.Cures != nil {
			got = offer
		}
		if !strings.Contains(got, c.want) || c.want == none && got != none {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}
