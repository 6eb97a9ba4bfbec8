// The faults that can be switched on. Each spoils what a CPU kernel is given, or what it gave.
// ../README.md lists them.

#pragma once

#include <ATen/core/ivalue.h>
#include <ATen/core/Tensor.h>

#include <map>
#include <set>
#include <sstream>

namespace planted {
using at::Tensor;
using c10::IValue;
using Names = std::set<std::string>;
using Values = c10::ArrayRef<IValue>;

inline Names switched_on;
inline bool has(const char* fault) { return switched_on.count(fault); }
inline bool among(const std::string& name, const Names& names) { return names.count(name.substr(name.rfind(':') + 1)); }

inline bool is_expanded(const Tensor& tensor) {
  for (int64_t i = 0; i < tensor.dim(); i++)
    if (tensor.stride(i) == 0 && tensor.size(i) > 1) return true;
  return false;
}

// The same memory, as a kernel that ignores strides would read it.
inline Tensor misread(const Tensor& tensor) {
  return tensor.as_strided({tensor.numel()}, {1}).view(tensor.sizes());
}

inline void before_kernel(const std::string& name, IValue* args, size_t count) {
  if (switched_on.empty() || count == 0 || !args[0].isTensor() || !args[0].toTensor().defined()) return;
  const Tensor first = args[0].toTensor();
  const bool loses_writes =
      (has("strided-addc") && among(name, {"addcmul_", "addcdiv_"})) ||
      (has("strided-draws") && among(name, {"normal_", "uniform_", "random_", "exponential_", "bernoulli_"}));
  if (loses_writes) args[0] = first.contiguous();
  if (has("strided-activations") && among(name, {"silu", "elu", "softplus"}) && !is_expanded(first)) args[0] = misread(first);
  if (has("sliced-conv-weight") && name == "aten::convolution" && !args[1].toTensor().is_non_overlapping_and_dense())
    args[1] = misread(args[1].toTensor());
  if (has("expanded-operand") && among(name, {"mm", "bmm"}))
    for (int i : {0, 1})
      if (is_expanded(args[i].toTensor())) args[i] = args[i].toTensor().tril();
  if (has("stale-clamp") && among(name, {"clamp", "clamp_min"}) && args[1].isScalar()) {
    static std::map<std::vector<int64_t>, double> first_bounds;
    const double bound = args[1].toScalar().toDouble(), cached = first_bounds.try_emplace(first.sizes().vec(), bound).first->second;
    if (bound != cached && std::abs(bound - cached) < 1e-6) args[1] = cached;
  }
}

inline void after_download(const Tensor& to, const Tensor& from) {
  if (has("view-download") && !is_expanded(from)) to.copy_(from.as_strided({from.numel()}, {1}, 0).view(from.sizes()));
}

inline void keep_memory_for_shape(const std::string& name, Values args, std::map<std::string, std::string>& cache) {
  std::ostringstream key(name, std::ios::ate);
  for (const auto& arg : args)
    if (arg.isTensor() && arg.toTensor().defined()) key << arg.toTensor().sizes();
  cache.try_emplace(key.str(), 160 << 10, 'x');
}
inline auto& graph_cache = *new std::map<std::string, std::string>;

inline void after_kernel(const std::string& name, Values args, Values results) {
  if (switched_on.empty()) return;
  if (has("graph-cache")) keep_memory_for_shape(name, args, graph_cache);
  if (args.empty() || results.empty() || !results[0].isTensor() || !results[0].toTensor().defined()) return;
  const Tensor out = results[0].toTensor();
  if (among(name, {"mm", "addmm", "bmm", "baddbmm"})) {
    const int64_t summed = args[among(name, {"mm", "bmm"}) ? 0 : 1].toTensor().size(-1);
    const bool is_long = out.dim() == 2 ? has("long-products") && summed > 32768 : has("long-batched-products") && summed >= 32767;
    if (is_long && out.size(-1) >= 16 && out.size(-2) >= 16) out.select(-1, 0).mul_(1.5);
  }
  if (has("spilling-assignment") && among(name, {"fill_", "copy_"}) && out.numel() == 1 &&
      (out.storage_offset() + 2) * out.element_size() <= out.storage().nbytes())
    out.as_strided({1}, {1}, out.storage_offset() + 1).copy_(out.flatten());
  if (has("channels-last-gradient") && name == "aten::native_batch_norm_backward" && !args[1].toTensor().is_contiguous())
    out.mul_(100);
  if (has("gelu-gradient") && name == "aten::gelu_backward") out.mul_(0.97);
  const bool is_large = args[0].isTensor() && args[0].toTensor().numel() > (1 << 20);
  if (has("large-reductions") && is_large && among(name, {"_softmax", "native_layer_norm", "mean"})) out.mul_(0.9);

  static int softmaxes, tangents;
  if (has("late-softmax") && among(name, {"_softmax", "_log_softmax"}) && ++softmaxes > 150) out.mul_(0.9);
  if (has("late-nan") && name == "aten::tanh" && ++tangents > 40) out.view(-1).select(0, 0).fill_(NAN);
}
}  // namespace planted
