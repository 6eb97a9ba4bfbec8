package machine

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v3/disk"
	"golang.org/x/sys/unix"

	"metalready/probes/base/child"
	"metalready/probes/base/system"
)

const probeDeadline = 10 * time.Second

// Record runs this machine's probes. It can take seconds, so keep it off the UI thread.
// Free space is measured where home is.
func Record(ctx context.Context, home string) Recording {
	var recording Recording
	if system.Host() == system.Mac {
		recording = recordMac(rawSysctl, func(path string, args ...string) string {
			out, err := child.Runner{}.Output(ctx, child.Command{Path: path, Args: args, Dir: "/", Timeout: probeDeadline})
			if err != nil {
				return ""
			}
			return string(out)
		})
	} else {
		recording = recordLinux()
	}
	if free, ok := FreeDisk(home); ok {
		recording["disk-free.txt"] = strconv.FormatInt(free, 10) + "\n"
	}
	return recording
}

// FreeDisk gives the free bytes of the volume on which path is, or would be made.
func FreeDisk(path string) (int64, bool) {
	for ; ; path = filepath.Dir(path) {
		if usage, err := disk.Usage(path); err == nil {
			return int64(usage.Free), true
		}
		if path == filepath.Dir(path) {
			return 0, false
		}
	}
}

func recordMac(sysctl func(string) ([]byte, error), output func(path string, args ...string) string) Recording {
	recording := Recording{"sysctl.txt": sysctlText(sysctl)}
	var mu sync.Mutex
	var probes sync.WaitGroup
	keep := func(name, text string) {
		mu.Lock()
		defer mu.Unlock()
		if text != "" {
			recording[name] = text
		}
	}
	probes.Go(func() { keep("sw_vers.txt", output("/usr/bin/sw_vers")) })
	probes.Go(func() { keep("ioreg-IOAccelerator.txt", output("/usr/sbin/ioreg", "-rc", "AGXAccelerator", "-d1")) })
	for _, dataType := range []string{"SPHardwareDataType", "SPDisplaysDataType"} {
		probes.Go(func() {
			// The mini level leaves out the serial number and UUIDs.
			args := []string{"-detailLevel", "mini", dataType}
			if text := output("/usr/sbin/system_profiler", append([]string{"-json"}, args...)...); len(jsonItems(text, dataType)) > 0 {
				keep(dataType+".json", text)
			} else {
				keep(dataType+".txt", output("/usr/sbin/system_profiler", args...))
			}
		})
	}
	probes.Wait()
	return recording
}

// sysctlText words in-process readings as the sysctl command would. They must be taken
// in-process, because sysctl.proc_translated describes its caller.
func sysctlText(sysctl func(string) ([]byte, error)) string {
	texts := []string{"machdep.cpu.brand_string", "hw.model", "kern.osproductversion", "kern.osversion"}
	numbers := []string{
		"hw.memsize", "hw.optional.arm64", "hw.optional.x86_64", "hw.optional.avx1_0", "hw.optional.avx2_0",
		"sysctl.proc_translated", "kern.hv_vmm_present",
	}
	for level := range maxCoreTiers {
		texts = append(texts, fmt.Sprintf("hw.perflevel%d.name", level))
		numbers = append(numbers, fmt.Sprintf("hw.perflevel%d.physicalcpu", level))
	}
	var out strings.Builder
	for _, name := range texts {
		if raw, err := sysctl(name); err == nil {
			fmt.Fprintf(&out, "%s: %s\n", name, unix.ByteSliceToString(raw))
		}
	}
	for _, name := range numbers {
		if raw, err := sysctl(name); err == nil && (len(raw) == 4 || len(raw) == 8) {
			var wide [8]byte
			copy(wide[:], raw)
			fmt.Fprintf(&out, "%s: %d\n", name, binary.LittleEndian.Uint64(wide[:]))
		}
	}
	return out.String()
}

func recordLinux() Recording {
	firstCPU, _, _ := strings.Cut(readText("/proc/cpuinfo"), "\n\n")
	recording := Recording{
		"cpuinfo.txt":    firstCPU + "\n",
		"meminfo.txt":    readText("/proc/meminfo"),
		"os-release.txt": readText("/etc/os-release"),
	}
	var name unix.Utsname
	if unix.Uname(&name) == nil {
		text := unix.ByteSliceToString
		recording["uname-a.txt"] = fmt.Sprintf("%s host %s %s\n", text(name.Sysname[:]), text(name.Release[:]), text(name.Machine[:]))
	}
	devices, _ := filepath.Glob("/sys/bus/pci/devices/*")
	for _, device := range devices {
		const displayClass = "0x03"
		if class, _ := os.ReadFile(filepath.Join(device, "class")); strings.HasPrefix(string(class), displayClass) {
			recording["pci-display.txt"] += readText(filepath.Join(device, "vendor"))
		}
	}
	return recording
}

// SystemBuild changes with every update of the system, and so of its GPU libraries. It is
// read in-process, so a first screen can use it.
func SystemBuild() string {
	if build, err := rawSysctl("kern.osversion"); err == nil {
		return unix.ByteSliceToString(build)
	}
	return strings.TrimSpace(readText("/proc/sys/kernel/osrelease"))
}
