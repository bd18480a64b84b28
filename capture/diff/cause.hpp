// Why a launch gave other results in another run.
#pragma once

#include "capture/diff/operands.hpp"

namespace voxscope::capture {

enum class Cause : std::uint8_t { inputs, arguments, launch, kernel };
constexpr auto enum_names(Cause /*tag*/) {
  return name_list("inputs", "arguments", "launch", "kernel");
}

struct CauseFound {
  Cause cause;
  std::string text;
};

/// A launch in one of the runs.
struct RunLaunch {
  const Capture& capture;
  const Event& event;
  std::vector<Operand> operands;

  [[nodiscard]] const KernelLaunch& launch() const { return get<KernelLaunch>(event.details); }
  [[nodiscard]] const Kernel& kernel() const { return capture.kernel(launch().kernel); }
};

/// Operands that stand for each other. One that has no partner is paired with null.
using OperandPairs = std::vector<std::pair<const Operand*, const Operand*>>;

/// Of several differences, it takes the one that is least likely to be there by chance.
CauseFound explain_difference(const RunLaunch& a, const RunLaunch& b, const OperandPairs& pairs);

}  // namespace voxscope::capture
