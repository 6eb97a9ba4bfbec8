//go:build !darwin

package child

import (
	"os"
	"strconv"
)

// startedWith gives a process's variables, each ended by a zero byte.
func startedWith(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return data
}
