package runs

import (
	"regexp"
	"slices"
	"strings"

	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/pycode"
)

var (
	lackedName = regexp.MustCompile(`module '(tensorflow[\w.]*)' has no attribute '(\w+)'|` +
		`cannot import name '(\w+)' from '(tensorflow[\w.]*)'|No module named '(tensorflow\.[\w.]+)'`)
	// wantsGraphs matches the errors of code that has compat.v1's names, but not its behaviour.
	wantsGraphs = regexp.MustCompile(`is not compatible with eager execution|The Session graph is empty|` +
		`should be a function when eager execution is enabled`)
)

// nameLackedIn gives the dotted name of TensorFlow's that an error misses, as users write it, or "".
func nameLackedIn(message string) string {
	match := lackedName.FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	name := strings.Trim(match[1]+match[4]+match[5]+"."+match[2]+match[3], ".")
	return strings.Replace(name, "._api.v2", "", 1)
}

// tensorFlow1Cause gives the finding for an error that comes of TensorFlow 1 code, or nil.
// isOld tells whether the program as a whole was written for it.
func tensorFlow1Cause(message string, hadOption bool, isOld func() bool) *report.Finding {
	lacked := nameLackedIn(message)
	var finding report.Finding
	switch {
	case strings.HasPrefix(message, "tf.contrib "), strings.HasPrefix(lacked, "tensorflow.") && strings.HasSuffix(lacked, ".contrib"):
		finding = pycode.ContribFinding
	case strings.HasPrefix(lacked, "tensorflow.examples"):
		finding = report.Finding{
			ID: report.NeedsTensorFlow1, Title: "The code uses TensorFlow 1's tutorials, which are gone",
			Fix: "Load the data with tf.keras.datasets, such as tf.keras.datasets.mnist.load_data().",
		}
	case hadOption:
		return nil
	case wantsGraphs.MatchString(message), lacked != "" && (known.OnlyIn(lacked) == "tensorflow1" || isOld()):
		finding = report.Finding{
			ID: report.NeedsTensorFlow1, Title: "This code was written for TensorFlow 1",
			Cause: "TensorFlow 2 keeps its names and its behaviour in compat.v1.",
			Fix:   "Run it with --tf1, which needs no change to the code.",
			Cures: []report.Action{{ID: report.ActionTF1}},
		}
	default:
		return nil
	}
	finding.Kind, finding.Severity, finding.Evidence = report.Code, report.Fail, message
	return &finding
}

// judgeTensorFlow1 leads the report of a failed run with that cause, in place of the vaguer ones of a log.
func (r running) judgeTensorFlow1(result *report.Report) {
	if result.Exception == nil {
		return
	}
	isOld := func() bool { return project.ReadProgram(r.options.codeFile()).TensorFlow1 != "" }
	cause := tensorFlow1Cause(result.Exception.Message, r.options.TF1, isOld)
	if cause == nil {
		return
	}
	if cause.Cures != nil {
		cause.Cures = []report.Action{r.again(report.ActionTF1)}
	}
	others := slices.DeleteFunc(result.Findings, func(f report.Finding) bool { return f.Certainty != "" })
	result.Findings, result.Next = slices.Insert(others, 0, *cause), slices.Clone(cause.Cures)
	result.Summary = whyItDied(result.Findings, result.Exception, *result.Run)
}
