package procs

import (
	"os"
	"testing"

	"metalready/probes/base/system"
	"metalready/probes/sharedtest"
)

func TestTheBusiestGPUIsRead(t *testing.T) {
	const two = `"PerformanceStatistics" = {"Device Utilization %"=3,"In use system memory"=1}
	"PerformanceStatistics" = {"inUseVidMemoryBytes"=900,"GPU Activity(%)"=80}`
	if percent, bytes := GPULoad(two); *percent != 80 || *bytes != 900 {
		t.Errorf("got %v and %v", *percent, *bytes)
	}
	if percent, bytes := GPULoad(`"PerformanceStatistics" = {"recoveryCount"=0}`); percent != nil || bytes != nil {
		t.Error("a fact that is not there was made up")
	}
	const unified = `"PerformanceStatistics" = {"In use system memory (driver)"=0,"Alloc system memory"=8192,"Device Utilization %"=41,"In use system memory"=4096}`
	if percent, bytes := GPULoad(unified); *percent != 41 || *bytes != 4096 {
		t.Errorf("got %v and %v", *percent, *bytes)
	}
	for _, path := range sharedtest.Further("recordings/m1-mbp-ioreg/ioreg-IOAccelerator.txt") {
		recorded, _ := os.ReadFile(path)
		if percent, bytes := GPULoad(string(recorded)); *percent != 7 || *bytes != 481558528 {
			t.Errorf("got %v and %v", *percent, *bytes)
		}
	}
}

func TestAProcessHasALoad(t *testing.T) {
	own := &family{root: int32(os.Getpid())}
	if load := own.load(t.Context(), system.Linux); load.CPUPercent == nil || load.Bytes == nil || *load.Bytes < 1e6 || load.GPUPercent != nil {
		t.Errorf("got %+v", load)
	}
}
