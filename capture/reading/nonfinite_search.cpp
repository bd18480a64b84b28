#include "capture/reading/nonfinite_search.hpp"

#include <cstring>

namespace voxscope::capture {
namespace {

Tallies tallies_in(std::string_view bytes, Numbers numbers) {
  const FloatFormat format = float_format(numbers);
  Tallies tallies;
  const auto add = [&](std::size_t at, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, size);
    if (format.has_nonfinite(word)) tallies.add(numbers, 0, word);
  };
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) add(at, 8);
  add(bytes.size() / 8 * 8, bytes.size() % 8);
  return tallies;
}

}  // namespace

NonfiniteSearch::NonfiniteSearch(const Capture& capture) : capture_(&capture) {
  std::set<Id> kernels;
  for (const Event& event : capture.events) {
    const KernelLaunch* launch = event.as<KernelLaunch>();
    if (launch != nullptr && kernels.insert(launch->kernel).second &&
        capture.kernel(launch->kernel).name.find("non_finite_check_and_unscale") !=
            std::string::npos)
      scaling_threads_[event.process] = event.thread;
  }
}

Numbers NonfiniteSearch::numbers_at(std::size_t event, const Use& use) const {
  if (capture_->memory(use.memory).array.type == scratch_type) return Numbers::no_floats;
  const Numbers numbers = numbers_of(declared_type(*capture_, event, use));
  // One block may hold arrays of several types.
  return std::ranges::any_of(capture_->events[event].uses,
                             [&](const Use& other) {
                               return other.memory == use.memory && other.offset != use.offset &&
                                      numbers_of(declared_type(*capture_, event, other)) != numbers;
                             })
             ? Numbers::unknown
             : numbers;
}

Tallies NonfiniteSearch::tallies_of(std::size_t event, std::span<const Use* const> uses) {
  Tallies sum;
  for (const Use* use : uses) {
    const Numbers numbers =
        use->before == use->after ? Numbers::no_floats : numbers_at(event, *use);
    if (numbers == Numbers::no_floats) continue;
    const std::vector<Hash>& before = capture_->content(use->before).pieces;
    const std::vector<Hash>& after = capture_->content(use->after).pieces;
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      if (before[i] == after[i]) continue;
      const auto [known, is_new] = in_pieces_.try_emplace({after[i], numbers});
      if (is_new) known->second = tallies_in(capture_->piece(after[i]), numbers);
      sum.nans.all += known->second.nans.all;
      sum.infinities.all += known->second.infinities.all;
    }
  }
  return sum;
}

const Cubin::Function* NonfiniteSearch::code_of(const KernelLaunch& launch) {
  if (launch.code == 0) return nullptr;
  if (!codes_.contains(launch.code))
    codes_.try_emplace(launch.code,
                       read(*capture_, launch.code, {0, size_of_content(*capture_, launch.code)}));
  return codes_.at(launch.code).cubin.function(capture_->kernel(launch.kernel).symbol);
}

std::optional<LaunchFloats> NonfiniteSearch::judge(std::size_t event, bool wants_infinities) {
  const Event& it = capture_->events[event];
  const KernelLaunch* launch = it.as<KernelLaunch>();
  // A GradScaler lets the backward pass overflow, and then skips that step.
  const auto scaling = scaling_threads_.find(it.process);
  if (launch == nullptr || !it.was_awaited ||
      (scaling != scaling_threads_.end() && scaling->second != it.thread))
    return std::nullopt;
  LaunchFloats floats;
  for (const Use* use : CallArguments(*capture_, it).uses()) {
    if (use->before != 0 && use->after != 0 &&
        std::ranges::count(floats.uses, use->memory, &Use::memory) == 0)
      floats.uses.push_back(use);
  }
  const Kernel& kernel = capture_->kernel(launch->kernel);
  const Tallies tallies = tallies_of(event, floats.uses);
  const std::uint64_t infinities = wants_infinities && !is_given_infinity(kernel, launch->arguments)
                                       ? tallies.infinities.all
                                       : 0;
  if (tallies.nans.all + infinities == 0 ||
      !judged_.emplace(launch->kernel, it.site, tallies.nans.all, infinities).second)
    return std::nullopt;
  for (const Use* use : floats.uses) {
    const Span used{0, used_size(capture_->memory(use->memory))};
    const std::string& after = floats.bytes.emplace_back(read(*capture_, use->after, used));
    floats.arrays.push_back({numbers_at(event, *use),
                             use->before == use->after
                                 ? after
                                 : floats.bytes.emplace_back(read(*capture_, use->before, used)),
                             after});
  }
  const JudgedLaunch judged{kernel, launch->arguments, code_of(*launch), floats.arrays};
  if (tallies.nans.all > 0) floats.nans = judge_nans(judged);
  if (infinities > 0) floats.infinities = judge_infinities(judged);
  return floats;
}

}  // namespace voxscope::capture
