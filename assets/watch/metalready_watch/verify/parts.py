"""Cuts a large call down, so that repeating it takes little time and memory."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from math import prod
from typing import Any, NamedTuple

import torch

from .operators import Operator, names
from .outcome import Unverifiable
from .tensors import changed, numbers_in, tensors_in

# A tensor of more numbers than the first is cut to about that many. A call that still has more
# than the second is not repeated.
ENOUGH, MOST = 1 << 19, 1 << 24
# A convolution or a product does hundreds of sums for each number.
MOST_ROWS = 512
# These check that their arguments fit each other. Other kernels trust sizes or indices that a cut
# would make false, and would crash.
CUT_SAFELY = re.compile(
    r"convolution_backward|(batch|layer|group|instance|rms)_norm|(adaptive_)?(avg|max)_pool\dd"
    r"|_?(adaptive_)?avg_pool\dd_backward|_?(log_|safe_)?softmax(_backward_data)?|upsample_\w+"
    r"|cross_entropy_loss|nll_loss(_nd|_backward)?|(mse|l1|smooth_l1|huber)_loss(_backward)?"
    r"|binary_cross_entropy\w*|kl_div|sum|mean|var|std|var_mean|a?max|a?min|argm(ax|in)|norm|all|any"
    r"|linalg_vector_norm|logsumexp|cumsum|cumprod|sort|topk|cat|stack|repeat|flip|roll|tri[lu]"
    r"|(constant_)?pad(_nd)?|glu|einsum|mv|pixel_(un)?shuffle|(zeros|ones|full)_like|masked_fill_?"
)
# These work along some dimensions, and treat each row of those before on its own.
ROW_BY_ROW = re.compile(
    r"(layer|group|rms)_norm|(adaptive_)?(avg|max)_pool\dd|_?(log_|safe_)?softmax(_backward_data)?"
    r"|sum|mean|var|std|var_mean|a?max|a?min|argm(ax|in)|norm|all|any|linalg_vector_norm|logsumexp"
    r"|cumsum|cumprod|sort|topk|glu"
)
# One of them that has no rows is cheap enough to be repeated whole, up to this many numbers.
MOST_UNCUT = 1 << 22
# Steps of this share never come back to a place, and spread evenly.
GOLDEN = 0.618034
PARAMETERS = names("weight bias running_mean running_var params pos_weight")


class Part(NamedTuple):
    """Views of a call's tensors, and how to find what comes of them in the whole result.

    Where that cannot be found, `pick` is None, and the part is computed again on the GPU.
    """

    call: dict[str, Any]
    pick: Callable[[Any], Any] | None


def whole(result: Any) -> Any:
    return result


def part_of(operator: Operator, call: dict[str, Any], turn: int) -> Part:
    """Cuts out another place on each turn."""
    if operator.is_pointwise:
        cut = cut_lists if isinstance(call.get("self"), list) else cut_pointwise
    elif "out" in call:
        cut = keep_whole
    elif ROW_BY_ROW.fullmatch(operator.name) and not operator.written:
        cut = partial(cut_rows, operator)
    else:
        is_safe = CUT_SAFELY.fullmatch(operator.name)
        cut = CUTTERS.get(operator.name, cut_leading if is_safe else keep_whole)
    part = cut(call, turn)
    if numbers_in(part.call) > MOST:
        raise Unverifiable("size")
    return part


def keep_whole(call: dict[str, Any], turn: int) -> Part:
    return Part(call, whole)


def stretch(size: int, most: int, turn: int) -> slice:
    """Gives the start on the first turn, the end on odd ones, and else some place between."""
    kept = max(1, min(size, most))
    share = 1 if turn % 2 else (turn // 2 * GOLDEN) % 1
    start = int((size - kept) * share)
    return slice(start, start + kept)


def corner(shape: Any, enough: int, turn: int) -> list[slice]:
    """Gives the slices that leave about `enough` numbers, cutting the first dimensions first."""
    return [
        stretch(size, enough // max(1, prod(shape[at + 1 :])), turn)
        for at, size in enumerate(shape)
    ]


def broadcast(shapes: list[Any]) -> list[int]:
    """torch.broadcast_shapes would import the compiler."""
    columns = zip_longest(*(reversed(shape) for shape in shapes), fillvalue=1)
    return [max(sizes) for sizes in columns][::-1]


def sliced(tensor: Any, slices: list[slice]) -> Any:
    """Aligns the slices at the right and spares dimensions of one, as broadcasting does."""
    own = slices[len(slices) - tensor.dim() :]
    return tensor[tuple(cut if size > 1 else slice(None) for cut, size in zip(own, tensor.shape))]


def cut_pointwise(call: dict[str, Any], turn: int) -> Part:
    shape = broadcast([tensor.shape for tensor in tensors_in(call) if tensor.numel()])
    if prod(shape) <= ENOUGH:
        return Part(call, whole)
    slices = corner(shape, ENOUGH, turn)

    def cut(value: Any) -> Any:
        return changed(value, lambda tensor: sliced(tensor, slices))

    return Part(cut(call), cut)


def cut_lists(call: dict[str, Any], turn: int) -> Part:
    """An optimizer's call has every weight. Takes some of each layout, and a corner of each."""
    weights = call["self"]
    if numbers_in(weights) <= ENOUGH and len(weights) <= 16:
        return Part(call, whole)
    by_layout: dict[Any, list[int]] = {}
    for at, weight in enumerate(weights):
        by_layout.setdefault((weight.dim(), weight.is_contiguous(), weight.dtype), []).append(at)
    chosen = sorted(
        {own[(turn + step) % len(own)] for own in by_layout.values() for step in (-1, 0)}
    )
    corners = {at: corner(weights[at].shape, ENOUGH // len(chosen), turn) for at in chosen}

    def cut(value: Any) -> Any:
        if not isinstance(value, list) or len(value) != len(weights):
            return value
        return [changed(value[at], partial(sliced, slices=corners[at])) for at in chosen]

    return Part({name: cut(value) for name, value in call.items()}, cut)


def cut_norms(call: dict[str, Any], turn: int) -> Part:
    """Takes a few whole tensors of the list."""
    fitting = [at for at, tensor in enumerate(call["self"]) if tensor.numel() <= 4 * ENOUGH]
    chosen = fitting[stretch(len(fitting), 4, turn)]

    def cut(tensors: Any) -> Any:
        return [tensors[at] for at in chosen]

    return Part({**call, "self": cut(call["self"])}, cut)


def cut_linear(call: dict[str, Any], turn: int) -> Part:
    given, weight = call["input"], call["weight"]
    if weight.dim() != 2:
        return cut_leading(call, turn)
    rows = corner(given.shape[:-1], MOST_ROWS, turn)
    columns = stretch(len(weight), max(16, 4 * ENOUGH // max(1, weight.shape[1])), turn)
    bias = changed(call.get("bias"), lambda tensor: sliced(tensor, [columns]))
    part = {"input": given[tuple(rows)], "weight": weight[columns], "bias": bias}
    return Part(part, lambda result: result[(*rows, columns)])


def cut_product(call: dict[str, Any], turn: int) -> Part:
    """Keeps all that is summed over, since a long sum is where products go wrong."""
    *added, left_name, right_name = (name for name in call if torch.is_tensor(call[name]))
    left, right = call[left_name], call[right_name]
    if min(left.dim(), right.dim()) < 2:
        return cut_leading(call, turn)
    most = max(16, min(MOST_ROWS, 2 * ENOUGH // max(1, left.shape[-1])))
    rows, columns = stretch(left.shape[-2], most, turn), stretch(right.shape[-1], most, turn)
    height, width = rows.stop - rows.start, columns.stop - columns.start
    each = max(1, height * width, max(height, width) * left.shape[-1])
    batch = corner(broadcast([left.shape[:-2], right.shape[:-2]]), ENOUGH // each, turn)
    part = {
        **call,
        **{name: sliced(call[name], [*batch, rows, columns]) for name in added},
        left_name: sliced(left, [*batch, rows, slice(None)]),
        right_name: sliced(right, [*batch, slice(None), columns]),
    }
    return Part(part, lambda result: result[(*batch, rows, columns)])


def cut_convolution(call: dict[str, Any], turn: int) -> Part:
    given = call["input"]
    if given.dim() != call["weight"].dim():  # it has no batch
        return Part(call, whole)
    rows = stretch(len(given), ENOUGH // 4 // max(1, prod(given.shape[1:])), turn)
    return Part({**call, "input": given[rows]}, lambda result: result[rows])


def cut_attention(call: dict[str, Any], turn: int) -> Part:
    """Takes the first queries, as a causal mask counts from those."""
    query, key = call["query"], call["key"]
    if prod(query.shape[:-1]) * max(key.shape[-2], key.shape[-1]) <= ENOUGH:
        return Part(call, whole)
    first = [slice(0, 1)] * (query.dim() - 2)
    of_queries = [*first, slice(0, MOST_ROWS), slice(None)]
    part = {**call, "query": sliced(query, of_queries)}
    for name in ("key", "value"):
        part[name] = sliced(call[name], [*first, slice(None), slice(None)])
    part["attn_mask"] = changed(call.get("attn_mask"), lambda mask: sliced(mask, of_queries))
    return Part(part, lambda result: sliced(result, of_queries))


def cut_sequence(call: dict[str, Any], turn: int) -> Part:
    given = call.get("input")  # a packed sequence has another name, and stays whole
    if given is None or given.numel() <= ENOUGH // 4:
        return Part(call, whole)
    time = int(call["batch_first"])
    steps = max(2, given.shape[time] * (ENOUGH // 4) // given.numel())
    return Part({**call, "input": given.narrow(time, 0, min(steps, given.shape[time]))}, None)


def cut_embedding(call: dict[str, Any], turn: int) -> Part:
    """Folds the words into a smaller table."""
    table = call.get("weight")
    words, width = table.shape if table is not None else (call["num_weights"], 0)
    kept = max(1, ENOUGH // (width or tensors_in(call)[0].shape[-1]))
    if words <= 4 * kept:
        return Part(call, whole) if table is not None else cut_leading(call, turn)
    folded = {**call, "indices": call["indices"] % kept, "padding_idx": -1}
    if table is not None:
        return Part({**folded, "weight": table[:kept]}, None)
    return Part(cut_leading({**folded, "num_weights": kept}, turn).call, None)


def row_dimensions(operator: Operator, call: dict[str, Any], rank: int) -> int:
    """Counts the dimensions before the first one that the operator works along."""
    if "normalized_shape" in call:
        return rank - len(call["normalized_shape"])
    if operator.name == "group_norm":
        return 1
    if "pool" in operator.name:
        return rank - int(operator.name[-2])
    along = operator.setting(call, "dim")
    if isinstance(along, int):
        return along % rank
    return min((dim % rank for dim in along or []), default=0)


def cut_rows(operator: Operator, call: dict[str, Any], turn: int) -> Part:
    """Takes rows of the real result, since a device may have another kernel for a large call."""
    given = tensors_in(call)[0]
    if given.numel() <= ENOUGH:
        return cut_leading(call, turn)
    depth = row_dimensions(operator, call, given.dim())
    each = prod(given.shape[depth:])
    if each > MOST_UNCUT:
        return cut_leading(call, turn)
    rows = tuple(corner(given.shape[:depth], ENOUGH // each, turn))

    def cut(value: Any) -> Any:
        return changed(value, lambda tensor: tensor[rows])

    batched = {name: cut(value) for name, value in call.items() if name not in PARAMETERS}
    return Part({**call, **batched}, cut)


def cut_leading(call: dict[str, Any], turn: int) -> Part:
    """Shortens the batch, wherever an argument has one. The CPU refuses what then does not fit."""
    batched = {name: value for name, value in call.items() if name not in PARAMETERS}
    largest = max(tensors_in(batched), key=torch.numel, default=None)
    if largest is None or largest.numel() <= ENOUGH:
        return Part(call, whole)
    shape = list(largest.shape)
    slices = corner(shape, ENOUGH, 0)
    depth = 1 if prod(shape[1:]) <= MOST // 8 else 2

    def lengths(sizes: Any) -> list[int]:
        shared = 0
        while shared < min(depth, len(sizes)) and sizes[shared] == shape[shared]:
            shared += 1
        return [cut.stop for cut in slices[:shared]]

    def shorten(name: str, value: Any) -> Any:
        if "size" in name and isinstance(value, list) and len(value) >= len(shape):
            return lengths(value) + value[len(lengths(value)) :]
        return changed(value, lambda tensor: tensor[tuple(map(slice, lengths(tensor.shape)))])

    return Part({**call, **{name: shorten(name, value) for name, value in batched.items()}}, None)


CUTTERS = {
    "linear": cut_linear,
    "_foreach_norm": cut_norms,
    "scaled_dot_product_attention": cut_attention,
    **dict.fromkeys(names("mm bmm matmul addmm baddbmm"), cut_product),
    **dict.fromkeys(names("lstm gru rnn_tanh rnn_relu"), cut_sequence),
    **dict.fromkeys(names("embedding embedding_backward embedding_dense_backward"), cut_embedding),
    **dict.fromkeys(
        names("""conv1d conv2d conv3d convolution _convolution conv_transpose1d conv_transpose2d
        conv_transpose3d"""),
        cut_convolution,
    ),
}
