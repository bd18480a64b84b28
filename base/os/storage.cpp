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

FileDescriptor open_regular_file(const Path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) refuse("cannot open it: {}", system_error_text());
  if (!S_ISREG(status.st_mode)) refuse("it is not a regular file");
  return file;
}

}  // namespace

void check_fits_in_memory(std::int64_t size) {
  if (size > physical_memory()) {
    refuse("it needs {} bytes once decoded, over the limit of this machine's memory, {} bytes",
           size, physical_memory());
  }
}

void Storage::Unmap::operator()(std::byte* address) const { munmap(address, length); }

void Storage::map(int protection, int descriptor) {
  const auto mapped = [this](void* address) {
    if (address == MAP_FAILED) refuse("no memory for {} bytes: {}", size_, system_error_text());
    return static_cast<std::byte*>(address);
  };
  const bool is_anonymous = descriptor < 0;
  const auto length = static_cast<std::size_t>(size_);
  const Unmap with_spare_page{length + static_cast<std::size_t>(page_size())};
  data_ = mapped(mmap(nullptr, with_spare_page.length, is_anonymous ? protection : PROT_READ,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mapping_ = {data_, with_spare_page};
  if (is_anonymous) {
    madvise(data_, length, MADV_HUGEPAGE);
  } else {
    mapped(mmap(data_, length, protection, MAP_SHARED | MAP_FIXED, descriptor, 0));
  }
}

void Storage::copy_bytes(std::int64_t offset, std::span<std::byte> out) const {
  std::copy_n(data_ + offset, out.size(), out.data());
}

MemoryBlock::MemoryBlock(std::int64_t size, int memory_file) : Storage(size) {
  check_fits_in_memory(size);
  if (memory_file >= 0 && ftruncate(memory_file, size) != 0)
    refuse("no memory for {} bytes: {}", size, system_error_text());
  map(PROT_READ | PROT_WRITE, memory_file);
}

MappedFile::MappedFile(const Path& path) : MappedFile(path, open_regular_file(path)) {}

MappedFile::MappedFile(Path path, FileDescriptor file)
    : Storage(stamp_of(file).size),
      path_(std::move(path)),
      file_(std::move(file)),
      when_mapped_(stamp_of(file_)) {
  if (size() == 0) refuse("the file is empty (0 bytes)");
  struct stat status{};
  is_sparse_ = fstat(file_.get(), &status) == 0 && status.st_blocks * 512 < size();
  map(PROT_READ, file_.get());
  guard_.emplace(std::span(data_, static_cast<std::size_t>(size())));
}

// A cut inside the last page raises no signal.
bool MappedFile::intact() const { return !guard_->tripped() && stamp_of(file_).size >= size(); }

void MappedFile::check_intact() const {
  if (!intact()) refuse_file(path_, "the file was truncated while it was being read");
  if (is_rewritten()) refuse_file(path_, "the file was written to while it was being read");
}

bool MappedFile::is_hole(std::int64_t begin, std::int64_t end) const {
  if (!is_sparse_) return false;
  const off_t next_data = lseek(file_.get(), begin, SEEK_DATA);
  return next_data < 0 ? errno == ENXIO : next_data >= end;
}

void MappedFile::release_before(std::int64_t end) const {
  madvise(data_, static_cast<std::size_t>(end - end % page_size()), MADV_DONTNEED);
}

void MappedFile::prefetch(std::int64_t begin, std::int64_t end) const {
  begin -= begin % page_size();
  madvise(data_ + begin, static_cast<std::size_t>(end - begin), populate_read);
}

FileDescriptor make_memory_file() {
  FileDescriptor file(memfd_create("voxscope", MFD_CLOEXEC));
  if (!file) refuse("no shared memory: {}", system_error_text());
  return file;
}

}  // namespace voxscope
