package lists

import (
	"slices"
	"strconv"
	"testing"
)

// Callers test the result against nil, and JSON leaves a nil list out.
func TestMapOfNothingIsNil(t *testing.T) {
	if got := Map([]int{}, strconv.Itoa); got != nil {
		t.Errorf("got %#v", got)
	}
}

func TestFindPointsIntoTheList(t *testing.T) {
	numbers := []int{1, 2, 4}
	isEven := func(n int) bool { return n%2 == 0 }
	if Find(numbers, isEven) != &numbers[1] || Find(numbers[:1], isEven) != nil {
		t.Error("it gave a copy, or another item than the first that is wanted")
	}
}

func TestAppendNewKeepsTheOrder(t *testing.T) {
	if got := AppendNew([]int{2, 1}, 3, 1, 3, 0); !slices.Equal(got, []int{2, 1, 3, 0}) {
		t.Errorf("got %v", got)
	}
}
