// What a module's machine code holds. The recorder uses this too.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace voxscope::capture {

/// It refers to the bytes of an ELF file, and passes over what is not sound in them.
struct Cubin {
  struct Function {
    std::string_view name;
    std::string_view instructions;
    bool is_kernel = false;
    bool syncs_warps = false;  ///< By __syncwarp(), a shuffle or a vote.

    /// Whether it puts one of these constants into a register.
    [[nodiscard]] bool sets_one_of(std::initializer_list<std::uint32_t> words) const;
    [[nodiscard]] bool has_roots_or_powers() const;
  };

  struct Variable {
    std::string_view name;
    std::int64_t size = 0;
    std::string_view initial;  ///< Empty for zeros.
    bool is_constant = false;
  };

  explicit Cubin(std::string_view bytes);

  /// Null if there is none.
  [[nodiscard]] const Function* function(std::string_view name) const;

  int architecture = 0;        ///< 90 for sm_90.
  bool has_fetch_log = false;  ///< It was built with voxscope/trace.cuh.
  std::vector<Function> functions;
  /// Those with the program's data: none of the compiler's, and none that starts as an address.
  std::vector<Variable> variables;
};

}  // namespace voxscope::capture
