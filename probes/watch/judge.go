package watch

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// noticeableSwap is more than a Mac moves out by itself in the course of a run.
const noticeableSwap = 256 << 20

// Setting is what is known of a run beforehand.
type Setting struct {
	Device string // the one that was asked for, or ""
	MacGPU bool   // the machine has one that frameworks can use
	// Installed has the version of each package in the environment.
	Installed map[string]string
	Machine   machine.Machine
	NoVerify  bool
}

// expectsGPU reports whether it is a fault that a framework lists no GPU.
func (s Setting) expectsGPU(framework *workload.Framework) bool {
	installed := func(name string) string { return s.Installed[name] }
	return s.MacGPU && (framework.GPUPlugins == nil || framework.MeantForGPU(installed))
}

// Account is a run, put into words.
type Account struct {
	Run report.Run
	// Sentence says where the work ran, or is "" if no framework did any.
	Sentence  string
	Findings  []report.Finding
	Notes     []string
	Framework string // the one that worked, or else the first that was imported
	Unwatched bool   // Python never loaded the watch

	MendedBy     string   // the release of PyTorch that mends what was wrong, if one is known to
	MayTraceNaN  bool     // the origin of a NaN is not known, and a traced run would find it
	NoOperations []string // what was to be moved to the CPU, and does not exist
}

func (o *Observed) all(kind string) []event {
	return slices.DeleteFunc(slices.Clone(o.events), func(e event) bool { return e.Event != kind })
}

// Judge says what did the work, and what held it back.
func (o *Observed) Judge(setting Setting) Account {
	a := Account{Run: report.Run{ExitStatus: o.Status, Seconds: o.Took.Seconds(), OnCPU: []report.Detour{}}}
	a.Run.PeakBytes, a.Run.GPUSeconds = max(o.PeakBytes, o.Footprint), o.GPUTime.Seconds()
	if signal := o.FatalSignal(); signal != 0 {
		a.Run.Signal = unix.SignalName(signal)
	}
	for _, e := range o.events {
		a.note(e)
	}
	if a.Unwatched = len(o.events) == 0 && o.isPython && !o.runsNoCode; a.Unwatched {
		a.Notes = append(a.Notes, "This Python did not load MetalReady's watch, so nothing is known of where it computed, and no option of the run took effect. The watch needs Python 3.7 or later.")
	}
	work := o.mainWork()
	if a.Run.Device, a.Run.Trained, a.Framework = work.Device, work.Trained, cmp.Or(work.Framework, a.Framework); work.Device != "" {
		a.Sentence = map[bool]string{true: "Trained", false: "Computed"}[work.Trained] + " on the " + work.Device
	}
	switch gpuSeen := slices.ContainsFunc(o.all("framework"), func(e event) bool { return e.Framework == work.Framework && e.GPU != "" }); {
	case work.Device == report.GPU:
		a.judgeDetours()
	case setting.Device == report.CPU || work.Device == "" || gpuSeen && o.diedEarly(work):
		a.Run.OnCPU = []report.Detour{}
	default:
		a.Run.OnCPU = []report.Detour{}
		a.judgeIdleGPU(gpuSeen, setting)
	}
	if o.Swapped >= noticeableSwap {
		a.Run.SwapBytes = o.Swapped
		a.warn(report.Swapping, report.Limitation, "Memory ran short, so the machine swapped to its disk", "that makes training many times slower",
			"Use a smaller batch or model, or fewer workers, and close other programs.")
	}
	a.judgePace(o.mainPace())
	a.judgeVerification(o, setting)
	return a
}

// diedEarly reports whether the program may have ended before it came to use the GPU: many prepare
// their data, or try their model, on the CPU first.
func (o *Observed) diedEarly(work event) bool { return o.Status != 0 && !work.Trained }

// mainWork picks training before other work, and of those the GPU's. So a model that trained
// on the CPU is not excused by a stray product on the GPU.
func (o *Observed) mainWork() (main event) {
	weight := func(e event) (w int) {
		if e.Trained {
			w = 2
		}
		if e.Device == report.GPU {
			w++
		}
		return w
	}
	for _, e := range o.all("work") {
		if main.Event == "" || weight(e) > weight(main) {
			main = e
		}
	}
	return main
}

