package watch

import (
	"cmp"
	"slices"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// whyUnverified words the reasons that the verifier gives.
var whyUnverified = map[string]string{
	"no-cpu":    "the CPU has no such operation",
	"refused":   "the CPU would not take the same arguments",
	"size":      "too large to repeat",
	"random":    "random, in a way that cannot be compared",
	"ambiguous": "several results would be right",
	"nan":       "the input held NaN",
	"tensor":    "sparse, quantized or otherwise special tensors",
	"compiled":  "compiled code runs as it is",
	"error":     "repeating it failed",
	"release":   "verifying needs release 2.2 or later",
}

// judgeVerification says what was compared with the CPU, and what came of it.
func (a *Account) judgeVerification(o *Observed, setting Setting) {
	v := &a.Run.Verification
	for _, e := range o.all("verified") {
		v.Operations = lists.AppendNew(v.Operations, e.Name)
	}
	slices.Sort(v.Operations)
	tallies := map[int]event{}
	for _, e := range o.all("tally") {
		tallies[e.Process] = e
	}
	isCutShort := false
	for _, tally := range tallies {
		v.Verified += tally.Count
		isCutShort = isCutShort || tally.Reason == "time"
	}
	v.Verified = max(v.Verified, len(v.Operations)) // a crash may come before the first tally

	for _, e := range o.all("unverified") {
		isListed := slices.ContainsFunc(v.NotVerified, func(u report.Unverified) bool { return u.Name == e.Name })
		if !isListed && !slices.Contains(v.Operations, e.Name) {
			v.NotVerified = append(v.NotVerified, report.Unverified{Name: cmp.Or(e.Name, "PyTorch"), Reason: whyUnverified[e.Reason]})
		}
	}
	if isCutShort {
		v.NotVerified = append(v.NotVerified, report.Unverified{Name: "The rest", Reason: "the run ended before there was time for it"})
	}
	for _, e := range o.all("work") {
		one := report.Unverified{Name: workload.Named(e.Framework).Title, Reason: "this run was not verified; only PyTorch's work is compared with the CPU"}
		if e.Framework == verifiable {
			one.Reason = "this run was not verified, as asked"
		}
		if e.Framework != verifiable || setting.NoVerify && e.Device == report.GPU {
			v.NotVerified = lists.AppendNew(v.NotVerified, one)
		}
	}
	a.judgeWrong(o, setting)
	a.judgeNaN(o)
}
