#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "base/stopwatch.hpp"
#include "serve/gate.hpp"
#include "serve/tab.hpp"

namespace voxscope::serve {

/// Takes input from all tabs and sends them frames, on a thread of its own, so that no tab holds up
/// the application. Its public functions are for one other thread.
class Server final : Site, Immovable {
 public:
  /// `wake` is called when there is news. Throws InputError.
  Server(const ServeSettings& settings, std::function<void()> wake);
  /// Lets downloads finish, and tells the tabs that it is over.
  ~Server() override;

  struct News {
    std::vector<Input> inputs;
    std::optional<from_page::Size> size;  ///< Of the tab that has the lead.
    bool has_tabs = false;
    bool has_visible_tabs = false;
  };
  /// Inputs are given once.
  News take_news(bool with_inputs);

  void show(const Frame& frame);
  /// For all tabs, those to come too.
  void tell_all(const std::string& kind, const std::string& text);
  /// These two are for the tab that the last input came from.
  void tell_user(const std::string& kind, const std::string& text);
  void start_download(const Path& file);

  /// With the key.
  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] const std::string& advice() const { return advice_; }

 private:
  [[nodiscard]] Answer answer(const Request& request) const override;
  [[nodiscard]] bool admits(const Request& request) const override { return gate_.admits(request); }
  void take(ConnectionId connection, std::string_view text) override;
  void forget(ConnectionId connection) override;

  void greet(ConnectionId connection, const PageMessage& message);
  void turn_away(ConnectionId connection, std::string_view why);
  void add_input(ConnectionId connection, const Input& input);
  void announce_tabs();
  void post(std::function<void()> task);
  /// Sends what is due, and waits for the next event: this long at most.
  void serve_once(double milliseconds);
  void run(const std::stop_token& stop);

  Gate gate_;
  std::function<void()> wake_;
  std::string url_;
  std::string advice_;

  std::mutex mutex_;  ///< For these four.
  News news_;
  std::vector<std::function<void()>> tasks_;
  Frame offered_;
  bool is_offered_ = false;

  // For the server's thread.
  Stopwatch clock_;
  Frame frame_;
  std::map<ConnectionId, Tab> tabs_;
  std::map<std::string, std::string> told_all_;
  ConnectionId leader_ = 0;
  ConnectionId user_ = 0;
  std::unique_ptr<Sockets> sockets_;
  std::jthread thread_;
};

}  // namespace voxscope::serve
