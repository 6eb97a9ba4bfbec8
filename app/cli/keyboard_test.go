package cli

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestCtrlCLeavesARunAndDoesNotReachIt(t *testing.T) {
	for _, key := range leavingKeys {
		var passed string
		hasLeft := false
		passKeys(iotest.OneByteReader(strings.NewReader("Ada\r"+string(key)+"more")), func() { hasLeft = true }, func(keys string) { passed += keys })
		if passed != "Ada\r" || !hasLeft {
			t.Errorf("with %q it got %q, and leaving is %v", key, passed, hasLeft)
		}
	}
}
