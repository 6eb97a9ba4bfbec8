"""Repeats PyTorch's work on the CPU, inside the user's own run.

`verifier` is shown each operator through `tap`, while `schedule` keeps a window open. It picks
one of the checks in `values`, `gradients`, `draws` and `transfers`, which all leave the real call
as it is. `on_cpu` is the cure.
"""
