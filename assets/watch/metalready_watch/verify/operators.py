"""What is known of each of PyTorch's operators: from its schema, and from the lists here."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

import torch


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Left untapped. They compute nothing, or do it through operators that are easier to judge.
PASSED_OVER = re.compile(
    r"(new_)?empty|rand\w*_like|resize|_resize|set_$|detach|requires_grad|lift|_to_copy|type_as"
    r"|_unsafe_view|unsafe_(split|chunk)|_?pin_memory|_copy_from|_cudnn_rnn_flatten|_cudnn_init"
    r"|(feature_|alpha_)+dropout|(un)?squeeze_$|t_$|transpose_$|as_strided_$|swap\w+_$|rename"
    r"|_make_dual|_unpack_dual|_new_zeros_with|_to_cpu|_saturate|_autocast"
)
# These choose or move numbers, so not even a small one may differ.
EXACT = names("""abs amax amin aminmax argmax argmin argsort cat ceil clamp clamp_max clamp_min clip
    clone concat concatenate constant_pad_nd copy cummax cummin embedding eq fill flip floor gather
    ge gt hardtanh index index_select isfinite isinf isnan kthvalue le lt masked_fill masked_select
    max maximum median min minimum mode ne neg nonzero one_hot ones_like relu relu6 repeat roll sign
    sort stack take_along_dim topk tril triu trunc where zero zeros_like full_like""")
# These add to a tensor what may be far smaller than it, so they are judged by the change.
UPDATES = names("add sub mul addcmul addcdiv lerp fused_adam fused_adamw fused_sgd fused_adagrad")
# A GPU may round the factors of these to ten bits (TF32).
PRODUCTS = re.compile(
    r"mm$|matmul|mv$|dot$|linear|conv|attention|lstm|gru|rnn|einsum|cdist|transformer|inner|outer"
    r"|linalg|matrix|cov$|corrcoef|affine_grid|^addr"
)
# These may pass through 1 on the way to a small result, and are no finer than numbers near 1.
ROUND_ONE = re.compile(r"log|expm1|elu|softplus|mish|tanh|sinh|erf|loss|entropy|kl_div|cos")
# Where only one result is the same on every device. The others have a free sign, or are the
# device's own notes for its backward pass.
ONLY_RESULT = {
    **dict.fromkeys(names("svd linalg_svd _linalg_svd"), 1),
    **dict.fromkeys(
        names("""linalg_eigh _linalg_eigh linalg_lstsq native_batch_norm _native_batch_norm_legit
        _native_batch_norm_legit_no_training _batch_norm_impl_index _batch_norm_with_update
        native_layer_norm native_group_norm _fused_rms_norm embedding_bag _embedding_bag _ctc_loss
        _embedding_bag_forward_only log_sigmoid_forward nll_loss_forward nll_loss2d_forward
        _weight_norm_interface _scaled_dot_product_attention_math _linalg_det _linalg_slogdet
        _linalg_solve_ex max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices
        adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d fractional_max_pool2d
        fractional_max_pool3d"""),
        0,
    ),
}
SEVERAL_ANSWERS = re.compile(r"qr|eig$|eigvals$|(^|_)lu($|_factor)|ldl_factor|max_unpool|_amp_")
# Arguments by which a device's forward pass tells its own backward pass something.
PRIVATE_NOTES = names("""save_mean save_invstd save_var save_var_transform mean rstd buffer
    log_alpha offset2bag saved_norms logsumexp reserve""")
# Their backward pass is known to be the device's own, so it is tried along with the forward one.
OWN_BACKWARD = re.compile(
    r"(batch|layer|group|instance|rms)_norm$|max_pool\dd(_with_indices)?$|^(lstm|gru|rnn_\w+)$"
    r"|^scaled_dot_product_attention$|^log_sigmoid$|^_weight_norm$"
)
# They are written to, though no schema says so.
RUNNING_STATISTICS = names("running_mean running_var")


class Operator:
    def __init__(self, full_name: str) -> None:
        qualified, _, self.overload = full_name.partition(".")
        self.space, _, self.short_name = qualified.partition("::")
        self.name = self.short_name if self.space == "aten" else qualified
        self.schema = torch._C._dispatch_find_schema_or_throw(qualified, self.overload).schema()

    def computes(self) -> bool:
        """Views and questions about a tensor do not. Nor, for us, does what makes a new tensor
        from no other: that is seen as it is filled."""
        results = self.schema.returns
        if any(result.alias_info and not result.alias_info.is_write for result in results):
            return False
        if PASSED_OVER.match(self.name) or "name" in self.overload.lower():
            return False
        if not all("Tensor" in str(result.type) for result in results):
            return False
        takes_tensor = any("Tensor" in str(argument.type) for argument in self.schema.arguments)
        return takes_tensor and bool(results or self.written)

    @cached_property
    def overloaded(self) -> Any:
        packet = getattr(getattr(torch.ops, self.space), self.short_name)
        return getattr(packet, self.overload or "default")

    @cached_property
    def run(self) -> Any:
        """Has no frame of Python, so that warnings and errors name the caller's line."""
        return self.overloaded._op

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {a.name: a.default_value for a in self.schema.arguments}

    @cached_property
    def written(self) -> tuple[str, ...]:
        return tuple(
            argument.name
            for argument in self.schema.arguments
            if (argument.alias_info and argument.alias_info.is_write)
            or (argument.name in RUNNING_STATISTICS and "backward" not in self.name)
        )

    @cached_property
    def unread(self) -> frozenset[str]:
        """The arguments whose old content does not matter, and may be anything."""
        outs = {a.name for a in self.schema.arguments if a.kwarg_only and a.name in self.written}
        fills = self.family in ("copy", "fill", "zero") or "generator" in self.defaults
        return frozenset(outs | {"self"} if fills and "self" in self.written else outs)

    @cached_property
    def family(self) -> str:
        """Is "add" for add, add_ and _foreach_add_."""
        return self.name.replace("_foreach_", "").strip("_")

    @cached_property
    def is_pointwise(self) -> bool:
        if self.name.startswith(("_foreach_", "_fused_ada", "_fused_sgd")):
            return self.family not in ("norm", "max")
        if self.family in ("copy", "fill", "zero", "clone", "dropout", "native_dropout"):
            return True
        return torch.Tag.pointwise in self.overloaded.tags or (
            "generator" in self.defaults and "self" in self.written
        )

    @cached_property
    def is_seeded(self) -> bool:
        return torch.Tag.nondeterministic_seeded in self.overloaded.tags

    @cached_property
    def reads_private_notes(self) -> bool:
        if "backward" not in self.name:
            return False
        return "max_pool" in self.name or not PRIVATE_NOTES.isdisjoint(self.defaults)

    def bind(self, args: Any, options: Any) -> dict[str, Any]:
        return {**dict(zip(self.defaults, args)), **options}

    def setting(self, call: dict[str, Any], *spellings: str) -> Any:
        """Gives the argument of the first of those names that the operator has, or None."""
        for name in spellings:
            if name in self.defaults:
                return call.get(name, self.defaults[name])
        return None
