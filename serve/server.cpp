#include "serve/server.hpp"

#include "base/error.hpp"
#include "serve/listening.hpp"
#include "serve/page.hpp"

namespace voxscope::serve {
namespace {

constexpr std::size_t most_tabs = 8;
constexpr std::size_t most_waiting_inputs = 1024;

}  // namespace

Server::Server(const ServeSettings& settings, std::function<void()> wake)
    : gate_(settings), wake_(std::move(wake)) {
  Listening listening = start_listening(settings);
  url_ = listening.site + gate_.url_ending();
  advice_ = listening.advice;
  sockets_ = web_libraries().serve(std::move(listening.socket), *this);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Server::~Server() {
  thread_.request_stop();
  sockets_->wake();
  thread_.join();
}

Server::News Server::take_news(bool with_inputs) {
  const std::scoped_lock lock(mutex_);
  return {with_inputs ? std::exchange(news_.inputs, {}) : std::vector<Input>(), news_.size,
          news_.has_tabs, news_.has_visible_tabs};
}

void Server::show(const Frame& frame) {
  const std::scoped_lock lock(mutex_);
  offered_ = frame;
  is_offered_ = true;
  sockets_->wake();
}

void Server::post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  sockets_->wake();
}

void Server::tell_all(const std::string& kind, const std::string& text) {
  post([=, this] {
    told_all_[kind] = text;
    for (auto& [connection, tab] : tabs_) tab.tell(kind, text);
  });
}

void Server::tell_user(const std::string& kind, const std::string& text) {
  post([=, this] {
    if (tabs_.contains(user_)) tabs_.at(user_).tell(kind, text);
  });
}

void Server::start_download(const Path& file) {
  post([=, this] {
    if (tabs_.contains(user_)) tabs_.at(user_).start_download(file);
  });
}

Answer Server::answer(const Request& request) const { return answer_with_page(request, gate_); }

void Server::turn_away(ConnectionId connection, std::string_view why) {
  sockets_->part_with(connection, to_page("end", why));
  forget(connection);
}

void Server::greet(ConnectionId connection, const PageMessage& message) {
  const auto* hello = std::get_if<from_page::Hello>(&message);
  if (hello == nullptr || !gate_.is_key(hello->key))
    return turn_away(connection,
                     "This is not the key of the voxscope that runs here now. Open the whole URL "
                     "that it has printed.");
  if (hello->version != protocol_version)
    return turn_away(connection, "This page is of another version of voxscope. Reload it.");
  // The oldest is the likeliest to be forgotten, or to be cut off.
  if (tabs_.size() == most_tabs)
    turn_away(tabs_.begin()->first, "Newer tabs have taken this one's place. Reload it to go on.");
  sockets_->keep(connection);
  Tab& tab = tabs_[connection];
  tab.tell("admitted", "");
  // Its last connection may have broken, unnoticed, with a key down.
  add_input(connection, from_page::Release{});
  for (const auto& [kind, text] : told_all_) tab.tell(kind, text);
  announce_tabs();
}

void Server::add_input(ConnectionId connection, const Input& input) {
  user_ = connection;
  const std::scoped_lock lock(mutex_);
  std::vector<Input>& inputs = news_.inputs;
  const auto is_move = [](const Input& one) { return holds_alternative<from_page::Move>(one); };
  if (inputs.size() == most_waiting_inputs) {
    // What is dropped may be the release of a key.
    inputs.back() = from_page::Release{};
  } else if (!inputs.empty() && is_move(inputs.back()) && is_move(input)) {
    inputs.back() = input;
  } else {
    inputs.push_back(input);
  }
  wake_();
}

void Server::take(ConnectionId connection, std::string_view text) try {
  const PageMessage message = parse_page_message(text);
  if (!tabs_.contains(connection)) return greet(connection, message);
  Tab& tab = tabs_.at(connection);
  if (const auto* input = std::get_if<Input>(&message)) {
    add_input(connection, *input);
  } else if (const auto* size = std::get_if<from_page::Size>(&message)) {
    tab.size = *size;
    leader_ = connection;
    announce_tabs();
  } else if (const auto* visible = std::get_if<from_page::Visible>(&message)) {
    tab.is_visible = visible->is_visible;
    announce_tabs();
  } else if (const auto* confirm = std::get_if<from_page::Confirm>(&message);
             confirm == nullptr || !tab.confirm(*confirm, clock_.milliseconds())) {
    refuse("the page has sent a message out of turn");
  }
} catch (const InputError& error) {
  turn_away(connection, fmt::format("Disconnected: {}. Reload it.", error.what()));
}

void Server::forget(ConnectionId connection) {
  if (tabs_.erase(connection) == 0) return;
  if (user_ == connection) add_input(connection, from_page::Release{});
  announce_tabs();
}

void Server::announce_tabs() {
  const auto can_lead = [&](ConnectionId id) {
    return tabs_.contains(id) && tabs_.at(id).is_visible && tabs_.at(id).size;
  };
  for (const auto& [connection, tab] : tabs_) {
    if (!can_lead(leader_)) leader_ = connection;
  }
  const std::scoped_lock lock(mutex_);
  news_.has_tabs = !tabs_.empty();
  news_.has_visible_tabs = can_lead(leader_);
  if (can_lead(leader_)) news_.size = tabs_.at(leader_).size;
  wake_();
}

void Server::serve_once(double milliseconds) {
  std::unique_lock lock(mutex_);
  const std::vector<std::function<void()>> tasks = std::exchange(tasks_, {});
  if (std::exchange(is_offered_, false)) {
    std::swap(offered_, frame_);
    for (auto& [connection, tab] : tabs_) tab.note_new_frame();
  }
  lock.unlock();
  for (const auto& task : tasks) task();
  for (auto& [connection, tab] : tabs_) {
    // Its socket ends the wait once it takes more.
    if (sockets_->is_behind(connection)) continue;
    try {
      const std::string message = tab.next_message(frame_, clock_.milliseconds());
      if (!message.empty()) sockets_->send(connection, message);
    } catch (const std::exception& error) {
      return turn_away(connection, "Disconnected: " + diagnostic_of(error).text + ". Reload it.");
    }
    if (const std::optional<double> time = tab.next_time())
      milliseconds = std::clamp(*time - clock_.milliseconds(), 0.0, milliseconds);
  }
  sockets_->serve(milliseconds);
}

void Server::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) serve_once(60'000);
  // A page that has stopped reading must not keep us.
  const auto serve_while = [this](double most_milliseconds, const auto& holds) {
    const Stopwatch since;
    do {
      serve_once(5);
    } while (std::ranges::any_of(tabs_, holds) && since.milliseconds() < most_milliseconds);
  };
  serve_while(10'000, [](const auto& entry) { return entry.second.is_downloading(); });
  for (auto& [connection, tab] : tabs_)
    sockets_->part_with(connection, to_page("end", "voxscope has ended."));
  serve_while(1000 * Sockets::parting_seconds, [](const auto& /*entry*/) { return true; });
}

}  // namespace voxscope::serve
