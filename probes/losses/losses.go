// Package losses follows a training's loss in the lines that it prints, in bounded memory.
package losses

import (
	"math"
	"slices"
)

const (
	mostPoints = 256 // of one curve
	mostKinds  = 32
)

// Point is the mean of some readings that follow each other.
type Point struct {
	At    float64 // counts the lines that gave a loss, since few programs print a step that can be trusted
	Value float64
}

// Curve is the course of one loss.
type Curve struct {
	Name   string  // as the program prints it, in lower case
	Points []Point // of the finite readings
	Latest float64 // may be NaN or infinite
	Part   bool    // it is one term of the loss, or one network's
}

// Tracker collects the losses of one program. Its zero value is ready.
type Tracker struct {
	series []*series
	lines  int
}

// Read takes a line without escape sequences. A progress bar repeats its loss each time that it
// is redrawn, so there only a new value counts.
func (t *Tracker) Read(line []byte, redrawn bool) {
	at := t.lines + 1
	for _, found := range read(line) {
		s := t.seriesOf(found.kind)
		if s.lastLine == at || redrawn && s.repeats(found.value) {
			continue
		}
		s.add(at, found.value)
		t.lines = at
	}
}

// Lines is how many lines have given a loss. The curves change only when it does.
func (t *Tracker) Lines() int { return t.lines }

// Training gives the loss on the training data, or nil.
func (t *Tracker) Training() *Curve { return t.best(func(k kind) bool { return !k.heldOut }) }

// HeldOut gives the loss on the validation or test data, or nil.
func (t *Tracker) HeldOut() *Curve { return t.best(func(k kind) bool { return k.heldOut }) }

func (t *Tracker) best(wanted func(kind) bool) *Curve {
	var best *series
	for _, s := range t.series {
		// A part that never changes may be a setting, such as "aux_loss=0.4".
		credible := !s.part || s.varies
		if wanted(s.kind) && credible && (best == nil || s.outranks(best)) {
			best = s
		}
	}
	if best == nil {
		return nil
	}
	return &Curve{Name: best.name, Points: slices.Clone(best.points), Latest: best.latest, Part: best.part}
}

func (t *Tracker) seriesOf(k kind) *series {
	index := slices.IndexFunc(t.series, func(s *series) bool { return s.kind == k })
	if index >= 0 {
		return t.series[index]
	}
	if len(t.series) == mostKinds {
		t.dropOne()
	}
	t.series = append(t.series, &series{kind: k, perPoint: 1})
	return t.series[len(t.series)-1]
}

// dropOne makes room, at the cost of the part that was printed least. Settings and prose give many such names.
func (t *Tracker) dropOne() {
	least := 0
	for i, s := range t.series {
		other := t.series[least]
		if s.part && !other.part || s.part == other.part && s.count <= other.count {
			least = i
		}
	}
	t.series = slices.Delete(t.series, least, least+1)
}

type series struct {
	kind
	count    int
	latest   float64
	lastLine int
	varies   bool

	points   []Point
	perPoint int // readings in each point but the last
	inLast   int
}

// outranks prefers a whole loss to a part, and then the one that is printed more often. One
// reading is no curve, so a summary or a setting does not displace a part that has a course.
func (s *series) outranks(other *series) bool {
	if s.part != other.part && min(s.count, other.count) > 1 {
		return other.part
	}
	return s.count > other.count
}

func (s *series) repeats(value float64) bool {
	return s.count > 0 && math.Float64bits(value) == math.Float64bits(s.latest)
}

func (s *series) add(line int, value float64) {
	s.varies = s.varies || s.count > 0 && !s.repeats(value)
	s.count++
	s.latest, s.lastLine = value, line
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return
	}
	if len(s.points) == 0 || s.inLast == s.perPoint {
		if len(s.points) == mostPoints {
			s.halve()
		}
		s.points, s.inLast = append(s.points, Point{}), 0
	}
	s.inLast++
	last := &s.points[len(s.points)-1]
	*last = last.towards(Point{float64(line), value}, 1/float64(s.inLast))
}

func (s *series) halve() {
	for i := range len(s.points) / 2 {
		s.points[i] = s.points[2*i].towards(s.points[2*i+1], 0.5)
	}
	s.points = s.points[:len(s.points)/2]
	s.perPoint *= 2
}

func (p Point) towards(other Point, share float64) Point {
	return Point{p.At*(1-share) + other.At*share, p.Value*(1-share) + other.Value*share}
}
