#include "engine/live/slot.hpp"

#include <sys/stat.h>

#include "base/parallel.hpp"

namespace voxscope::live {
namespace {

/// A file that could shrink would crash us while we read it.
std::int64_t sealed_size(const std::vector<FileNumber>& files, bool has_gpu_buffer) {
  struct stat status{};
  const int seals =
      files.size() == (has_gpu_buffer ? 2 : 1) ? fcntl(files[0].get(), F_GET_SEALS) : 0;
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(files[0].get(), &status) != 0 ||
      status.st_size < values_offset)
    refuse("the program sent a slot without its memory");
  return status.st_size;
}

std::shared_ptr<const Storage> copy_on_host(const char* values, const DescribedArray& array) {
  constexpr std::int64_t part_size = 4 << 20;
  const auto storage = allocate(array.sent_bytes * (array.is_bfloat16 ? 2 : 1));
  parallel_for(divide_up(array.sent_bytes, part_size), [&](std::int64_t part) {
    const std::int64_t begin = part * part_size;
    const std::int64_t size = std::min(part_size, array.sent_bytes - begin);
    if (!array.is_bfloat16) {
      std::memcpy(storage->data() + begin, values + begin, static_cast<std::size_t>(size));
      return;
    }
    // A bfloat16 is the upper half of a float32.
    const auto* halves = reinterpret_cast<const std::uint16_t*>(values + begin);
    std::transform(halves, halves + size / 2,
                   reinterpret_cast<std::uint32_t*>(storage->data() + 2 * begin),
                   [](std::uint32_t half) { return half << 16; });
  });
  return storage;
}

}  // namespace

Slot::Slot(std::vector<FileNumber> files, std::int64_t gpu_bytes)
    : size_(sealed_size(files, gpu_bytes > 0)), memory_(files[0], size_), gpu_bytes_(gpu_bytes) {
  if (is_on_gpu()) gpu_file_ = std::move(files[1]);
}

std::uint64_t Slot::finished() const {
  const std::uint64_t update = claimed();
  return memory_.header().finished == update ? update : 0;
}

std::shared_ptr<const Storage> Slot::copy_values(const DescribedArray& array, Backend* gpu) {
  if (array.sent_bytes > (is_on_gpu() ? gpu_bytes_ : size_ - values_offset))
    refuse("the program sent an array that is larger than its slot");
  if (!is_on_gpu()) return copy_on_host(memory_.values(), array);
  if (gpu == nullptr) throw BackendError("the viewer runs on the CPU", true);
  if (!imported_) imported_ = gpu->import_memory(gpu_file_.get(), gpu_bytes_);
  gpu_file_ = FileNumber();
  if (auto copy = imported_->copy_on_gpu(array.sent_bytes, array.is_bfloat16)) return copy;
  const auto sent = allocate(array.sent_bytes);
  imported_->download({sent->data(), sent->bytes().size()});
  return array.is_bfloat16 ? copy_on_host(sent->text().data(), array) : sent;
}

std::optional<Arrival> Slot::read(std::uint64_t update, Backend* gpu, const Adopt& adopt) {
  SlotHeader& header = memory_.header();
  std::uint64_t unheld = 2 * update;
  if (!header.claim.compare_exchange_strong(unheld, unheld + 1)) return std::nullopt;
  const std::shared_ptr<void> hold(nullptr, [&](void* /*nothing*/) {
    header.taken = update;
    header.claim = unheld;
  });
  // A copy, so that it cannot change between being checked and being used.
  const Description description = header.description;
  const Stamp stamp = header.stamp;
  DescribedArray array = parse_description(description);
  array.volume.step = check_stamp(stamp, update);
  array.volume.program_run = std::uint64_t{stamp.run} + 1;
  array.volume.storage = adopt(copy_values(array, gpu));
  return Arrival{{.look = description.look,
                  .volume = std::make_shared<Volume>(std::move(array.volume)),
                  .sampler = array.sampler},
                 update,
                 stamp};
}

}  // namespace voxscope::live
