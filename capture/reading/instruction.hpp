#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace voxscope::capture {

/// From sm_70 on. NVIDIA does not document these bits, so a test compares them with what nvcc
/// makes.
struct Instruction {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  Instruction(std::string_view code, std::size_t offset) {
    code.copy(reinterpret_cast<char*>(this), sizeof *this, offset);
  }
  [[nodiscard]] bool is_one_of(std::initializer_list<unsigned> operations) const {
    return std::ranges::count(operations, low & 0x1FF) > 0;
  }
  [[nodiscard]] bool is_fence() const { return is_one_of({0x192}); }
  [[nodiscard]] bool is_cluster_barrier() const { return (low & 0xFFF) == 0x9C7; }
  [[nodiscard]] bool may_use_texture() const {
    const auto operation = low & 0x1FF;
    return (operation >= 0x160 && operation <= 0x170) || (operation >= 0x193 && operation <= 0x1A1);
  }
  [[nodiscard]] bool is_atomic() const {
    return is_one_of({0x18A, 0x18B, 0x18C, 0x18D, 0x18E, 0x1A2, 0x1A3, 0x1A6, 0x1A8, 0x1A9});
  }
  /// What a MOV, SEL, FSEL, IMAD.MOV or HFMA2 of zeros puts into a register.
  [[nodiscard]] std::optional<std::uint32_t> constant() const {
    const auto form = low & 0xFFF;
    const bool is_from_zero =
        (low >> 24 & 255) == 255 && (form == 0x424 || form == 0x435 || form == 0x431);
    if (!is_from_zero && form != 0x802 && form != 0x807 && form != 0x808 && form != 0x882)
      return std::nullopt;
    return static_cast<std::uint32_t>(low >> 32);
  }
  /// A MUFU, but for the reciprocal, which dividing integers needs too.
  [[nodiscard]] bool is_root_or_power() const {
    return is_one_of({0x108}) && (high >> 10 & 15) != 4;
  }
  [[nodiscard]] bool is_strong(int architecture) const {
    const auto order = high >> 13 & 15;
    return is_one_of({0x180, 0x181, 0x185, 0x186}) &&
           (architecture < 80 ? order >= 8 : order != 0 && order != 4);
  }
};

}  // namespace voxscope::capture
