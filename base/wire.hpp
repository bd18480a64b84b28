// Values as bytes, and back. A struct takes part through `wire_fields(wire, value)`, one list for
// both directions. Captures are stored in this encoding, so it cannot change.
#pragma once

#include <cstdint>
#include <filesystem>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

#include "base/enum_names.hpp"

namespace voxscope {

class GarbledBytes : public std::runtime_error {
 public:
  GarbledBytes() : std::runtime_error("its records are garbled") {}
};

/// Reading throws GarbledBytes.
template <bool Writing>
class Wire {
 public:
  Wire() = default;
  /// For reading. The bytes must outlive it.
  explicit Wire(std::string_view bytes) : unread_(bytes) {}

  template <class... Values>
  Wire& operator()(Values&... values) {
    (transfer(values), ...);
    return *this;
  }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool is_at_end() const { return unread_.empty(); }
  void clear() { bytes_.clear(); }

 private:
  static void check(bool is_sound) {
    if (!is_sound) throw GarbledBytes();
  }
  void check_holds(std::uint64_t size) const { check(Writing || size <= unread_.size()); }

  void transfer_bytes(void* data, std::size_t size) {
    check_holds(size);
    if constexpr (Writing) {
      bytes_.append(static_cast<const char*>(data), size);
    } else {
      unread_.remove_prefix(unread_.copy(static_cast<char*>(data), size));
    }
  }

  /// Seven bits to a byte, lowest first. The eighth says that more follow.
  void transfer_bits(std::uint64_t& bits) {
    if constexpr (Writing) {
      std::uint64_t rest = bits;
      for (; rest >= 128; rest >>= 7) bytes_.push_back(static_cast<char>(rest | 128));
      bytes_.push_back(static_cast<char>(rest));
    } else {
      bits = 0;
      unsigned char next = 128;
      for (int shift = 0; next >= 128; shift += 7) {
        check(shift < 64);
        transfer_bytes(&next, 1);
        bits |= std::uint64_t{next & 127U} << shift;
      }
    }
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (requires { wire_fields(*this, value); }) {
      wire_fields(*this, value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      auto bits = static_cast<std::uint64_t>(value);
      transfer_bits(bits);
      if constexpr (NamedEnum<T>) check(bits < names_of<T>.size());
      if constexpr (!Writing) value = static_cast<T>(bits);
    } else if constexpr (requires { value.resize(0); }) {
      std::uint64_t size = value.size();
      transfer(size);
      check_holds(size);
      transfer_items(value, size);
    } else if constexpr (std::ranges::range<T>) {
      for (auto& item : value) transfer(item);
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      transfer_bytes(&value, sizeof value);
    }
  }

  void transfer_items(std::string& text, std::uint64_t size) {
    text.resize(size);
    transfer_bytes(text.data(), size);
  }
  /// It grows as they come, so that a false count cannot claim much memory.
  void transfer_items(auto& items, std::uint64_t size) {
    for (std::uint64_t i = 0; i < size; ++i) transfer(Writing ? items[i] : items.emplace_back());
  }

  void transfer(std::filesystem::path& path) {
    std::string text = path;
    transfer(text);
    path = text;
  }

  template <class T>
  void transfer(std::optional<T>& value) {
    bool is_there = value.has_value();
    transfer(is_there);
    if (is_there) transfer(value ? *value : value.emplace());
  }

  template <class... Types>
  void transfer(std::variant<Types...>& value) {
    std::uint64_t index = value.index();
    transfer(index);
    check(index < sizeof...(Types));
    std::uint64_t next = 0;
    if constexpr (!Writing) ((next++ == index ? void(value = Types()) : void()), ...);
    std::visit([this](auto& chosen) { this->transfer(chosen); }, value);
  }

  std::string bytes_;
  std::string_view unread_;
};

}  // namespace voxscope
