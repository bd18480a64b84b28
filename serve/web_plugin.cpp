#include "serve/web_plugin.hpp"

#include <fcntl.h>
#include <libwebsockets.h>
#include <netinet/tcp.h>
#include <turbojpeg.h>

#include <array>
#include <deque>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace voxscope::serve {
namespace {

constexpr std::size_t most_strangers = 128;
constexpr int strangers_seconds = 10;

std::string header_of(lws* socket, lws_token_indexes name) {
  // Room for what joins the parts of a header that comes more than once.
  std::string text(2 * static_cast<std::size_t>(lws_hdr_total_length(socket, name)) + 2, '\0');
  const int size = lws_hdr_copy(socket, text.data(), static_cast<int>(text.size()), name);
  text.resize(static_cast<std::size_t>(std::max(size, 0)));
  return text;
}

Request request_of(lws* socket) {
  return {header_of(socket, WSI_TOKEN_GET_URI), header_of(socket, WSI_TOKEN_HTTP_URI_ARGS),
          header_of(socket, WSI_TOKEN_HOST), header_of(socket, WSI_TOKEN_ORIGIN)};
}

/// libwebsockets puts its framing in front of what it is given.
std::string with_room_in_front(std::string_view bytes) {
  return std::string(LWS_PRE, '\0').append(bytes);
}

bool write_all(lws* socket, std::string& padded, lws_write_protocol kind) {
  return lws_write(socket, reinterpret_cast<unsigned char*>(padded.data()) + LWS_PRE,
                   padded.size() - LWS_PRE, kind) >= 0;
}

class EventLoop final : public Sockets {
 public:
  EventLoop(FileDescriptor listening, Site& site) : site_(&site) {
    // Its log would name what clients have sent.
    lws_set_log_level(0, nullptr);
    lws_context_creation_info settings{};
    settings.port = CONTEXT_PORT_NO_LISTEN_SERVER;
    settings.protocols = protocols_.data();
    settings.user = this;
    settings.gid = settings.uid = -1U;
    settings.options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8;
    settings.fd_limit_per_thread = 4 * most_strangers;
    // A browser sends the cookies of every other server on the same host.
    settings.max_http_header_data = 60'000;
    settings.timeout_secs = settings.timeout_secs_ah_idle = strangers_seconds;
    settings.retry_and_idle_policy = &pings_;
    context_.reset(lws_create_context(&settings));
    host_ = context_ ? lws_create_vhost(context_.get(), &settings) : nullptr;
    // It closes the descriptor that it is given.
    if (host_ == nullptr ||
        lws_adopt_descriptor_vhost(host_, LWS_ADOPT_RAW_FILE_DESC,
                                   {.filefd = fcntl(listening.get(), F_DUPFD_CLOEXEC, 0)},
                                   protocols_[0].name, nullptr) == nullptr)
      refuse("cannot start the web server");
  }
  ~EventLoop() override { lws_sul_cancel(&timer_); }

  void serve(double milliseconds) override {
    lws_sul_schedule(
        context_.get(), 0, &timer_,
        [](lws_sorted_usec_list_t* timer) {
          lws_cancel_service(static_cast<Timer*>(timer)->context);
        },
        static_cast<lws_usec_t>(milliseconds * 1000));
    timer_.context = context_.get();
    lws_service(context_.get(), 0);
  }
  void wake() override { lws_cancel_service(context_.get()); }

  void keep(ConnectionId id) override {
    with(id, [](Connection& connection) {
      connection.is_kept = true;
      lws_set_timeout(connection.socket, NO_PENDING_TIMEOUT, 0);
    });
  }
  void send(ConnectionId id, std::string_view message) override {
    with(id, [&](Connection& connection) {
      if (connection.is_parting) return;
      connection.unsent.push_back(with_room_in_front(message));
      lws_callback_on_writable(connection.socket);
    });
  }
  [[nodiscard]] bool is_behind(ConnectionId id) const override {
    const auto found = connections_.find(id);
    return found != connections_.end() && !found->second.unsent.empty();
  }
  void part_with(ConnectionId id, std::string_view message) override {
    send(id, message);
    with(id, [](Connection& connection) {
      connection.is_parting = true;
      lws_set_timeout(connection.socket, PENDING_TIMEOUT_USER_OK, parting_seconds);
    });
  }

 private:
  struct Connection {
    lws* socket = nullptr;
    std::string received;
    std::deque<std::string> unsent;
    bool is_kept = false;
    bool is_parting = false;
  };
  struct Timer : lws_sorted_usec_list_t {
    lws_context* context;
  };

  void with(ConnectionId id, const auto& use) {
    if (const auto found = connections_.find(id); found != connections_.end()) use(found->second);
  }

