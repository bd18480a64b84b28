// Bytes that lie elsewhere, such as on a GPU, and come to the host only as far as they are read.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "base/os/storage.hpp"

namespace voxscope {

/// They never change. Any thread may call it.
class RemoteBytes : Immovable {
 public:
  virtual ~RemoteBytes() = default;

  /// Returns false if they are lost.
  [[nodiscard]] virtual bool read(std::int64_t offset, std::span<std::byte> out) const = 0;
};

/// Any thread may call it. What cannot be fetched reads as zeros.
class Mirror final : public Storage {
 public:
  Mirror(std::unique_ptr<const RemoteBytes> remote, std::int64_t size)
      : Storage(size), remote_(std::move(remote)), room_(size) {}

  /// Fetches only their page.
  void copy_bytes(std::int64_t offset, std::span<std::byte> out) const override;
  [[nodiscard]] bool intact() const override { return !has_failed_; }
  void check_intact() const override;
  [[nodiscard]] const RemoteBytes& remote() const { return *remote_; }

 private:
  static constexpr std::int64_t page_bytes = 4096;

  [[nodiscard]] const std::byte* fetch_all() const override;
  [[nodiscard]] const std::byte* fetch(std::int64_t offset, std::int64_t count) const;

  std::unique_ptr<const RemoteBytes> remote_;
  mutable MemoryBlock room_;  ///< For all of them. Its pages cost nothing until they are fetched.
  mutable std::once_flag fetching_all_;
  mutable std::atomic<bool> has_all_ = false;
  mutable std::atomic<bool> has_failed_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::int64_t, std::array<std::byte, page_bytes>> pages_;  ///< By their offset.
};

/// Null unless it is a mirror.
inline const RemoteBytes* remote_of(const Storage& storage) {
  const auto* mirror = dynamic_cast<const Mirror*>(&storage);
  return mirror == nullptr ? nullptr : &mirror->remote();
}

}  // namespace voxscope
