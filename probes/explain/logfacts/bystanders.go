package logfacts

import "strings"

var (
	// ofWatch matches the files that `metalready run` loads into a program, and deletes after it.
	ofWatch = pattern(`/metalready_watch/|/metalready-run-[^/]+/\w+\.py$`)
	refusal = pattern(`^(.+) needs an NVIDIA GPU, so --cuda-as-mps cannot run it\. (.+)$`)
	// rankLabel starts each line of a traceback, once a process has joined a distributed run.
	rankLabel = pattern(`(?m)^\[rank\d+\]:\x20?`)
	// workerEnded is the line with which torchrun starts its own account of a worker's exception.
	workerEnded = pattern(`(?m)^.*failed \(exitcode: 1\) local_rank`)
)

func isOfWatch(file string) bool { return ofWatch().MatchString(file) }

// withoutLauncher ends a log at the worker's own traceback. torchrun's says only that it failed.
func withoutLauncher(text string) string {
	if strings.Contains(text, "[rank") {
		text = rankLabel().ReplaceAllString(text, "")
	}
	if !strings.Contains(text, "ChildFailedError") {
		return text
	}
	ended := hits(workerEnded, text)
	if len(ended) == 0 {
		return text
	}
	workers := text[:ended[len(ended)-1].start()]
	if !traceback().MatchString(workers) {
		return text
	}
	return workers
}

// addRefusal gives what the redirect of CUDA would not do, and what it advises.
func (e exception) addRefusal(facts Facts) {
	if parts := refusal().FindStringSubmatch(e.message); parts != nil {
		facts["refused"], facts["advice"] = parts[1], parts[2]
	}
}
