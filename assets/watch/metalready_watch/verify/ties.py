"""Puts results into a form that is the same for all right answers, where there are several."""

from __future__ import annotations

from math import nan
from typing import Any

import torch

from .operators import ONLY_RESULT, SEVERAL_ANSWERS, Operator, names
from .outcome import Unverifiable
from .tensors import HALVES, tensors_in

# Among equal numbers, these may point at any.
CHOOSING = names("""argmax argmin argsort sort topk max min median nanmedian kthvalue mode cummax
    cummin""")
ACCUMULATING = names("""index_add scatter_add scatter_reduce index_reduce index_put index_put_impl
    unsafe_index_put scatter put cumsum cumprod logcumsumexp embedding_backward
    embedding_dense_backward index_select_backward gather_backward take_backward""")


def require_one_answer(operator: Operator, call: dict[str, Any]) -> None:
    """Is given the CPU's copy of a call."""
    if SEVERAL_ANSWERS.search(operator.name) or writes_twice(operator, call):
        raise Unverifiable("ambiguous")


def adds_in_any_order(operator: Operator, call: dict[str, Any]) -> bool:
    """A sum in 16 bits depends on the order of its terms, by as much as its whole size."""
    is_half = any(tensor.dtype in HALVES for tensor in tensors_in(call))
    return is_half and operator.family in ACCUMULATING


def writes_twice(operator: Operator, call: dict[str, Any]) -> bool:
    """Where two values go to one place, either may stay."""
    family = operator.family
    if call.get("accumulate") or call.get("reduce"):
        return False
    if family in ("index_copy", "put"):
        return bool(call["index"].unique().numel() < call["index"].numel())
    if family == "scatter" and "src" in call:
        ones = torch.ones_like(call["index"])
        counts = ones.new_zeros(call["self"].shape).scatter_add_(call["dim"], call["index"], ones)
    elif family.endswith(("index_put", "index_put_impl")) and call["values"].numel() > 1:
        counts = torch.zeros_like(call["self"], dtype=torch.long)
        torch.ops.aten.index_put_(counts, call["indices"], counts.new_ones(()), True)
    else:
        return False
    return bool((counts > 1).any())


def comparable(operator: Operator, call: dict[str, Any], results: list[Any]) -> list[Any]:
    if operator.name in ONLY_RESULT:
        return [results[ONLY_RESULT[operator.name]]]
    gives_places = operator.name.startswith("arg") or len(results) == 2
    if operator.name not in CHOOSING or not gives_places:
        return results
    dim = operator.setting(call, "dim")
    results = [*results[:-1], chosen(call["self"], dim, results[-1])]
    if operator.setting(call, "sorted") is False:
        return [result.sort(dim).values for result in results]
    return results


def chosen(among: Any, dim: int | None, places: Any) -> Any:
    """Gives the numbers at those places, and NaN for a place that there is not."""
    among = among.to(torch.float64)
    if dim is None or among.dim() == 0:
        among, dim, places = among.flatten(), 0, places.flatten()
    elif places.dim() < among.dim():
        places = places.unsqueeze(dim)
    within = places.clamp(0, among.shape[dim] - 1)
    return among.gather(dim, within).masked_fill(within != places, nan)
