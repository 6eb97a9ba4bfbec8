package procs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	clientID      = regexp.MustCompile(`, id (0x[0-9a-f]+)`)
	clientCreator = regexp.MustCompile(`"IOUserClientCreator" = "pid (\d+),`)
	clientTime    = regexp.MustCompile(`"accumulatedGPUTime"=(\d+)`)
)

// gpuClock adds up the time that Apple's GPU has spent on some processes.
type gpuClock struct {
	clients map[string]time.Duration // at the last look
	total   time.Duration
}

// read takes ioreg's list of the GPU's clients, and gives the processes' time since the last look.
// It is not known where no client has a time, as on an Intel Mac.
func (c *gpuClock) read(ioreg string, pids []int32) (since time.Duration, known bool) {
	if c.clients == nil {
		c.clients = map[string]time.Duration{}
	}
	for entry := range strings.SplitSeq(ioreg, "+-o ") {
		id, creator := clientID.FindStringSubmatch(entry), clientCreator.FindStringSubmatch(entry)
		if id == nil || creator == nil {
			continue
		}
		pid, _ := strconv.ParseInt(creator[1], 10, 32)
		if !slices.Contains(pids, int32(pid)) {
			continue
		}
		var used time.Duration
		for _, queue := range clientTime.FindAllStringSubmatch(entry, -1) {
			nanoseconds, _ := strconv.ParseInt(queue[1], 10, 64)
			used += time.Duration(nanoseconds)
		}
		since += max(0, used-c.clients[id[1]])
		c.clients[id[1]] = used
	}
	c.total += since
	return since, clientTime.MatchString(ioreg)
}
