// Descriptors, shared memory and packets, on Linux.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "voxscope/show/protocol.hpp"

namespace voxscope::live {

[[noreturn]] inline void fail(const char* attempt, int error = errno) {
  throw std::system_error(error, std::generic_category(), attempt);
}

class FileNumber {
 public:
  explicit FileNumber(int number = -1) : number_(number) {}
  FileNumber(FileNumber&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileNumber& operator=(FileNumber&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileNumber() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// Of a call that has just returned it.
inline FileNumber owned(int number, const char* attempt) {
  if (number < 0) fail(attempt);
  return FileNumber(number);
}

class SharedMemory {
 public:
  SharedMemory(const FileNumber& file, std::int64_t size)
      : start_(nullptr, Unmap{static_cast<std::size_t>(size)}) {
    void* start =
        mmap(nullptr, start_.get_deleter().size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (start == MAP_FAILED) fail("cannot map shared memory");
    start_.reset(static_cast<char*>(start));
  }

  [[nodiscard]] SlotHeader& header() const { return *reinterpret_cast<SlotHeader*>(start_.get()); }
  [[nodiscard]] char* values() const { return start_.get() + values_offset; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(char* start) const { munmap(start, size); }
  };

  std::unique_ptr<char, Unmap> start_;
};

inline constexpr std::size_t most_descriptors = 2;

/// Returns false if the other end has gone, or with MSG_DONTWAIT if it has stopped reading.
inline bool send_message(const FileNumber& socket, Message message, const std::string& text = {},
                         const std::vector<int>& descriptors = {}, int flags = 0) {
  message.text_size = static_cast<std::uint32_t>(std::min(text.size(), longest_text));
  std::array<iovec, 2> parts{
      {{&message, sizeof message}, {const_cast<char*>(text.data()), message.text_size}}};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> control{};
  msghdr packet{};
  packet.msg_iov = parts.data();
  packet.msg_iovlen = parts.size();
  if (const std::size_t size = descriptors.size() * sizeof(int); size > 0) {
    packet.msg_control = control.data();
    packet.msg_controllen = CMSG_SPACE(size);
    cmsghdr* rights = CMSG_FIRSTHDR(&packet);
    rights->cmsg_len = CMSG_LEN(size);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), descriptors.data(), size);
  }
  while (sendmsg(socket.get(), &packet, flags | MSG_NOSIGNAL) < 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

struct Packet {
  enum class State : std::uint8_t { received, none_yet, hung_up };

  State state = State::received;
  std::string bytes;  ///< Of a packet that is too long, one more than any message has.
  std::vector<FileNumber> descriptors;
};

/// It does not wait.
inline Packet receive_packet(const FileNumber& socket) {
  std::array<char, sizeof(Message) + longest_text + 1> bytes;
  iovec part{bytes.data(), bytes.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> control{};
  msghdr header{};
  header.msg_iov = &part;
  header.msg_iovlen = 1;
  header.msg_control = control.data();
  header.msg_controllen = control.size();
  ssize_t size = 0;
  // A reset only says that the other end left something unread. What it sent is still there.
  do {
    size = recvmsg(socket.get(), &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
  Packet packet;
  if (size <= 0) {
    packet.state = size < 0 && errno == EAGAIN ? Packet::State::none_yet : Packet::State::hung_up;
    return packet;
  }
  packet.bytes.assign(bytes.data(), static_cast<std::size_t>(size));
  const cmsghdr* rights = CMSG_FIRSTHDR(&header);
  for (std::size_t i = 0; rights != nullptr && CMSG_LEN(i * sizeof(int)) < rights->cmsg_len; ++i) {
    int number = 0;
    std::memcpy(&number, CMSG_DATA(rights) + i * sizeof number, sizeof number);
    packet.descriptors.emplace_back(number);
  }
  return packet;
}

inline void wait_for_packet(const FileNumber& socket, int milliseconds) {
  pollfd watched{socket.get(), POLLIN, 0};
  poll(&watched, 1, milliseconds);
}

}  // namespace voxscope::live
