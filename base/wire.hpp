// Values as bytes, and back. A struct takes part through `wire_fields(wire, value)`, one list for
// both directions. Captures are stored in both layouts, so neither can change.
#pragma once

#include <algorithm>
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

enum class WireLayout : std::uint8_t {
  plain,  ///< Values follow each other, so both sides must have the same lists.
  /// Each field has a tag, which is its place in the list, and each field and each struct has a
  /// length. A reader skips what it does not know, and leaves what is absent.
  tagged,
  capture_1  ///< Plain, with the lists of capture/file/capture_version_1.hpp.
};

/// Reading throws GarbledBytes.
template <bool Writing, WireLayout Layout = WireLayout::plain>
class Wire {
 public:
  Wire() = default;
  /// For reading. The bytes must outlive it.
  explicit Wire(std::string_view bytes) : unread_(bytes) {}

  template <class... Values>
  Wire& operator()(Values&... values) {
    if constexpr (is_tagged) {
      transfer_tagged(values...);
    } else {
      (transfer(values), ...);
    }
    return *this;
  }
  /// One value, with no tag of its own.
  void whole(auto& value) { transfer(value); }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool is_at_end() const { return unread_.empty(); }
  void clear() { bytes_.clear(); }

 private:
  static constexpr bool is_tagged = Layout == WireLayout::tagged;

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

  /// In the tagged layout, a length comes first, and a reader skips what `content` leaves of that.
  void transfer_sized(const auto& content) {
    if constexpr (!is_tagged) {
      content();
    } else if constexpr (Writing) {
      const std::size_t start = bytes_.size();
      content();
      const std::size_t end = bytes_.size();
      std::uint64_t size = end - start;
      transfer_bits(size);
      std::rotate(bytes_.data() + start, bytes_.data() + end, bytes_.data() + bytes_.size());
    } else {
      std::uint64_t size = 0;
      transfer_bits(size);
      check_holds(size);
      const std::string_view rest = std::exchange(unread_, unread_.substr(0, size)).substr(size);
      content();
      unread_ = rest;
    }
  }

  void transfer_tagged(auto&... values) {
    std::uint64_t tag = 0;
    if constexpr (Writing) {
      ((transfer_bits(++tag), transfer_sized([&] { transfer(values); })), ...);
    } else {
      while (!is_at_end()) {
        transfer_bits(tag);
        transfer_sized([&] {
          [[maybe_unused]] std::uint64_t place = 0;
          static_cast<void>(((++place == tag && (transfer(values), true)) || ...));
        });
      }
    }
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (requires { wire_fields(*this, value); }) {
      transfer_sized([&] { wire_fields(*this, value); });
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
    if (index >= sizeof...(Types)) {
      check(is_tagged);
      if constexpr (is_tagged && !Writing) transfer_sized([&] { take_unknown_alternative(value); });
      return;
    }
    std::uint64_t next = 0;
    if constexpr (!Writing) ((next++ == index ? void(value = Types()) : void()), ...);
    std::visit([this](auto& chosen) { this->transfer(chosen); }, value);
  }

  std::string bytes_;
  std::string_view unread_;
};

}  // namespace voxscope
