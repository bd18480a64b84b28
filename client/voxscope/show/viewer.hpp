// A viewer, as its program sees it.
#pragma once

#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>

#include "voxscope/show/slots.hpp"
#include "voxscope/show/viewer_start.hpp"

namespace voxscope::live {

/// Throws std::invalid_argument.
inline Look make_look(const std::string& name, const std::string& axes,
                      const std::array<double, 3>& spacing, Labels labels) {
  if (name.size() > longest_name || name.find('\0') != std::string::npos)
    throw std::invalid_argument("a name must be text of at most 127 bytes");
  if (axes.size() > most_axes) throw std::invalid_argument("there can be at most 8 axes");
  if (!is_usable_spacing(spacing))
    throw std::invalid_argument("a spacing must lie between 1e-12 and 1e12");
  Look look;
  look.spacing = spacing;
  name.copy(look.name.data(), longest_name);
  axes.copy(look.axes.data(), most_axes);
  look.labels = labels;
  return look;
}

/// What is said of an array or a file besides its Look.
struct Extras {
  std::optional<double> time;
  std::int64_t history = usual_history;
  std::string settings;  ///< As the message set_look has them, or empty.

  /// Throws std::invalid_argument.
  void check() const {
    if (time && !std::isfinite(*time))
      throw std::invalid_argument("a time must be a finite number");
    if (history < 1 || history > longest_history)
      throw std::invalid_argument("the history must be from 1 to 100000 updates");
    if (settings.size() > longest_text || settings.find('\0') != std::string::npos)
      throw std::invalid_argument("a look must be at most 4096 bytes of JSON");
  }
};

/// The first update with more NaN and infinities than the one before.
struct BadUpdate {
  std::string name;
  std::int64_t step = 0;
  std::optional<double> time;
};

/// Any thread may call it. Once the window has closed, what is sent goes nowhere.
class ViewerProcess {
 public:
  ViewerProcess(Connection connection, int device)
      : connection_(std::move(connection)), device_(device) {
    // The program may not call again for hours, and the user needs the URL now. A notebook asks for
    // it.
    if (!connection_.is_in_notebook && !has_display()) wait_while([this] { return !has_started_; });
  }

  /// These two return whether the window is open. Each name is a layer.
  bool send(const Array& array, const Extras& extras = {}) {
    extras.check();
    const std::scoped_lock lock(mutex_);
    if (!listen()) return false;
    const std::uint32_t layer = begin_update(array.description.look, extras);
    Stamp stamp;
    stamp.time = extras.time.value_or(0);
    stamp.has_time = extras.time ? 1 : 0;
    stamp.history = static_cast<std::uint32_t>(extras.history);
    slots_[layer].send(outbox_, array, step_, stamp,
                       viewer_reads_gpu_ && array.gpu.device == device_,
                       slots_a_program / slots_.size());
    eventfd_write(connection_.bell.get(), 1);
    return true;
  }

  bool send_file(const Look& look, const std::filesystem::path& path, const Extras& extras = {}) {
    extras.check();
    const std::string text = full_path(path);
    const std::scoped_lock lock(mutex_);
    if (!listen()) return false;
    Message message;
    message.type = MessageType::open_file;
    message.layer = begin_update(look, extras);
    message.number = slots_[message.layer].number_next_update();
    message.look = look;
    outbox_.post(message, text);
    return true;
  }

  /// The earliest of any layer. Waits for the copies on a GPU.
  std::optional<BadUpdate> first_bad() {
    const std::scoped_lock lock(mutex_);
    if (is_ours() && is_open_) first_bad_ = find_first_bad();
    return first_bad_;
  }

