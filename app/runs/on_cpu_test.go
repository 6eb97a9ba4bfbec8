package runs

import (
	"slices"
	"testing"
)

func TestOperationsAreTakenAsPyTorchSpellsThem(t *testing.T) {
	got, err := operationNames([]string{"aten::mm.out", "torch.ops.aten.addcdiv_.default", " mm", "torch.nn.functional.silu", "torchvision::nms"})
	if want := []string{"mm", "addcdiv_", "silu", "torchvision::nms"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("%v %v", got, err)
	}
	for _, bad := range []string{"", "mm lstm", "../x"} {
		if _, err := operationNames([]string{bad}); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}
