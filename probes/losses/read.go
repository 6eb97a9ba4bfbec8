package losses

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// reading is one loss in a line.
type reading struct {
	kind
	value float64
}

// kind tells one loss from the others that a program prints.
type kind struct {
	name    string // as printed, in lower case, such as "val_loss" or "train loss"
	heldOut bool   // it is of validation or test data
	part    bool   // it is one term of the loss or one network's, such as "kl_loss"
}

// The words that may be in a loss's name. Any other makes it a part.
var (
	trainingWords = []string{"train", "training", "trn", "tr"}
	heldOutWords  = []string{"val", "valid", "validation", "validating", "eval", "evaluation", "evaluating", "test", "testing", "dev"}
	wholeWords    = []string{"loss", "avg", "average", "mean", "total", "running", "current", "step", "batch", "iter", "epoch", "value", "the"}
	// These make it a setting, or a record of the past.
	otherWords = []string{
		"scale", "scaler", "scaling", "weight", "weights", "coef", "coeff", "lambda", "alpha", "beta", "gamma", "factor", "ratio",
		"margin", "threshold", "patience", "delta", "fn", "type", "time", "best", "min", "minimum", "max", "lowest", "previous",
		"target", "stop", "packet",
	}
)

// afterName matches what follows a loss's name, up to the end of its value.
var afterName = regexp.MustCompile(`^['"]?` +
	`(?: ?[(\[](?P<aside>[a-z]+)[)\]])?` + // loss (train): 0.5
	`(?: (?:at|after|in|for|on) [a-z -]{0,20}?\d+(?:/\d+)?(?: [a-z]+)?)?` + // loss after 20 steps: 0.5
	`(?P<sign>\s*[:=]\s*| is:? +|\s+)` +
	`(?:['"\[]|(?:tf\.)?tensor\(\[?|array\(|np\.float\d+\()?` +
	`(?P<value>-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|-?inf)` +
	`(?:\.0\b)?`) // Lightning pads nan to nan.0

var asideGroup, signGroup, valueGroup = afterName.SubexpIndex("aside"), afterName.SubexpIndex("sign"), afterName.SubexpIndex("value")

// moreThanANumber matches what makes a number the start of a word, a share, a file's name or a line of code.
var moreThanANumber = regexp.MustCompile(`^(?:[a-z_%]|\.\w|-\S*\.[a-z]|/\d| ?\*+ ?[a-z(]+[\w.]*(?:$|[ (),])| \+ [a-z(])`)

// restOfAFormula matches the end of "loss = 1 - dice(x)" in a traceback, but not of "loss = 0.5 - acc = 0.9".
var restOfAFormula = regexp.MustCompile(`^ [-/] [a-z(][^:=]*$`)

// namesALoss matches "val_loss", "mseloss" and "lossd", but not "blossom" or "lossy".
var namesALoss = regexp.MustCompile(`loss(?:es|[a-xz]|\d+)?(?:$|[_/])`)

// read gives the losses in a line of output.
func read(line []byte) []reading {
	if !bytes.Contains(line, []byte("oss")) && !bytes.Contains(line, []byte("OSS")) {
		return nil
	}
	text := withoutCutEnd(strings.ToLower(string(line)))
	var readings []reading
	var previous string // the word before, if only spaces are between
	heldOut := false    // what the line has last said of its data, as in "Test set: Average loss: 0.1"
	for text != "" {
		var gap, word string
		gap, word, text = cutWord(text)
		if strings.TrimSpace(gap) != "" {
			previous = ""
		}
		heldOut = isHeldOut(word, heldOut)
		if strings.Contains(word, "loss") && namesALoss.MatchString(word) {
			found, ok := readOne(previous, word, text, heldOut)
			if ok {
				readings = append(readings, found)
			}
		}
		previous = word
	}
	return readings
}

// withoutCutEnd drops the last figure of a tqdm bar that was cut at the terminal's edge, where
// 2.5e-4 may have become 2.5.
func withoutCutEnd(text string) string {
	open, comma := strings.LastIndex(text, " ["), strings.LastIndex(text, ", ")
	if open >= 0 && comma > open && !strings.Contains(text[open:], "]") {
		return text[:comma]
	}
	return text
}

// cutWord gives the next word, with what is before and after it. One such as "train/loss_step" stays whole.
func cutWord(text string) (gap, word, rest string) {
	inside := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '/' }
	start := strings.IndexFunc(text, inside)
	if start < 0 {
		return text, "", ""
	}
	rest = strings.TrimLeftFunc(text[start:], inside)
	return text[:start], text[start : len(text)-len(rest)], rest
}

func isHeldOut(word string, otherwise bool) bool {
	return slices.Contains(heldOutWords, word) || otherwise && !slices.Contains(trainingWords, word)
}

func isUsual(word string) bool {
	return slices.Contains(wholeWords, word) || slices.Contains(trainingWords, word) || slices.Contains(heldOutWords, word)
}

// readOne reads the loss that a word names, from the text after it.
func readOne(previous, name, rest string, heldOut bool) (reading, bool) {
	match := afterName.FindStringSubmatch(rest)
	if match == nil || moreThanANumber.MatchString(rest[len(match[0]):]) {
		return reading{}, false
	}
	value, err := strconv.ParseFloat(match[valueGroup], 64)
	_, notWhole := strconv.Atoi(match[valueGroup])
	isProse := notWhole == nil && strings.TrimSpace(match[signGroup]) == "" // "plotting the loss 3 times"
	isCode := match[signGroup] == " = " && restOfAFormula.MatchString(rest[len(match[0]):])
	if err != nil || isProse || isCode {
		return reading{}, false
	}

	words := strings.FieldsFunc(strings.ReplaceAll(name, "loss", "_loss"), func(r rune) bool { return r == '_' || r == '/' })
	if len(words) == 1 && previous != "" && !strings.ContainsAny(previous, "0123456789") {
		words, name = append([]string{previous}, words...), previous+" "+name
	}
	if aside := match[asideGroup]; aside != "" {
		words, name = append(words, aside), name+" ("+aside+")"
	}
	found := reading{kind{name: name, heldOut: heldOut}, value}
	for _, word := range words {
		if slices.Contains(otherWords, word) {
			return reading{}, false
		}
		found.heldOut = isHeldOut(word, found.heldOut)
		found.part = found.part || !isUsual(word)
	}
	return found, true
}
