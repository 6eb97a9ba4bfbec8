# The steps of first-mac.sh. They share the environment "trial", and each leaves it sound.

machine_is_read() {
	needs_mac
	must detect
	local chip memory
	chip=$(sysctl -n machdep.cpu.brand_string)
	memory=$(sysctl -n hw.memsize)
	grep -qF "\"chip\": \"$chip\"" "$report" || fail "the report lacks the chip $chip"
	grep -qE "\"memory_bytes\": $memory,?\$" "$report" || fail "the report lacks the $memory bytes of memory"
	say "$chip, macOS $(sw_vers -productVersion)"
}

pytorch_installs() {
	must setup --stack pytorch --name trial --no-check --yes
	field plan.device >"$scratch/planned-device"
	expect env.path "$envs/trial"
	local version
	version=$("$envs/trial/bin/python" -c 'import torch; print(torch.__version__)') || fail "torch cannot be imported"
	say "PyTorch $version"
}

check_passes() {
	needs_pytorch
	must check --env trial
	expect checks.0.device "$(device)"
	expect checks.0.status pass
	say "$(field summary)"
}

faults_are_tried() {
	needs_gpu
	needs_pytorch
	local tally
	tally=$(grep -oE 'Documented faults: [1-9][0-9]* tried, [0-9]+ found' "$transcript") || fail "the check tried none"
	say "$tally"
}

script_trains() {
	needs_pytorch
	must run --env trial train.py first-loss.txt
	expect run.device "$(device)"
	expect run.trained true
	cp "$report" "$scratch/training.json"
	say "$(field summary)"
}

# expect_verified names the operations, since a run with too little time compares few and finds nothing wrong.
expect_verified() {
	local operation
	[ -z "$(field run.wrong)" ] || fail "wrong numbers from $(field run.wrong.0.name)"
	for operation in "$@"; do
		field run.verified_operations | grep -qw "$operation" || fail "$operation was not compared: $(field run.not_verified.0.reason)"
	done
}

numbers_are_verified() {
	needs_gpu
	cp "$scratch/training.json" "$report" || skip "the script did not train"
	expect_verified gelu convolution_backward gelu_backward
	say "$(field run.verified) different calls"
}

operation_moves() {
	needs_gpu
	[ -s first-loss.txt ] || skip "the script did not train"
	trap 'metalready run --env trial --on-cpu none python -c pass' EXIT
	must run --env trial --on-cpu gelu_backward train.py moved-loss.txt
	expect run.device GPU
	expect run.moved_to_cpu.0 gelu_backward
	expect_verified gelu_backward
	local losses
	losses="$(cat first-loss.txt) $(cat moved-loss.txt)"
	echo "$losses" | awk '{ exit !($2 > 0.99 * $1 && $2 < 1.01 * $1) }' || fail "the two losses differ: $losses"
}

cuda_is_redirected() {
	needs_pytorch
	must run --env trial --cuda-as-mps for_cuda.py
	expect run.device "$(device)"
	expect run.trained true
	[ -n "$(field run.redirected.0.name)" ] || fail "the report lists no redirected line"
	say "on the $(device)"
}

slow_data_is_named() {
	needs_pytorch
	must run --env trial slow_data.py
	expect run.advice.finding slow-data
}

footprint_counts_the_gpu() {
	needs_gpu
	needs_pytorch
	must run --env trial --no-verify fill_memory.py
	cp "$report" "$scratch/filling.json"
	expect_above run.peak_gpu_memory_bytes 1000000000
	expect_above run.peak_memory_bytes 1000000000
	say "$(field run.peak_memory_bytes) bytes, $(field run.peak_gpu_memory_bytes) on the GPU"
}

growth_is_named() {
	needs_gpu
	cp "$scratch/filling.json" "$report" || skip "the script that fills memory did not run"
	expect run.memory_growth.trend kept-tensors
}

gpu_time_is_read() {
	needs_gpu
	is_apple_silicon || skip "only Apple silicon tells it"
	needs_pytorch
	must run --env trial --no-verify keep_gpu_busy.py
	expect_above run.gpu_seconds 2
	above "$(field run.seconds)" "$(field run.gpu_seconds)" || fail "$(field run.gpu_seconds) s is more than the whole run"
	say "$(field run.gpu_seconds) s of $(field run.seconds) s"
}