func (a *Account) note(e event) {
	detour := report.Detour{Name: e.Name, Place: e.place()}
	switch e.Event {
	case "framework":
		one := report.Package{Name: workload.Named(e.Framework).Title, Version: e.Version}
		if !slices.Contains(a.Run.Frameworks, one) {
			a.Framework, a.Run.Frameworks = cmp.Or(a.Framework, e.Framework), append(a.Run.Frameworks, one)
		}
	case "fallback":
		detour.Reason = whyOnCPU(e)
		a.Run.OnCPU = append(a.Run.OnCPU, detour)
	case "redirect":
		detour.Reason = "sent to " + map[bool]string{true: "MPS", false: "the CPU"}[e.Device == "MPS"]
		a.Run.Redirected = append(a.Run.Redirected, detour)
	case "refused":
		detour.Reason = "it needs an NVIDIA GPU"
		a.warn(report.NeedsCUDA, report.Limitation, e.Name+" cannot be sent to another device", detour.String(), "Turn off the part of the program that uses it.")
	case "memory":
		a.Run.GPUBytes = max(a.Run.GPUBytes, e.Bytes)
	case "guard":
		a.Run.Guarded = true
	case "blind":
		if len(a.Notes) == 0 {
			a.Notes = []string{"Part of this run could not be watched, so the report may lack something (" + e.Framework + ": " + e.Reason + ")."}
		}
	}
}

func whyOnCPU(e event) string {
	owner := cmp.Or(workload.Named(e.Framework).Run.Kernels, "the GPU")
	switch e.Reason {
	case "asked":
		return "the code puts it there"
	case "type":
		return owner + " has no kernel for it in " + cmp.Or(e.Type, "that type")
	}
	return owner + " has no kernel for it"
}

func (a *Account) warn(id string, kind report.Kind, title, evidence, fix string) {
	finding := report.Risky(id, title, evidence, fix)
	finding.Kind = kind
	a.Findings = append(a.Findings, finding)
}

// judgeDetours raises no alarm for what the user put on the CPU on purpose.
func (a *Account) judgeDetours() {
	var names, reasons []string
	for _, detour := range a.Run.OnCPU {
		if detour.Reason == whyOnCPU(event{Reason: "asked"}) {
			continue
		}
		if !slices.Contains(names, detour.Name) {
			names = append(names, detour.Name)
		}
		if !slices.Contains(reasons, detour.Reason) {
			reasons = append(reasons, detour.Reason)
		}
	}
	if names == nil {
		return
	}
	reason := reasons[0]
	if len(names) > 1 {
		reason = strings.Replace(reason, " for it", " for them", 1)
	}
	if len(reasons) > 1 {
		reason = "the GPU has no kernels for them"
	}
	a.Sentence += ", but " + report.Few(names) + " ran on the CPU: " + reason
	a.warn(report.RanOnCPU, report.Limitation, "Part of the work ran on the CPU", report.Few(names),
		"The results are right, but each of those copies its data to the CPU and back. Use other layers, sizes or types there, or compare the time with --device cpu.")
}

func (a *Account) judgeIdleGPU(gpuSeen bool, setting Setting) {
	framework := workload.Named(a.Framework)
	title := framework.Title
	switch {
	case gpuSeen:
		a.Sentence += ", although a GPU was there"
		a.warn(report.GPUNotUsed, report.Code, "The GPU was there, and the program did not use it", title+" lists a GPU, and the work ran on the CPU",
			cmp.Or(framework.Run.IdleGPU, "Take out the line that sets the default device to the CPU."))
	case setting.expectsGPU(framework):
		a.Sentence += ": " + title + " sees no GPU in this environment"
		a.warn(cmp.Or(framework.Run.NoGPU, report.GPUNotUsed), report.Environment,
			title+" cannot use this Mac's GPU here", title+" lists no GPU", "Run `metalready doctor` on the environment, which says why.")
	case setting.Device == report.GPU:
		a.Sentence += ": " + title + " sees no GPU"
		a.warn(report.GPUNotUsed, report.Limitation, "The GPU was asked for, and there is none", title+" lists no GPU", "Leave out --device gpu.")
	}
	if setting.Device == report.GPU {
		a.Findings[len(a.Findings)-1].Severity = report.Fail
	}
}