  /// Of all that has been sent. Waits for the file, and calls `meanwhile`, which may throw.
  template <class Meanwhile>
  void screenshot(const std::filesystem::path& path, const Meanwhile& meanwhile) {
    if (path.extension() != ".png")
      throw std::invalid_argument("a screenshot's name must end in .png");
    Message message;
    message.type = MessageType::screenshot;
    std::unique_lock lock(mutex_);
    message.number = ++screenshots_;
    wait_for_copies();
    if (listen()) outbox_.post(message, full_path(path));
    wait_unlocked(lock, [&] { return answers_.count(message.number) > 0; }, meanwhile);
    const auto answer = answers_.extract(message.number);
    if (!answer) throw std::runtime_error(failure_.empty() ? "the window is closed" : failure_);
    if (!answer.mapped().empty()) throw std::runtime_error(answer.mapped());
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    if (listen()) outbox_.post({});
    wait_while([] { return true; });
    hang_up();
  }

  /// Before the program ends. Its last copies get to the window, and a viewer that cannot start
  /// gets to say why.
  void leave() {
    const std::scoped_lock lock(mutex_);
    wait_while([this] { return !has_started_ || !outbox_.is_empty(); });
    wait_for_copies();
  }

  /// Frees the slots. The window stays, with what it has got.
  void disconnect() {
    const std::scoped_lock lock(mutex_);
    hang_up();
  }

  /// For GPU memory that its owner may reuse on another stream.
  void finish_copies() {
    const std::scoped_lock lock(mutex_);
    if (is_ours()) wait_for_copies();
  }

  bool is_open() {
    const std::scoped_lock lock(mutex_);
    return listen();
  }

  /// What has gone wrong in the viewer since the last call.
  std::vector<std::string> take_problems() {
    const std::scoped_lock lock(mutex_);
    listen();
    return std::exchange(problems_, {});
  }

  /// Waits for the viewer to start, and calls `meanwhile`, which may throw. Empty unless it serves.
  template <class Meanwhile>
  std::string invitation(const Meanwhile& meanwhile) {
    std::unique_lock lock(mutex_);
    wait_unlocked(lock, [this] { return has_started_; }, meanwhile);
    return invitation_;
  }

  /// Until the viewer has said something, or has gone.
  void wait_for_news() const { wait_for_packet(connection_.socket, -1); }
  /// False in a child that was forked from the program.
  [[nodiscard]] bool is_ours() const { return getpid() == process_; }

 private:
  struct Layer {
    std::string name;
    std::optional<std::int64_t> step;  ///< Of its last update in this run.
    std::string settings;
  };

  static std::string full_path(const std::filesystem::path& path) {
    std::string text = std::filesystem::absolute(path).string();
    if (text.size() > longest_text || text.find('\0') != std::string::npos)
      throw std::invalid_argument("a path must be text of at most 4096 bytes");
    return text;
  }

  std::uint32_t layer_named(const Look& look) {
    const std::string name = look.name.data();
    const auto is_it = [&](const Layer& it) { return it.name == name; };
    const auto layer = static_cast<std::uint32_t>(
        std::find_if(layers_.begin(), layers_.end(), is_it) - layers_.begin());
    if (layer == most_layers) throw std::invalid_argument("a window holds at most 16 layers");
    if (layer == layers_.size()) {
      layers_.emplace_back().name = name;
      slots_.emplace_back(layer);
    }
    return layer;
  }

  /// Returns the layer. A step ends when one of its layers is sent again, so the layers that a
  /// program updates in one turn of its loop have one step.
  std::uint32_t begin_update(const Look& look, const Extras& extras) {
    const std::uint32_t layer = layer_named(look);
    for (std::size_t i = 0; look.is_update == 0 && i < layers_.size(); ++i) {
      // The first layer starts the count of steps again, and so all others too.
      if (layer != 0 && i != layer) continue;
      slots_[i].begin_run();
      layers_[i].step.reset();
      if (layer == 0) step_ = 0;
    }
    if (layers_[layer].step == step_) ++step_;
    layers_[layer].step = step_;
    if (std::exchange(layers_[layer].settings, extras.settings) == extras.settings) return layer;
    Message message;
    message.type = MessageType::set_look;
    message.layer = layer;
    message.number = slots_[layer].last_update() + 1;
    outbox_.post(message, extras.settings);
    return layer;
  }

