package pycode

import (
	"strings"

	"metalready/probes/model/report"
)

var (
	colabFolder     = pattern(`(?:^|[\s"'=])(/content(?:/[^\s"']*)?)(?:$|[\s"'])`)
	aptCommand      = pattern(`(?:^[!%]|[;&|]|\bsudo)\s*(apt(?:-get)?)\s`)
	nvidiaSMICalled = pattern(`(?:^[!%]|[;&|/])\s*nvidia-smi\b`)
)

// judgeColabMagic looks for what only Colab's machines have in a notebook's ! or % line.
func (s *Script) judgeColabMagic(statement Statement, at spot) {
	if mayKnowItsMachine(statement) {
		return
	}
	magic := statement.Magic
	if match := colabFolder().FindStringSubmatch(magic); match != nil {
		s.point(colabPath, at, match[1])
	}
	if match := aptCommand().FindStringSubmatch(magic); match != nil {
		s.point(needsApt, at, match[1])
	}
	if nvidiaSMICalled().MatchString(magic) {
		s.point(needsNvidiaSMI, at, "nvidia-smi")
	}
}

func mayKnowItsMachine(statement Statement) bool {
	return statement.Inside("try", "except", "if", "elif", "else")
}

// judgeColab looks for the same in Python.
func (s *Script) judgeColab(statement Statement, imports []Import, cell int) {
	if mayKnowItsMachine(statement) {
		return
	}
	for _, one := range imports {
		if strings.HasPrefix(one.Path()+".", "google.colab.") {
			s.point(colabModule, spot{cell, statement.Line}, one.Path())
		}
	}
	for i, token := range statement.Tokens {
		at := spot{cell, token.Line}
		switch {
		case token.Kind == String && isColabPath(token.Text, cell) && !statement.At(i-2).Is("route"):
			s.point(colabPath, at, token.Text)
		case token.Is("nvidia") && statement.At(i-1).Is("!") && statement.At(i+2).Is("smi"): // as in info = !nvidia-smi
			s.point(needsNvidiaSMI, at, "nvidia-smi")
		}
	}
}

// isColabPath passes over a bare /content in a script, where it is as likely a part of an address.
func isColabPath(text string, cell int) bool {
	return strings.HasPrefix(text, "/content/") || text == "/content" && cell > 0
}

var colabFindings = []wording{
	{[]trap{colabModule}, report.Finding{
		ID: report.ColabOnly, Title: "The code imports google.colab, which exists only on Colab",
		Cause: "The program stops at that line.",
		Fix: "Take the import out. For drive.mount and files.upload, put the files beside the notebook. " +
			"For userdata.get, read os.environ. For cv2_imshow, use Matplotlib's imshow.",
	}},
	{[]trap{colabPath}, report.Finding{
		ID: report.ColabOnly, Title: "The code uses Colab's folder /content",
		Cause: "There is no such folder here, and a Mac does not let you make one.",
		Fix:   "Download those files from Google Drive into the notebook's folder, and write their paths from there, such as data/train.csv.",
	}},
	{[]trap{needsApt}, report.Finding{
		ID: report.ColabOnly, Title: "The code runs apt-get, which a Mac lacks",
		Cause: "That line fails, and the notebook goes on.",
		Fix:   "Take the line out. Its programs come from conda-forge: those in the table of lines with setup, and any other with `metalready add --conda NAME`.",
	}},
	{[]trap{needsNvidiaSMI}, report.Finding{
		ID: report.ColabOnly, Title: "The code runs nvidia-smi, which needs an NVIDIA GPU",
		Cause: "That line fails, and the notebook goes on.",
		Fix:   "Take the line out. `metalready run` says afterwards whether the GPU was used, and the window charts its load.",
	}},
}
