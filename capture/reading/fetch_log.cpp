#include "capture/reading/fetch_log.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace voxscope::capture {
namespace {

const std::map<voxscope_trace::Function, TextureKind> traced_kinds{
    {voxscope_trace::of_1d, TextureKind::array_1d},
    {voxscope_trace::of_2d, TextureKind::array_2d},
    {voxscope_trace::of_3d, TextureKind::array_3d},
    {voxscope_trace::of_linear, TextureKind::linear},
    {voxscope_trace::of_layered_1d, TextureKind::layered_1d},
    {voxscope_trace::of_layered_2d, TextureKind::layered_2d},
    {voxscope_trace::of_gather, TextureKind::gather},
    {voxscope_trace::of_mipmapped_2d, TextureKind::mipmapped_2d},
    {voxscope_trace::of_mipmapped_3d, TextureKind::mipmapped_3d}};

TracedFetch fetch_from(const voxscope_trace::Fetch& traced) {
  TracedFetch fetch{.handle = traced.texture,
                    .function = traced_kinds.at(traced.function),
                    .block = std::to_array(traced.block),
                    .thread = std::to_array(traced.thread),
                    .width = traced.value_size,
                    .result = std::string(traced.result, traced.result + traced.result_size)};
  const unsigned count = coordinate_count(fetch.function);
  Arguments& at = fetch.arguments;
  for (unsigned axis = 0; axis < count; ++axis)
    *std::array{&at.x, &at.y, &at.z}[axis] = static_cast<float>(traced.arguments[axis]);
  const double last = traced.arguments[count];
  if (is_mipmapped(fetch.function)) {
    at.lod = static_cast<float>(last);
  } else if (std::abs(last) < 0x1p62) {
    at.index = static_cast<std::int32_t>(static_cast<std::int64_t>(last));
  }
  return fetch;
}

/// A kernel that writes out of bounds may have hit the log.
bool is_sound(const voxscope_trace::Fetch& traced) {
  return traced_kinds.contains(traced.function) && traced.result_size <= sizeof traced.result &&
         traced.value_size >= 1 && traced.value_size <= 4;
}

}  // namespace

std::vector<TracedFetch> fetches_in(const voxscope_trace::Log& log) {
  std::vector<TracedFetch> fetches;
  for (const int part : {0, 1}) {
    for (const auto& traced :
         std::span(log.fetches[part], std::min(log.counts[part], voxscope_trace::Log::capacity)))
      if (is_sound(traced)) fetches.push_back(fetch_from(traced));
  }
  std::ranges::stable_sort(fetches, {}, [](const TracedFetch& it) {
    return std::array{it.block[2],  it.block[1],  it.block[0],
                      it.thread[2], it.thread[1], it.thread[0]};
  });
  return fetches;
}

}  // namespace voxscope::capture
