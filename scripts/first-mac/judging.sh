# How first-mac.sh runs and judges a step. A step is a function in a subshell, which ends at its first fail or skip.

skipped_status=77

# step TITLE FUNCTION [ARG...] adds a row to the table.
step() {
	local title=$1 result
	shift
	echo "→ $title"
	printf '\n===== %s\n' "$title" >>"$transcript"
	: >"$note"
	("$@") >>"$transcript" 2>&1 </dev/null
	case $? in
	0) result=pass ;;
	"$skipped_status") result=skipped ;;
	*) result=fail ;;
	esac
	printf '%-8s %-42s %s\n' "$result" "$title" "$(cat "$note")" >>"$table"
}

say() { echo "$*" >"$note"; }
fail() { say "$@" && exit 1; }
skip() { say "skipped: $*" && exit "$skipped_status"; }

# metalready keeps the command's report for field and expect, and its gist for the transcript.
metalready() {
	echo "\$ metalready $*"
	: >"$report"
	if [ "$1" = run ] && [ "$2" != --background ]; then
		shift
		"$command_line" run --report "$report" "$@"
	else
		"$command_line" --json "$@" >"$report"
	fi
	local status=$?
	"$python" "$programs/read_report.py" "$report" || cat "$report"
	return $status
}

# must is metalready for a command that has to succeed. It reads the summary without Python, which a failed setup lacks.
must() {
	metalready "$@" || fail "$1 gave status $?: $(sed -n 's/^  "summary": "\(.*\)",*$/\1/p' "$report")"
}

# field PATH prints a part of the last report, such as run.device.
field() { "$python" "$programs/read_report.py" "$report" "$1"; }

expect() {
	[ "$(field "$1")" = "$2" ] || fail "$1 is '$(field "$1")', not '$2'"
}

expect_above() {
	above "$(field "$1")" "$2" || fail "$1 is '$(field "$1")', not above $2"
}

above() { awk -v value="$1" -v floor="$2" 'BEGIN { exit !(value != "" && value + 0 > floor + 0) }'; }

# within SECONDS COMMAND... tries it each second until it succeeds.
within() {
	local deadline=$((SECONDS + $1))
	shift
	until "$@"; do
		[ $SECONDS -lt $deadline ] || return 1
		sleep 1
	done
}

is_mac() { [ "$(uname -s)" = Darwin ]; }
is_apple_silicon() { is_mac && [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; }

# The system is asked first, so that a GPU which MetalReady overlooks fails its steps and does not skip them.
has_mac_gpu() { is_apple_silicon || [ "$(cat "$scratch/planned-device" 2>/dev/null)" = GPU ]; }

device() { has_mac_gpu && echo GPU || echo CPU; }
needs_mac() { is_mac || skip "no Mac"; }
needs_gpu() { has_mac_gpu || skip "no Mac GPU"; }
needs_pytorch() { [ -x "$envs/trial/bin/python" ] || skip "PyTorch's environment is not there"; }
