#include "serve/listening.hpp"

#include <netdb.h>
#include <pwd.h>
#include <unistd.h>

#include <array>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace voxscope::serve {
namespace {

// The same each time, so that one tunnel serves many runs.
constexpr int usual_port = 8750;

/// Leaves errno set if it fails.
FileDescriptor listen_on(const std::string& address, int port) {
  const addrinfo wanted{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &wanted, &found) != 0)
    refuse("cannot listen on {}: it is no IP address, such as 0.0.0.0", excerpt(address));
  const Owned<addrinfo, freeaddrinfo> place(found);
  FileDescriptor listening(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  if (!listening || setsockopt(listening.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(listening.get(), place->ai_addr, place->ai_addrlen) != 0 ||
      listen(listening.get(), SOMAXCONN) != 0)
    return {};
  return listening;
}

int port_of(const FileDescriptor& socket) {
  // An IPv4 address has its port in the same place.
  sockaddr_in6 place{};
  socklen_t size = sizeof place;
  if (getsockname(socket.get(), reinterpret_cast<sockaddr*>(&place), &size) != 0)
    refuse("cannot tell the server's port: {}", system_error_text());
  return ntohs(place.sin6_port);
}

std::string ssh_command(const std::string& address, int port) {
  const passwd* user = getpwuid(geteuid());
  return fmt::format("ssh -L {0}:{1}:{0} {2}{3}", port, address,
                     user != nullptr ? user->pw_name + std::string("@") : "", host_name());
}

}  // namespace

bool is_loopback(const std::string& address) {
  return address.starts_with("127.") || address == "::1";
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

Listening start_listening(const ServeSettings& settings) {
  const std::string& address = settings.address;
  const int wanted = settings.port.value_or(usual_port);
  FileDescriptor socket = listen_on(address, wanted);
  if (!socket && !settings.port) socket = listen_on(address, 0);
  if (!socket) refuse("cannot listen on port {} of {}: {}", wanted, address, system_error_text());
  const int port = port_of(socket);
  std::string name = address.find(':') == std::string::npos ? address : "[" + address + "]";
  if (address == "0.0.0.0" || address == "::") name = host_name();
  return {std::move(socket), fmt::format("http://{}:{}", name, port),
          is_loopback(address)
              ? "From another machine, first run there: " + ssh_command(name, port)
              : "Others on the network can read what it sends, the key included, since it does not "
                "encrypt."};
}

}  // namespace voxscope::serve
