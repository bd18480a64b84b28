// Owners for the handles of C libraries and the operating system.
#pragma once

#include <memory>
#include <utility>

namespace voxscope {

/// The base of what can be neither copied nor moved.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

template <auto Release>
struct ReleaseWith {
  template <class T>
  void operator()(T* pointer) const {
    Release(pointer);
  }
};

/// Owns a pointer that `Release` frees.
template <class T, auto Release>
using Owned = std::unique_ptr<T, ReleaseWith<Release>>;

/// Owns a handle that is a number. Negative ones mean failure, and are not released.
template <class Id, auto Release>
class OwnedId {
 public:
  OwnedId() = default;
  explicit OwnedId(Id id) : id_(id), owns_(std::cmp_greater_equal(id, 0)) {}
  OwnedId(OwnedId&& other) noexcept : id_(other.id_), owns_(std::exchange(other.owns_, false)) {}
  OwnedId& operator=(OwnedId&& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(owns_, other.owns_);
    return *this;
  }
  OwnedId(const OwnedId&) = delete;
  OwnedId& operator=(const OwnedId&) = delete;
  ~OwnedId() {
    if (owns_) Release(id_);
  }

  [[nodiscard]] Id get() const { return id_; }
  explicit operator bool() const { return owns_; }

 private:
  Id id_{};
  bool owns_ = false;
};

void close_descriptor(int descriptor);
using FileDescriptor = OwnedId<int, close_descriptor>;

}  // namespace voxscope