  void accept_from(int listening) {
    const int descriptor = accept4(listening, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (descriptor < 0) return;
    const int on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    // If it fails, it closes the descriptor.
    lws* socket = lws_adopt_socket_vhost(host_, descriptor);
    if (socket == nullptr) return;
    connections_[++last_id_].socket = socket;
    lws_set_opaque_user_data(socket, std::bit_cast<void*>(last_id_));
    const auto is_stranger = [](const auto& entry) { return !entry.second.is_kept; };
    if (std::cmp_greater(std::ranges::count_if(connections_, is_stranger), most_strangers))
      lws_set_timeout(std::ranges::find_if(connections_, is_stranger)->second.socket,
                      PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
  }

  static bool send_answer(lws* socket, const Answer& answer) {
    std::string head = fmt::format("HTTP/1.1 {} \r\nContent-Length: {}\r\nConnection: close\r\n",
                                   answer.status, answer.body.size());
    for (const auto& [name, value] : answer.headers) head += fmt::format("{}: {}\r\n", name, value);
    std::string whole = with_room_in_front(head + "\r\n" + answer.body);
    return write_all(socket, whole, LWS_WRITE_HTTP_FINAL);
  }

  bool receive(ConnectionId id, Connection& connection, std::string_view part) {
    if (connection.is_parting) return true;
    if (connection.received.size() + part.size() > longest_message) return false;
    connection.received += part;
    if (lws_is_final_fragment(connection.socket) != 0)
      site_->take(id, std::exchange(connection.received, {}));
    return true;
  }

  static bool send_next(Connection& connection) {
    if (connection.unsent.empty()) return true;
    // It keeps what the socket does not take, and calls again only once that has gone.
    const bool is_sent = write_all(connection.socket, connection.unsent.front(), LWS_WRITE_BINARY);
    connection.unsent.pop_front();
    if (!connection.unsent.empty()) lws_callback_on_writable(connection.socket);
    return is_sent;
  }

  /// Returns whether the connection goes on.
  bool handle(lws* socket, lws_callback_reasons reason, std::string_view data) {
    const auto id = std::bit_cast<ConnectionId>(lws_get_opaque_user_data(socket));
    switch (reason) {
      case LWS_CALLBACK_RAW_RX_FILE: accept_from(lws_get_socket_fd(socket)); return true;
      case LWS_CALLBACK_HTTP: send_answer(socket, site_->answer(request_of(socket))); return false;
      case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: {
        if (lower_case(data) == "websocket" && site_->admits(request_of(socket))) return true;
        send_answer(socket, {.status = 403});
        return false;
      }
      case LWS_CALLBACK_ESTABLISHED:
        lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, strangers_seconds);
        return true;
      case LWS_CALLBACK_RECEIVE: return receive(id, connections_.at(id), data);
      case LWS_CALLBACK_SERVER_WRITEABLE: return send_next(connections_.at(id));
      case LWS_CALLBACK_WSI_DESTROY:
        if (connections_.erase(id) > 0) site_->forget(id);
        return true;
      default: return true;
    }
  }

  static int on_event(lws* socket, lws_callback_reasons reason, void* /*session*/, void* data,
                      std::size_t size) noexcept try {
    if (socket == nullptr) return 0;
    std::string_view text;
    if (reason == LWS_CALLBACK_RECEIVE) text = {static_cast<const char*>(data), size};
    if (reason == LWS_CALLBACK_HTTP_CONFIRM_UPGRADE) text = static_cast<const char*>(data);
    auto& loop = *static_cast<EventLoop*>(lws_context_user(lws_get_context(socket)));
    return loop.handle(socket, reason, text) ? 0 : -1;
  } catch (const std::exception&) {
    return -1;
  }

  Site* site_;
  std::array<lws_protocols, 2> protocols_{{{.name = "voxscope",
                                            .callback = on_event,
                                            .rx_buffer_size = 4096,
                                            .tx_packet_size = 1 << 24}}};
  /// A peer that has gone without a word is noticed by its silence.
  lws_retry_bo_t pings_{.secs_since_valid_ping = 30, .secs_since_valid_hangup = 90};
  std::map<ConnectionId, Connection> connections_;
  ConnectionId last_id_ = 0;
  Timer timer_{};
  lws_vhost* host_ = nullptr;
  Owned<lws_context, lws_context_destroy> context_;
};

std::unique_ptr<Sockets> start_serving(FileDescriptor listening, Site& site) {
  return std::make_unique<EventLoop>(std::move(listening), site);
}

std::string encode_jpeg(std::span<const std::uint32_t> pixels, int width, int quality) {
  const Owned<void, tj3Destroy> encoder(tj3Init(TJINIT_COMPRESS));
  unsigned char* bytes = nullptr;
  std::size_t size = 0;
  // Colour at half the resolution would bleed from one tile into the next.
  const bool is_done =
      encoder && tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_444) == 0 &&
      tj3Set(encoder.get(), TJPARAM_QUALITY, quality) == 0 &&
      tj3Compress8(encoder.get(), reinterpret_cast<const unsigned char*>(pixels.data()), width, 0,
                   static_cast<int>(pixels.size()) / width, TJPF_RGBX, &bytes, &size) == 0;
  const Owned<unsigned char, tj3Free> owner(bytes);
  if (!is_done) refuse("cannot encode a JPEG: {}", tj3GetErrorStr(encoder.get()));
  return {bytes, bytes + size};
}

}  // namespace

extern "C" const Web voxscope_web{start_serving, encode_jpeg};

}  // namespace voxscope::serve
