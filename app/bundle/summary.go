package bundle

import (
	"fmt"
	"strings"

	"metalready/assets"
	"metalready/probes/model/report"
)

// summary is the text to paste into a forum. All that came from outside stands in code
// blocks, where it cannot turn into links, images or mentions.
func summary(redactor *Redactor, r *report.Report, lastLog string) string {
	text := fmt.Sprintf("## MetalReady %s: %s\n", assets.Version, r.Verdict.Word())
	section := func(title string, lines ...string) {
		if len(lines) == 0 {
			return
		}
		body := redactor.Redact(strings.Join(lines, "\n"))
		fence := "```"
		for strings.Contains(body, fence) {
			fence += "`"
		}
		text += fmt.Sprintf("\n**%s**\n\n%stext\n%s\n%s\n", title, fence, body, fence)
	}
	result := []string{r.Summary}
	for _, check := range r.Checks {
		result = append(result, fmt.Sprintf("%s: %s. %s", check.Heading(), check.Status, check.Detail))
	}
	section("Result", result...)

	var causes, facts []string
	for _, finding := range r.Findings[:min(3, len(r.Findings))] {
		causes = append(causes, fmt.Sprintf("%s [%s]\n  %s", finding.Title, finding.ID, finding.Evidence))
	}
	section("Cause", causes...)
	if r.Machine != nil {
		for _, fact := range r.Machine.Facts() {
			facts = append(facts, fact.Label+": "+fact.Value)
		}
	}
	section("Machine", facts...)
	if r.Env != nil {
		section("Environment", strings.TrimSpace(r.Env.Path+" "+r.Env.Stack), "Python "+r.Env.Python, report.List(r.Env.Packages))
	}
	if lastLog != "" && r.Verdict == report.Fail {
		section("End of the last log", lastLines(redactor, lastLog)...)
	}
	return text
}

// lastLines redacts before it shortens, so that no secret is cut beyond recognition.
func lastLines(redactor *Redactor, path string) []string {
	const count, width = 15, 200
	log := &Bundle{redactor: redactor}
	if log.AddFile("log", path); len(log.Files) == 0 {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(log.Files[0].Text), "\n")
	lines = lines[max(0, len(lines)-count):]
	for i, line := range lines {
		lines[i] = line[:min(len(line), width)]
	}
	return lines
}