  std::optional<BadUpdate> find_first_bad() {
    std::optional<BadUpdate> earliest;
    for (std::size_t layer = 0; layer < slots_.size(); ++layer) {
      const Stamp& bad = slots_[layer].first_bad();
      const std::int64_t step = static_cast<std::int64_t>(bad.first_bad) - 1 + bad.step_offset;
      if (bad.first_bad == 0 || (earliest && earliest->step <= step)) continue;
      earliest = BadUpdate{layers_[layer].name, step,
                           bad.has_time != 0 ? std::optional(bad.time) : std::nullopt};
    }
    return earliest;
  }

  void wait_for_copies() const {
    for (const Slots& slots : slots_) slots.wait_for_copies();
  }

  /// A viewer that is stuck must not hold up its program for good.
  template <class Condition>
  void wait_while(const Condition& condition) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    while (listen() && condition() && std::chrono::steady_clock::now() < end)
      wait_for_packet(connection_.socket, 20);
  }

  template <class Condition, class Meanwhile>
  void wait_unlocked(std::unique_lock<std::mutex>& lock, const Condition& is_over,
                     const Meanwhile& meanwhile) {
    while (listen() && !is_over()) {
      lock.unlock();
      wait_for_packet(connection_.socket, 20);
      meanwhile();
      lock.lock();
    }
  }

  /// Takes what the viewer has said. Returns whether it is still there.
  bool listen() {
    while (is_open_ && is_ours()) {
      const Packet packet = receive_packet(connection_.socket);
      if (packet.state == Packet::State::none_yet) return true;
      Message message;
      if (packet.bytes.copy(reinterpret_cast<char*>(&message), sizeof message) == sizeof message &&
          message.version == wire_version) {
        take(message, packet.bytes.substr(sizeof message));
        continue;
      }
      if (packet.state == Packet::State::received) {
        failure_ = "the viewer is of another version than this program's voxscope/show.hpp";
      } else if (!has_started_) {
        failure_ = "the viewer could not start: " + viewer_errors();
      }
      if (!failure_.empty()) problems_.push_back(failure_);
      hang_up();
    }
    return false;
  }

  void take(const Message& message, const std::string& text) {
    if (message.type == MessageType::started) {
      has_started_ = true;
      invitation_ = text;
      if (!text.empty() && !connection_.is_in_notebook)
        static_cast<void>(
            std::fprintf(stderr, "voxscope: open this URL in a browser.\n%s\n", text.c_str()));
    }
    if (message.type == MessageType::cannot_read_gpu) viewer_reads_gpu_ = false;
    if (message.type == MessageType::saved) answers_[message.number] = text;
    if (message.type == MessageType::problem) problems_.push_back(text);
  }

  [[nodiscard]] std::string viewer_errors() const {
    std::string text(longest_text, '\0');
    const ssize_t size = pread(connection_.errors.get(), text.data(), text.size(), 0);
    text.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    const std::string own_name = "voxscope: ";
    if (text.rfind(own_name, 0) == 0) text.erase(0, own_name.size());
    return text.empty() ? "it gave no reason" : text.substr(0, text.find_last_not_of('\n') + 1);
  }

  /// The socket keeps its number, since another thread may be waiting on it.
  void hang_up() {
    if (!is_ours()) return;
    if (std::exchange(is_open_, false)) first_bad_ = find_first_bad();
    shutdown(connection_.socket.get(), SHUT_RDWR);
    connection_.bell = FileNumber();
    connection_.errors = FileNumber();
    slots_.clear();
  }

  std::mutex mutex_;
  Connection connection_;
  Outbox outbox_{connection_.socket};
  int device_;  ///< The viewer's.
  pid_t process_ = getpid();
  bool is_open_ = true;
  bool has_started_ = false;
  bool viewer_reads_gpu_ = true;
  std::vector<Layer> layers_;
  std::vector<Slots> slots_;  ///< For each of those, until the window has closed.
  std::int64_t step_ = 0;
  std::optional<BadUpdate> first_bad_;  ///< It outlasts the slots.
  std::uint64_t screenshots_ = 0;
  std::map<std::uint64_t, std::string> answers_;
  std::vector<std::string> problems_;
  std::string failure_;
  std::string invitation_;
};

}  // namespace voxscope::live
