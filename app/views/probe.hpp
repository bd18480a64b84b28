#pragma once

#include "app/ui/context.hpp"

namespace voxscope {

/// Sets `context.probe` from the model.
void explain_probe(Context& context);

/// The GPU's own result for the probe, fetched again only when the question changes.
class ProbeFetch {
 public:
  void fill_in(Context& context);

 private:
  struct Question {
    std::uint64_t resident = 0;
    Descriptor descriptor;
    Float3 coordinate;
    std::uint32_t border_bits = 0;  // A border of -0 is not one of 0.

    bool operator==(const Question&) const = default;
  };

  Question asked_;
  std::uint32_t answer_ = 0;
};

}  // namespace voxscope
