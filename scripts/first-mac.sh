#!/usr/bin/env bash
# Takes the command line through what only a real Mac can prove, and ends in a bundle.
# It works in a home folder of its own, which it deletes. Written for macOS's bash 3.2.
# usage: scripts/first-mac.sh COMMAND_LINE BUNDLE.zip
set -u

if [ $# -ne 2 ] || [ ! -x "$1" ] || [ ! -d "$(dirname "$2")" ]; then
	echo "usage: $0 COMMAND_LINE BUNDLE.zip" >&2
	exit 2
fi
absolute() { echo "$(cd "$(dirname "$1")" && pwd -P)/$(basename "$1")"; }
command_line=$(absolute "$1")
bundle=$(absolute "$2")
programs=$(dirname "$(absolute "$0")")/first-mac

# In /tmp, since a Mac's TMPDIR is long, and conda writes the path into its programs.
scratch=$(mktemp -d /tmp/first-mac.XXXXXX) || exit 3
scratch=$(absolute "$scratch")
table=$scratch/checklist.txt
transcript=$scratch/transcript.txt
report=$scratch/report.json
note=$scratch/note.txt

export HOME=$scratch/home METALREADY_HOME=$scratch/home/.metalready METALREADY_OWN_MINIFORGE=1
unset JUPYTER_DATA_DIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME CONDA_PREFIX VIRTUAL_ENV PYTHONHOME PYTHONPATH METALREADY_GUARD
python=$HOME/miniforge3/bin/python
envs=$HOME/miniforge3/envs

clean_up() {
	"$command_line" stop >/dev/null 2>&1
	cd / && rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' HUP INT TERM

mkdir "$HOME" && cp -R "$programs" "$HOME/project" && cd "$HOME/project" || exit 3
. "$programs/judging.sh"
. "$programs/steps.sh"

step "The chip and the memory are read rightly" machine_is_read
step "Setup installs PyTorch" pytorch_installs
step "The check passes" check_passes
step "The documented faults are tried" faults_are_tried
step "A script trains" script_trains
step "The CPU agrees with the GPU" numbers_are_verified
step "--on-cpu moves an operation" operation_moves
step "--cuda-as-mps runs code for CUDA" cuda_is_redirected
step "Slow loading is named" slow_data_is_named
step "Memory counts the GPU's" footprint_counts_the_gpu
step "Tensors that pile up are named" growth_is_named
step "The program's GPU time is read" gpu_time_is_read
step "A background run ends by itself" background_run_ends
step "The Mac stays awake for a run" mac_stays_awake
step "Rename refuses a busy environment" busy_rename_is_refused
step "Stop ends a run and its workers" stop_ends_all
step "Undo takes an addition back" addition_is_undone
step "Repair mends a lost file" damage_is_repaired
step "Rename gives a working environment" rename_works
step "Rename clones on APFS" rename_clones
step "TensorFlow passes on the GPU" passes_on_the_gpu tensorflow
step "MLX passes on the GPU" passes_on_the_gpu mlx

count() { grep -c "^$1" "$table"; }
verdict="$(count pass) passed, $(count fail) failed, $(count skipped) skipped."
printf '\n%s\n' "$verdict" >>"$table"
printf '\n%s\n\n' "$(cat "$table")"

# The bundle is about the last environment that was set up, unless one is named.
about=""
[ -d "$envs/trial" ] && about=--env=trial
"$command_line" bundle $about --out "$bundle" --run-output --attach "$table" --attach "$transcript" || exit 3
[ "$(count fail)" -eq 0 ]
