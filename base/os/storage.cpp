#include "base/os/storage.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/os/system.hpp"

namespace voxscope {
namespace {

// MADV_POPULATE_READ, which older C libraries do not name and older kernels refuse harmlessly.
constexpr int populate_read = 22;

}  // namespace

void check_fits_in_memory(std::int64_t size) {
  if (size > physical_memory()) {
    refuse("it needs {} bytes once decoded, over the limit of this machine's memory, {} bytes",
           size, physical_memory());
  }
}

void Storage::Unmap::operator()(std::byte* address) const { munmap(address, length); }

Storage::Storage(std::int64_t size, int protection, int descriptor)
    : mapping_(nullptr, Unmap{static_cast<std::size_t>(size + page_size())}), size_(size) {
  const auto mapped = [size](void* address) {
    if (address == MAP_FAILED) refuse("no memory for {} bytes: {}", size, system_error_text());
    return static_cast<std::byte*>(address);
  };
  const bool anonymous = descriptor < 0;
  mapping_.reset(
      mapped(mmap(nullptr, mapping_.get_deleter().length, anonymous ? protection : PROT_READ,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
  const auto length = static_cast<std::size_t>(size);
  if (anonymous) {
    madvise(data(), length, MADV_HUGEPAGE);
  } else {
    mapped(mmap(data(), length, protection, MAP_SHARED | MAP_FIXED, descriptor, 0));
  }
}

std::shared_ptr<Storage> Storage::map_file(const Path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) refuse("cannot open it: {}", system_error_text());
  if (!S_ISREG(status.st_mode)) refuse("it is not a regular file");
  if (status.st_size == 0) refuse("the file is empty (0 bytes)");

  std::shared_ptr<Storage> storage(new Storage(status.st_size, PROT_READ, file.get()));
  storage->path_ = path;
  storage->when_mapped_ = stamp_of(file);
  storage->file_ = std::move(file);
  storage->sparse_ = status.st_blocks * 512 < status.st_size;
  storage->guard_.emplace(std::span(storage->data(), static_cast<std::size_t>(status.st_size)));
  return storage;
}

std::shared_ptr<Storage> Storage::allocate(std::int64_t size) {
  check_fits_in_memory(size);
  return std::shared_ptr<Storage>(new Storage(size, PROT_READ | PROT_WRITE, -1));
}

std::shared_ptr<Storage> Storage::allocate_in(int memory_file, std::int64_t size) {
  check_fits_in_memory(size);
  if (ftruncate(memory_file, size) != 0) {
    refuse("no memory for {} bytes: {}", size, system_error_text());
  }
  return std::shared_ptr<Storage>(new Storage(size, PROT_READ | PROT_WRITE, memory_file));
}

std::shared_ptr<Storage> Storage::map_shared(int memory_file) {
  struct stat status{};
  if (fstat(memory_file, &status) != 0) refuse("no shared memory: {}", system_error_text());
  return std::shared_ptr<Storage>(new Storage(status.st_size, PROT_READ | PROT_WRITE, memory_file));
}

std::shared_ptr<const Storage> Storage::mirror(std::unique_ptr<const RemoteBytes> remote,
                                               std::int64_t size) {
  // Its pages cost nothing until they are fetched.
  const std::shared_ptr<Storage> storage = allocate(size);
  storage->mirror_ = std::make_unique<Mirror>(
      std::move(remote), std::span(storage->data(), static_cast<std::size_t>(size)));
  return storage;
}

std::shared_ptr<const Storage> Storage::on_demand(std::shared_ptr<OnDemandBytes> source,
                                                  std::int64_t size) {
  const std::shared_ptr<Storage> storage = allocate(0);
  storage->size_ = size;
  storage->source_ = std::move(source);
  return storage;
}

void Storage::fetch_all() const {
  if (source_) refuse("this needs all of the volume in memory, and it is read in parts");
  mirror_->fetch_all();
}

void Storage::copy_bytes(std::int64_t offset, std::span<std::byte> out) const {
  if (source_) return source_->read(offset, out);
  std::copy_n(mirror_ ? mirror_->fetch(offset, std::ssize(out)) : mapping_.get() + offset,
              out.size(), out.data());
}

FileDescriptor make_memory_file() {
  FileDescriptor file(memfd_create("voxscope", MFD_CLOEXEC));
  if (!file) refuse("no shared memory: {}", system_error_text());
  return file;
}

bool Storage::intact() const {
  if (mirror_) return !mirror_->has_failed();
  if (!guard_) return true;
  // A cut inside the last page raises no signal.
  return !guard_->tripped() && stamp_of(file_).size >= size_;
}

bool Storage::is_rewritten() const { return file_ && stamp_of(file_) != when_mapped_; }

void Storage::check_intact() const {
  if (mirror_ && !intact()) refuse("the GPU that held the array has failed");
  if (!intact()) refuse("{}: the file was truncated while it was being read", path_.string());
  if (is_rewritten()) refuse("{}: the file was written to while it was being read", path_.string());
}

bool Storage::is_hole(std::int64_t begin, std::int64_t end) const {
  if (!sparse_) return false;
  const off_t next_data = lseek(file_.get(), begin, SEEK_DATA);
  return next_data < 0 ? errno == ENXIO : next_data >= end;
}

void Storage::release_before(std::int64_t end) const {
  if (!file_) return;
  madvise(mapping_.get(), static_cast<std::size_t>(end - end % page_size()), MADV_DONTNEED);
}

void Storage::prefetch(std::int64_t begin, std::int64_t end) const {
  if (!file_) return;
  begin -= begin % page_size();
  madvise(mapping_.get() + begin, static_cast<std::size_t>(end - begin), populate_read);
}

}  // namespace voxscope
