#pragma once

#include "voxscope/show/array.hpp"
#include "voxscope/show/outbox.hpp"

namespace voxscope::live {

/// A slot, as the program that owns it has it.
class OwnSlot {
 public:
  /// It has a buffer on the GPU if `context_id` is not 0 and the GPU has room.
  OwnSlot(const Array& array, std::uint64_t context_id)
      : context_id_(context_id),
        room_(array.bytes),
        // Pages that are never written cost nothing, so there is room for the values either way.
        file_(sealed_file(values_offset + room_)),
        memory_(file_, values_offset + room_),
        buffer_(context_id != 0 ? array.make_buffer(header()) : nullptr) {}

  /// It replaces the viewer's slot of that number.
  void hand_over(Outbox& outbox, std::uint32_t layer, std::size_t number) {
    Message message;
    message.type = MessageType::add_slot;
    message.layer = layer;
    message.number = number;
    std::vector<FileNumber> files;
    files.push_back(std::move(file_));
    if (buffer_) {
      message.gpu_bytes = buffer_->size;
      files.push_back(std::move(buffer_->file));
    }
    outbox.post(message, {}, std::move(files));
  }

  [[nodiscard]] bool fits(const Array& array, std::uint64_t context_id) const {
    return context_id_ == context_id && room_ >= array.bytes && room_ / 2 <= array.bytes;
  }
  [[nodiscard]] SlotHeader& header() const { return memory_.header(); }
  [[nodiscard]] char* values() const { return memory_.values(); }
  [[nodiscard]] GpuBuffer* buffer() const { return buffer_.get(); }

 private:
  static FileNumber sealed_file(std::int64_t size) {
    constexpr const char* attempt = "cannot make shared memory";
    FileNumber file =
        owned(memfd_create("voxscope-slot", MFD_CLOEXEC | MFD_ALLOW_SEALING), attempt);
    if (ftruncate(file.get(), size) != 0 || fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0)
      fail(attempt);
    return file;
  }

  std::uint64_t context_id_;  ///< Of the arrays that it was made for.
  std::int64_t room_;
  FileNumber file_;
  SharedMemory memory_;
  std::unique_ptr<GpuBuffer> buffer_;  ///< After `memory_`, whose header it writes until it goes.
};

}  // namespace voxscope::live
