package pycode

import (
	"slices"
	"strings"
)

// judgeFit looks for code that works only on some machines.
func (s *Script) judgeFit(statement Statement, cell int) {
	guard := s.enter(statement)
	if s.inKernel {
		judge{Script: s, Statement: statement, guard: guard, cell: cell}.judgeNotebookWorkers()
	}
	if first := statement.Tokens[0]; first.Is("import") || first.Is("from") {
		s.leavesCPU = s.leavesCPU || slices.ContainsFunc(statement.Tokens, choosesDevice)
		return
	} else if first.Is("def") { // its callers may give other values
		return
	}
	j := judge{s, statement, guard, cell, guard != unguarded || slices.ContainsFunc(statement.Tokens, namesCPU)}
	for i := range statement.Tokens {
		j.word(i)
	}
	for i, role := range statement.Roles() {
		j.value(i, role)
	}
}

// choosesDevice matches what moves a PyTorch model to the GPU by itself.
var choosesDevice = isOneOf("lightning", "pytorch_lightning", "accelerate", "fastai", "Trainer")

// judge looks at one statement.
type judge struct {
	*Script
	Statement
	guard
	cell    int
	maySuit bool // it is guarded, or speaks of the CPU
}

func (j judge) spotOf(i int) spot { return spot{j.cell, j.Tokens[i].Line} }

// word looks at a token whatever its role.
func (j judge) word(i int) {
	token, isCalled := j.Tokens[i], j.At(i+1).Is("(")
	isMethod := isCalled && j.At(i-1).Is(".")
	switch token.Text {
	case "mps", "mps:0", "current_accelerator":
		j.knowsMPS, j.leavesCPU = true, true
	case "cuda":
		if j.leavesCPU = true; isMethod {
			j.pointAtCUDA(i, ".cuda()")
		}
	case "double":
		if isMethod && j.At(i+2).Is(")") && !j.maySuit {
			j.point(torchFloat64, j.spotOf(i), ".double()")
		}
	case "device", "nn", "Dataset", "TensorDataset", "DataLoader":
		j.feedsModel = true
	case "fork":
		j.forks = true
	}
	if isCalled && (j.cell == 0 || j.inKernel) {
		j.noteCall(token.Text)
	}
}

var (
	cudaDevice = pattern(`^cuda(:.{0,40})?$|^torch\.cuda\.\w+Tensor$`)
	// Without CUDA these raise an error. The rest of torch.cuda, such as its seeds, does nothing.
	cudaCall = pattern(`^torch\.cuda\.(\w+Tensor|set_device|current_device|get_device_\w+|synchronize|init|Stream|Event|` +
		`CUDAGraph|current_stream|mem_get_info|reset_peak_memory_stats|reset_max_memory_allocated)$`)
	float64s = map[string]trap{
		"torch.float64": torchFloat64, "torch.double": torchFloat64, "torch.DoubleTensor": torchFloat64,
		"mlx.core.float64": mlxFloat64, "tensorflow.float64": tensorFlowFloat64, "tensorflow.double": tensorFlowFloat64,
	}
	takeDevice = strings.Fields("to device type load set_default_device set_default_tensor_type")
	takeType   = strings.Fields("to type astype cast set_dtype set_default_dtype set_default_tensor_type")
)

// value looks at a token that starts a name, a number or a string.
func (j judge) value(i int, role Role) {
	token, at := j.Tokens[i], j.spotOf(i)
	if j.usesKeras && !j.suitsVersion(j.Statement) {
		if what := refusedByKeras3(token, role); what != "" {
			j.point(keras2Habit, at, what)
		}
	}
	j.judgeWorkers(i, role)
	if token.Kind != Name {
		j.text(i, role)
		return
	}
	name, length := j.meaning(j.Tokens[i:])
	isCalled := j.At(i + length).Is("(")
	switch trap, isFloat64 := float64s[name]; {
	case j.guard != unguarded:
	case role.Key == "jit_compile" && token.Is("True") && role.Call != "" && j.usesKeras:
		j.point(needsXLA, at, "jit_compile=True")
	case name == "":
	case isFloat64 && !j.maySuit && (isCalled || role.Alone && (mentions(role.Key, "dtype") || slices.Contains(takeType, role.Call))):
		j.point(trap, at, name)
	case name == "torch.cuda.is_available" && i == 1 && j.At(0).Is("assert") && !slices.ContainsFunc(j.Tokens, isOneOf("or")):
		j.point(needsCUDA, at, "assert torch.cuda.is_available()")
	case (isCalled || slices.Contains(takeDevice, role.Call)) && strings.HasPrefix(name, "torch.cuda.") && cudaCall().MatchString(name):
		j.point(needsCUDA, at, name)
	case isCalled && startsProcesses(name):
		j.noteWorkers(at, name+"()", true)
	}
}

// text looks at a string. Only its role tells a device from a word in a message or a list of choices.
func (j judge) text(i int, role Role) {
	text := j.Tokens[i].Text
	switch {
	case text == "nccl" && role.Call == "init_process_group" && j.guard == unguarded:
		j.point(needsCUDA, j.spotOf(i), `"nccl"`)
	case text == "float64" && role.Call == "set_floatx" && j.guard == unguarded:
		j.point(tensorFlowFloat64, j.spotOf(i), `set_floatx("float64")`)
	case strings.Contains(text, "cuda") && cudaDevice().MatchString(text):
		j.leavesCPU = true
		isKey := role.Key != "device_type" && mentions(role.Key, "dev", "map_location", "accelerator", "default") ||
			role.Key != "" && role.Call == "" && j.guard == byCUDACheck
		isArgument := role.Key == "" && slices.Contains(takeDevice, role.Call) && (role.First || role.Alone)
		if isKey || isArgument || j.At(i-1).Is("return") || j.At(i-1).Is("else") {
			j.pointAtCUDA(i, `"`+text+`"`)
		}
	}
}

func (j judge) pointAtCUDA(i int, what string) {
	switch j.guard {
	case unguarded:
		j.point(needsCUDA, j.spotOf(i), what)
	case byCUDACheck:
		j.point(cudaOrCPU, j.spotOf(i), what+", or else the CPU")
	}
}
