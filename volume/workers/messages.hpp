// What a worker and its parent say to each other: a header, then values as their bytes. Both ends
// are the same program.
#pragma once

#include "base/process.hpp"
#include "volume/workers/plan.hpp"

namespace voxscope::workers {

/// Starts a worker. The number is the version of these messages.
inline constexpr std::string_view start_argument = "--reader-worker=1";
inline constexpr int socket_number = ChildProcess::first_shared;
inline constexpr int memory_number = ChildProcess::first_shared + 1;

/// Whether main() has called serve_if_worker(), without which a worker would run the whole program.
bool can_start();

enum class Kind : std::uint8_t {
  // To a worker:
  plan_it,    ///< format, path, dataset, unreadable files
  decode_it,  ///< format, dataset, piece
  // From it:
  scanning,  ///< file, fraction
  planned,   ///< plan
  decoded,
  refused,        ///< message
  choice_needed,  ///< message, choices
  // From it, as it ends:
  too_much_memory,
  too_much_time,
  out_of_memory
};

struct Header {
  Kind kind;
  std::uint64_t size;
};

/// One list of fields serves for both writing and reading.
template <bool Writing>
class Wire {
 public:
  Wire() = default;
  explicit Wire(std::string bytes) : bytes_(std::move(bytes)) {}

  template <class... Values>
  Wire& operator()(Values&... values) {
    (transfer(values), ...);
    return *this;
  }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  void check_holds(std::size_t size) const {
    if (!Writing && size > bytes_.size() - position_) refuse("its reader's answer is garbled");
  }

  void transfer_bytes(void* data, std::size_t size) {
    check_holds(size);
    if constexpr (Writing) {
      bytes_.append(static_cast<const char*>(data), size);
    } else {
      position_ += bytes_.copy(static_cast<char*>(data), size, position_);
    }
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      transfer_bytes(&value, sizeof value);
    } else {
      std::size_t size = value.size();
      transfer(size);
      check_holds(size);
      value.resize(size);
      for (auto& item : value) transfer(item);
    }
  }

  void transfer(Path& path) {
    std::string text = path;
    transfer(text);
    path = text;
  }
  void transfer(std::optional<AxesDoubt>& doubt) {
    bool has_doubt = doubt.has_value();
    transfer(has_doubt);
    if (has_doubt && !doubt) doubt.emplace();
    if (has_doubt) (*this)(doubt->reason, doubt->other_roles);
  }
  void transfer(Channel& it) { (*this)(it.name, it.colour); }
  void transfer(Choice& it) { (*this)(it.key, it.description); }
  void transfer(UnreadableFile& it) { (*this)(it.file, it.cause); }
  void transfer(Payload& it) {
    (*this)(it.file, it.encoding, it.start, it.skip, it.may_go_on, it.crc);
  }
  void transfer(Piece& it) {
    (*this)(it.file, it.index, it.offset, it.size, it.planes, it.plane_stride, it.rescale);
  }
  void transfer(Volume& it) {
    (*this)(it.name, it.layout, it.scale, it.geometry, it.unit, it.files, it.notices, it.choices,
            it.axes, it.axes_doubt, it.meaning, it.channels, it.is_complex, it.is_column_major);
  }
  void transfer(Plan& it) { (*this)(it.volume, it.payloads, it.pieces, it.dataset); }

  std::string bytes_;
  std::size_t position_ = 0;
};

/// Returns false if the other end has gone. It allocates nothing.
inline bool send(int socket, Kind kind, std::string_view content = {}) {
  const Header header{.kind = kind, .size = content.size()};
  return send_all(socket, {reinterpret_cast<const char*>(&header), sizeof header}) &&
         send_all(socket, content);
}

template <class... Values>
std::string pack(Values... values) {
  return Wire<true>()(values...).bytes();
}

struct Message {
  Kind kind;
  Wire<false> unpack;
};

/// Waits for the next one. Empty if the other end has gone.
inline std::optional<Message> receive(int socket) {
  Header header{};
  if (!receive_all(socket, {reinterpret_cast<char*>(&header), sizeof header})) return std::nullopt;
  std::string content(header.size, '\0');
  if (!receive_all(socket, content)) return std::nullopt;
  return Message{.kind = header.kind, .unpack = Wire<false>(std::move(content))};
}

}  // namespace voxscope::workers
