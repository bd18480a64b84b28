// Bytes that lie elsewhere, such as on a GPU, and come to the host only as far as they are read.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace voxscope {

/// They never change. Any thread may call it.
class RemoteBytes {
 public:
  RemoteBytes() = default;
  RemoteBytes(const RemoteBytes&) = delete;
  RemoteBytes& operator=(const RemoteBytes&) = delete;
  virtual ~RemoteBytes() = default;

  /// Returns false if they are lost.
  [[nodiscard]] virtual bool read(std::int64_t offset, std::span<std::byte> out) const = 0;
};

/// Any thread may call it. What cannot be fetched reads as zeros.
class Mirror {
 public:
  /// `room` takes all of them, if that is ever asked for.
  Mirror(std::unique_ptr<const RemoteBytes> remote, std::span<std::byte> room)
      : remote_(std::move(remote)), room_(room) {}

  void fetch_all();
  /// Fetches only their page. The address holds for as long as the mirror lives.
  const std::byte* fetch(std::int64_t offset, std::int64_t size);

  [[nodiscard]] const RemoteBytes& remote() const { return *remote_; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  static constexpr std::int64_t page_size = 4096;

  std::unique_ptr<const RemoteBytes> remote_;
  std::span<std::byte> room_;
  std::once_flag fetching_all_;
  std::atomic<bool> has_all_ = false;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  std::map<std::int64_t, std::array<std::byte, page_size>> pages_;  ///< By their first byte.
};

}  // namespace voxscope
