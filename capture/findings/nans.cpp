// The first launch that made a NaN, and the first overflow before it.
#include <numeric>

#include "base/text.hpp"
#include "capture/findings/checks.hpp"
#include "capture/reading/nonfinite_search.hpp"

namespace voxscope::capture {
namespace {

using Doubt = Verdict::Doubt;

/// "[0, 2, 1]", as its framework would index it. Empty if it has not told.
std::string index_text(const ArrayLayout& array, std::int64_t offset) {
  if (spanned_size(array) == 0 || array.lengths.empty()) return "";
  std::vector<std::size_t> axes(array.lengths.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, std::greater(), [&](std::size_t it) { return array.strides[it]; });
  std::vector<std::int64_t> index(axes.size());
  for (const std::size_t axis : axes) {
    if (array.lengths[axis] == 1 || array.strides[axis] == 0) continue;
    index[axis] = offset / array.strides[axis];
    offset %= array.strides[axis];
  }
  return fmt::format("[{}]", fmt::join(index, ", "));
}

std::string position_text(const Memory& memory, const Shape& shape, std::int64_t offset) {
  const std::optional<Int3> voxel = shape.voxel_at_offset(offset);
  const std::string index = index_text(memory.array, offset);
  if (!voxel || shape.origin == Shape::Origin::size)
    return index.empty()
               ? fmt::format("index {}", (offset - shape.layout.offset) / shape.value_size())
               : index;
  return fmt::format("{}{}({}) of {}", index, index.empty() ? "" : ", which is voxel ",
                     fmt::join(*voxel, ", "), dims_text(shape.layout.dims));
}

/// All but its level and its advice.
Finding finding_for(const Capture& capture, std::size_t index, FindingKind kind, Id memory,
                    const Verdict& verdict) {
  const Event& event = capture.events[index];
  const Use& use = use_leading_to(event, memory, verdict.first);
  const Shape shape = shape_of(capture, index, use);
  const std::int64_t turn = event.as<KernelLaunch>()->turn;
  return {
      .kind = kind,
      .level = verdict.doubt == Doubt::none ? Level::warning : Level::note,
      .event = index,
      .text = fmt::format(
          "{}{} wrote {} into {}, which is {}. The first is at {}. ",
          turn > 1 ? fmt::format("In its launch {}, ", counted(turn)) : "",
          actor_of(capture, event),
          amount(verdict.count, kind == FindingKind::new_nan ? "NaN" : "infinite value"),
          array_text(capture, use.memory, use.offset), CallArguments(capture, event).name_of(use),
          position_text(capture.memory(memory), shape, verdict.first)),
      .subject = use.memory,
      .offset = use.offset,
      .voxel = shape.voxel_at_offset(verdict.first)};
}

std::string nan_advice(const Capture& capture, const Event& event, const LaunchFloats& floats,
                       const Verdict& verdict, bool was_replayed) {
  switch (verdict.doubt) {
    case Doubt::may_be_integers:
      return "This assumes that it holds floats, which the capture cannot tell. As an int, such a "
             "NaN may be INT_MAX.";
    case Doubt::code_has_nan: return "Its code has NaN as a constant, so they may be meant.";
    case Doubt::input_had_nan: {
      const Use& input = *floats.uses[verdict.input];
      return fmt::format("But {}, {}, already held NaN, so they may come from there.",
                         CallArguments(capture, event).name_of(input),
                         capture.label(input.memory, input.offset));
    }
    default:
      return fmt::format(
          "{} Look for 0/0, inf - inf, 0 × inf, or the root or logarithm of a negative number.",
          was_replayed
              ? "Its memory held other NaNs, but it makes these in a replay without those too."
              : "Its inputs had none.");
  }
}

std::optional<Finding> nan_finding(const Capture& capture, std::size_t index,
                                   const LaunchFloats& floats) {
  if (!floats.nans) return std::nullopt;
  Verdict verdict = *floats.nans;
  Id memory = floats.uses[verdict.array]->memory;
  const auto replay = capture.nan_replays.find(index);
  const bool was_replayed = replay != capture.nan_replays.end();
  if (was_replayed) {
    memory = replay->second.memory;
    verdict = {.first = replay->second.offset, .count = replay->second.count};
  }
  if (memory == 0) return std::nullopt;
  Finding finding = finding_for(capture, index, FindingKind::new_nan, memory, verdict);
  finding.text += nan_advice(capture, capture.events[index], floats, verdict, was_replayed);
  return finding;
}

std::optional<Finding> infinity_finding(const Capture& capture, std::size_t index,
                                        const LaunchFloats& floats) {
  if (!floats.infinities) return std::nullopt;
  const Verdict& verdict = *floats.infinities;
  Finding finding = finding_for(capture, index, FindingKind::new_inf,
                                floats.uses[verdict.array]->memory, verdict);
  finding.text +=
      verdict.doubt == Doubt::none
          ? "They come from large finite values. Look for a value that grows from step to "
            "step, exp() of a large number, a division by zero, or a type that is too narrow."
          : "No value is large, so this is likely a division by zero, which may be meant.";
  return finding;
}

}  // namespace

void find_new_nans(Examination& examination) {
  const Capture& capture = examination.capture;
  NonfiniteSearch search(capture);
  std::set<std::pair<std::int64_t, FindingKind>> found;  // With the process.
  examination.for_each_event([&](std::size_t index, const Event& event) {
    if (found.contains({event.process, FindingKind::new_nan})) return;
    const auto floats = search.judge(index, !found.contains({event.process, FindingKind::new_inf}));
    if (!floats) return;
    for (const auto& finding :
         {nan_finding(capture, index, *floats), infinity_finding(capture, index, *floats)}) {
      if (!finding) continue;
      examination.add(std::to_string(event.process), *finding);
      if (finding->level == Level::warning) found.emplace(event.process, finding->kind);
    }
  });
}

}  // namespace voxscope::capture