is_over() { "$command_line" --json runs "$1" >"$report"; [ "$(field runs.0.state)" != running ]; }

background_run_ends() {
	needs_pytorch
	must run --background --env trial python -c 'print(6 * 7)'
	local id
	id=$(field run.id)
	within 60 is_over "$id" || fail "it still runs after a minute"
	expect runs.0.state ended
	expect run.exit_status 0
	"$command_line" logs "$id" | grep -qx 42 || fail "its output was not kept"
	if is_mac; then
		say "A notification should have shown"
	fi
}

# start_waiting leaves a run going on until the step ends, with its process ids in waiting.txt.
start_waiting() {
	rm -f waiting.txt
	trap '"$command_line" stop' EXIT
	must run --background --env trial wait_for_stop.py waiting.txt
	within 60 test -s waiting.txt || fail "the program did not start within a minute"
}

sleep_blockers() { pmset -g assertions | grep -c '(caffeinate).*PreventUserIdleSystemSleep'; }
has_sleep_blockers() { [ "$(sleep_blockers)" -eq "$1" ]; }

mac_stays_awake() {
	needs_mac
	needs_pytorch
	local before
	before=$(sleep_blockers)
	start_waiting
	within 10 has_sleep_blockers $((before + 1)) || fail "pmset lists no new caffeinate"
	must stop
	within 10 has_sleep_blockers "$before" || fail "caffeinate outlived the run"
}

busy_rename_is_refused() {
	needs_pytorch
	start_waiting
	if metalready rename trial busy --yes; then
		fail "it was renamed under a running program"
	fi
	expect findings.0.id busy
}

are_gone() { [ -z "$(ps -o stat= -p "$1" | grep -v Z)" ]; }

stop_ends_all() {
	needs_pytorch
	start_waiting
	local processes
	processes=$(cat waiting.txt)
	if are_gone "$processes"; then
		fail "the program ended by itself"
	fi
	must stop
	expect runs.0.state stopped
	within 20 are_gone "$processes" || fail "one of the processes $processes is left"
}

imports() { "$envs/trial/bin/python" -c "import $1"; }

addition_is_undone() {
	needs_pytorch
	must add --env trial --yes humanize
	imports humanize || fail "humanize cannot be imported"
	must undo --env trial --yes
	if imports humanize; then
		fail "humanize is still there"
	fi
}

damage_is_repaired() {
	needs_pytorch
	rm "$envs"/trial/lib/python3.??/site-packages/mpmath/libmp/libmpf.py || fail "the file to delete is not there"
	if imports mpmath || metalready doctor --env trial; then
		fail "the damage went unnoticed"
	fi
	must repair --env trial --no-check --yes
	imports mpmath || fail "mpmath still cannot be imported"
	must doctor --env trial --deep
}

rename_works() {
	needs_pytorch
	must rename trial renamed --yes
	trap 'metalready rename renamed trial --yes' EXIT
	[ ! -e "$envs/trial" ] || fail "the old folder is still there"
	"$envs/renamed/bin/pip" --version | grep -F "$envs/renamed/" || fail "pip does not start from the new folder"
	must run --env renamed train.py renamed-loss.txt
	expect run.device "$(device)"
}

rename_clones() {
	needs_mac
	needs_pytorch
	local before after
	dd if=/dev/urandom of="$envs/trial/weights.bin" bs=1048576 count=8 || fail "the file cannot be written"
	before=$("$python" place_on_disk.py "$envs/trial/weights.bin") || fail "the file's place on disk cannot be read"
	must rename trial renamed --yes
	trap 'metalready rename renamed trial --yes' EXIT
	after=$("$python" place_on_disk.py "$envs/renamed/weights.bin") || fail "the file did not come along"
	[ "$before" = "$after" ] || fail "the file was copied, from byte $before of the disk to $after"
}

passes_on_the_gpu() {
	needs_gpu
	if ! is_apple_silicon; then
		metalready setup --stack "$1" --dry-run
		[ "$(field plan.device)" = GPU ] || skip "this Mac has no $1 for its GPU"
	fi
	must setup --stack "$1" --name "$1" --yes
	expect checks.0.device GPU
	expect checks.0.status pass
	say "$(field summary)"
}
