package procs

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// client is laid out as ioreg prints it on Apple silicon: the usage comes before its creator.
func client(id, pid int, queues ...time.Duration) string {
	var usage []string
	for _, used := range queues {
		usage = append(usage, fmt.Sprintf(`{"API"="Metal","lastSubmittedTime"=5120000000,"accumulatedGPUTime"=%d}`, used))
	}
	return fmt.Sprintf(`+-o AGXDeviceUserClient  <class AGXDeviceUserClient, id 0x1000%05x, !registered, !matched, active, busy 0, retain 5>
    {
      "AppUsage" = (%s)
      "IOUserClientCreator" = "pid %d, python3.12"
      "CommandQueueCount" = %d
    }

`, id, strings.Join(usage, ","), pid, len(queues))
}

func TestOnlyTheProgramsOwnGPUTimeCounts(t *testing.T) {
	const s = time.Second
	var clock gpuClock
	for i, look := range []struct {
		ioreg string
		since time.Duration
		known bool
	}{
		{"", 0, false},
		{client(1, 710, 500*s) + client(2, 71), 0, true},
		{client(1, 710, 600*s) + client(2, 71, 2*s, s) + client(3, 72, 4*s), 7 * s, true},
		{client(2, 71, 3*s, s), s, true}, // the child has ended
	} {
		if since, known := clock.read(look.ioreg, []int32{71, 72}); since != look.since || known != look.known {
			t.Errorf("look %d: got %v, %v", i, since, known)
		}
	}
	if clock.total != 8*s {
		t.Error(clock.total)
	}
}
