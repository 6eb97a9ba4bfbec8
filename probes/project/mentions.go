package project

import (
	"strings"

	"metalready/probes/pep508"
)

var (
	// decoration is Markdown's and HTML's, with the target of a link.
	decoration = pattern("\\]\\([^)]*\\)|https?://\\S+|</?[a-zA-Z][^>]*>|[*`\\[\\]]\\B|\\B[*`\\[]")
	// mention is a name and a version, as in "torch==1.8", "PyTorch (>= 1.8)", "| numpy | 1.21 |" or "Python version 3.8+".
	mention = pattern(`(?i)\b([a-z][\w.-]*?)(?:[\s:|(]+(?:(?:library|package|version|ver\.?|is)[\s:]+)*|-)?` +
		`(==?|[<>~]=?|≥)?\s*v?(\d+(?:\.\d+)+)(\.x)?(\+(?:\W|$)|\)?,? (?:or|and) (?:later|newer|higher|above|greater|up))?`)
)

// takeProse takes the versions that a list, a table or a sentence gives for Python and for what the code imports.
func (in *instructions) takeProse(one passage) {
	if mayInstall().MatchString(one.text) && one.isCode {
		return
	}
	for _, match := range mention().FindAllStringSubmatch(decoration().ReplaceAllString(one.text, ""), -1) {
		word, specifier := pep508.Normalize(match[1]), specifierOf(match[2], match[3], match[5] != "")
		name, isImported := in.imported[word]
		switch {
		case word == "python":
			in.hint(seriesOf(strings.TrimPrefix(specifier, "==")), one.where)
		case isImported && !in.hasList && !in.taken[name]:
			in.taken[name] = true
			in.Lines = append(in.Lines, Line{Kind: Pip, Name: name, Specifier: specifier, Text: name + specifier, Where: one.where, FromProse: true})
			in.noteInstructions(one.where)
		}
	}
}

// specifierOf takes "1.8" for any 1.8, as people mean it.
func specifierOf(operator, version string, orLater bool) string {
	switch {
	case orLater, operator == "≥":
		return ">=" + version
	case strings.Trim(operator, "=") != "":
		return operator + version
	case strings.Count(version, ".") == 1:
		return "==" + version + ".*"
	}
	return "==" + version
}
