#include "capture/reading/operation.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "capture/reading/signature.hpp"

namespace voxscope::capture {
namespace {

/// "log" from "log_kernel_cuda", and empty for a word that names no operation.
std::string_view operation_in(std::string_view word) {
  if (holds_any(word, {"elementwise", "gpu_", "distribution_", "UnaryFunctor", "BinaryFunctor"}))
    return "";
  if (word.starts_with("CUDAFunctor"))
    return word.substr(std::min(word.find('_'), word.size() - 1) + 1);
  const bool is_launcher = word.starts_with("launch_");
  if (is_launcher) word.remove_prefix(7);
  for (const char* ending : {"_kernel", "CUDAKernel", "Kernel", "Functor", "_functor", "_cuda"})
    if (const std::size_t at = word.find(ending); at != std::string_view::npos)
      return word.substr(0, at);
  if (word.ends_with("Ops")) return word.substr(0, word.size() - 3);
  return is_launcher ? word : "";
}

std::string in_snake_case(std::string_view word) {
  std::string text;
  for (const char letter : word) {
    if (letter >= 'A' && letter <= 'Z' && !text.empty() && text.back() >= 'a') text += '_';
    text += letter;
  }
  return lower_case(text);
}

}  // namespace

std::string operation_of(std::string_view kernel_name) {
  std::string own = short_name(kernel_name);
  constexpr auto generic = name_list(
      "vectorized_elementwise_kernel", "unrolled_elementwise_kernel", "elementwise_kernel",
      "index_elementwise_kernel", "distribution_elementwise_grid_stride_kernel", "reduce_kernel");
  if (!kernel_name.starts_with("void at::native::") || std::ranges::count(generic, own) == 0)
    return own;
  for (const std::string_view word :
       words(kernel_name.substr(kernel_name.find(own) + own.size()), " <>(){}:,&*"))
    if (const std::string_view operation = operation_in(word); !operation.empty())
      return in_snake_case(operation);
  return own;
}

}  // namespace voxscope::capture
