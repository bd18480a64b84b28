// The real program, behind its socket, so that the sanitizers see the whole way of a message.
#include <arpa/inet.h>

#include <random>
#include <thread>

#include "base/os/process.hpp"
#include "base/text.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

class PageSocket {
 public:
  explicit PageSocket(std::uint16_t port)
      : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in place{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place), 0);
    send_all(socket_.get(),
             "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
             "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    EXPECT_TRUE(receives("\r\n\r\n"));
  }

  /// Of up to 125 bytes, with a mask of zeros.
  void send(const std::string& text) const {
    EXPECT_TRUE(
        send_all(socket_.get(),
                 std::string{'\x81', static_cast<char>(128 + text.size()), 0, 0, 0, 0} + text));
  }
  /// A page talks on until it has read the last words, and loses them if a message is refused.
  void expect_last_words(std::string_view words) const {
    EXPECT_TRUE(receives(words));
    for (int i = 0; i < 3; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      send("leave");
    }
  }
  [[nodiscard]] bool receives(std::string_view wanted) const {
    std::string all;
    for (char next = 0; !all.ends_with(wanted); all += next) {
      if (!is_readable_within(socket_.get(), 60'000) || !receive_all(socket_.get(), {&next, 1}))
        return false;
    }
    return true;
  }

 private:
  FileDescriptor socket_;
};

std::string random_message(std::mt19937& random) {
  const auto pick = [&](std::string_view choices) {
    const std::vector<std::string_view> all = words(choices);
    return all[random() % all.size()];
  };
  const auto position = [&] { return static_cast<int>(random() % 900) - 50; };
  switch (random() % 12) {
    case 0:
      return fmt::format("size {} {} {}", pick("1 63 700 900"), pick("1 65 500"), pick("0.5 1 4"));
    case 1: return fmt::format("wheel {} {}", pick("0 1 -100"), pick("0.1 -1 100"));
    case 2:
      return fmt::format("{} {}", pick("text clipboard"), pick("+ ] ? %s ##é \xF0\x9F\x99\x82"));
    case 3:
    case 4:
      return fmt::format("key {} {}", pick("F A 1 2 4 M Shift Escape PageUp Nothing"), pick("0 1"));
    case 5: return std::string(pick("leave release"));
    case 6: return fmt::format("move {} {}", pick("-1e5 1e5 0"), pick("-1e5 1e5"));
    // Not the left one, which could save a file or quit.
    case 7: return fmt::format("button {} {}", pick("1 2"), pick("0 1"));
    default: return fmt::format("move {} {}", position(), position());
  }
}

TEST(Serving, SurvivesRandomMessagesAndEndsCleanly) {
  const Folder folder;
  const ChildProcess server =
      spawn({"env", "XDG_CONFIG_HOME=" + folder.path().string(), voxscope_binary(), "builtin:ramp",
             "--serve", "0", "--backend", "cpu"},
            folder / "url", folder / "errors");
  std::string url;
  for (int tries = 0; tries < 3000 && !url.ends_with('\n'); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    url = read_file(folder / "url");
  }
  const std::vector<std::string_view> parts = words(url, ":/#\n");
  ASSERT_EQ(parts.size(), 4) << read_file(folder / "errors");
  const auto port = parse_number<std::uint16_t>(parts[2]).value();
  const std::string hello = fmt::format("hello 1 {}", parts[3]);

  std::mt19937 random(7);
  for (int round = 0; round < 30; ++round) {
    const PageSocket page(port);
    page.send(hello);
    page.send("size 700 500 1");
    for (int i = 0; i < 40; ++i) {
      page.send(random_message(random));
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    if (round % 2 == 0) continue;
    page.send(random_message(random).insert(0, "?"));
    page.expect_last_words("cannot be understood");
  }
  const PageSocket page(port);
  for (const char* message : {hello.c_str(), "size 700 500 1", "release", "key Escape 1",
                              "key Escape 0", "key Ctrl 1", "key Q 1"})
    page.send(message);
  page.expect_last_words("voxscope has ended");
  EXPECT_EQ(server.wait().status, 0) << read_file(folder / "errors");
}

}  // namespace
}  // namespace voxscope::test
