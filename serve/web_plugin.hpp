// What libwebsockets and libjpeg-turbo do for the server.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/handles.hpp"
#include "base/os/plugin.hpp"

namespace voxscope::serve {

/// A header that was not sent is empty.
struct Request {
  std::string path;
  std::string query;
  std::string host;
  std::string origin;
};

struct Answer {
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

/// No two connections ever have the same.
using ConnectionId = std::uint64_t;

/// It is called only from within Sockets::serve.
class Site {
 public:
  virtual ~Site() = default;

  [[nodiscard]] virtual Answer answer(const Request& request) const = 0;
  /// Whether it may become a WebSocket.
  [[nodiscard]] virtual bool admits(const Request& request) const = 0;
  virtual void take(ConnectionId connection, std::string_view message) = 0;
  virtual void forget(ConnectionId connection) = 0;
};

/// One thread serves all connections, and waits for none.
class Sockets : Immovable {
 public:
  /// A longer message ends its connection.
  static constexpr std::size_t longest_message = 1 << 16;
  static constexpr int parting_seconds = 3;

  virtual ~Sockets() = default;

  /// Does what there is to do, or waits for that: this long at most.
  virtual void serve(double milliseconds) = 0;
  /// Any thread may call it, to end such a wait.
  virtual void wake() = 0;
  /// A connection that is not kept ends within seconds, or when newer ones need its place.
  virtual void keep(ConnectionId connection) = 0;
  virtual void send(ConnectionId connection, std::string_view message) = 0;
  /// Whether messages are still waiting for the other side to read.
  [[nodiscard]] virtual bool is_behind(ConnectionId connection) const = 0;
  /// Sends this last, takes no more, and gives the page `parting_seconds` to hang up. Were we to
  /// hang up first, its next message would reset the connection, and it would lose what is unread.
  virtual void part_with(ConnectionId connection, std::string_view message) = 0;
};

struct Web {
  /// The site must outlive the result. Throws InputError.
  std::unique_ptr<Sockets> (*serve)(FileDescriptor listening, Site& site);
  /// Of RGBA pixels.
  std::string (*encode_jpeg)(std::span<const std::uint32_t> pixels, int width, int quality);
};

inline const Web& web_libraries() {
  static const Web& loaded = plugin<Web>("web");
  return loaded;
}

}  // namespace voxscope::serve
