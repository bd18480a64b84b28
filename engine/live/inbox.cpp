#include "engine/live/inbox.hpp"

#include <sys/eventfd.h>

#include "base/os/system.hpp"

namespace voxscope::live {
namespace {

// The history has one part in so many.
constexpr std::int64_t parts_of_host_memory = 8;
constexpr std::int64_t parts_of_gpu_memory = 16;
// Each copy on the GPU interrupts the program's own work there.
constexpr double least_gpu_pause_milliseconds = 16;

}  // namespace

Inbox::Inbox(FileNumber socket, FileNumber bell, std::function<void()> wake, Adopt adopt)
    : socket_(std::move(socket)),
      bell_(std::move(bell)),
      wake_(std::move(wake)),
      adopt_(std::move(adopt)),
      listener_([this] { listen(); }) {}

Inbox::~Inbox() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  eventfd_write(bell_.get(), 1);
}

void Inbox::reply(MessageType type, const std::string& text, std::uint64_t number) const {
  send_message(socket_, {.type = type, .number = number}, text, {}, MSG_DONTWAIT);
}

void Inbox::use_gpu(std::shared_ptr<Backend> gpu) {
  const std::scoped_lock lock(mutex_);
  gpu_ = std::move(gpu);
  if (std::exchange(news_.awaits_gpu, false)) eventfd_write(bell_.get(), 1);
}

void Inbox::take_packet(Packet packet) try {
  auto [message, text] = parse_message(packet.bytes);
  Layer& layer = layers_[message.layer];
  const Arrival* newest = past_.newest(message.layer);
  if (message.type == MessageType::add_slot) {
    layer.slots[message.number] =
        std::make_shared<Slot>(std::move(packet.descriptors), message.gpu_bytes);
  } else if (message.type == MessageType::open_file) {
    if (newest != nullptr && newest->number > message.number) return;
    layer.file = {.layer = message.layer, .look = message.look, .path = text};
    layer.file_number = message.number;
    layer.has_changed = true;
    layer.collected_run.reset();
    past_.forget(message.layer);
  } else if (message.type == MessageType::set_look) {
    layer.settings = text;
    layer.settings_number = message.number;
    layer.has_changed |=
        std::max(layer.file_number, newest != nullptr ? newest->number : 0) >= message.number;
  } else if (message.type == MessageType::screenshot) {
    asked_screenshots_.push_back({message.number, text});
  } else {
    news_.asks_to_close = true;
  }
} catch (const std::runtime_error& error) {
  reply(MessageType::problem, error.what());
}

Inbox::Survey Inbox::survey(bool is_connected) {
  const bool is_gpu_due = !is_connected || !asked_screenshots_.empty() ||
                          since_gpu_copy_.milliseconds() >= least_gpu_pause_milliseconds;
  Survey found;
  for (std::uint32_t index = 0; index < most_layers; ++index) {
    Layer& layer = layers_[index];
    bool is_under_way = false;
    for (const std::shared_ptr<Slot>& slot : layer.slots) {
      if (!slot || !slot->has_news()) continue;
      const std::uint64_t number = slot->finished();
      if (number > 0 && (!slot->is_on_gpu() || (gpu_ && is_gpu_due))) {
        found.ready.push_back({index, number, slot});
      } else if (number > 0 && !gpu_) {
        is_under_way = news_.awaits_gpu = true;
      } else if (is_connected) {
        is_under_way = found.must_look_again = true;
      }
    }
    layer.awaits_first = is_under_way && !layer.file && past_.newest(index) == nullptr;
  }
  std::ranges::sort(found.ready, {}, &Ready::number);
  return found;
}

std::vector<Arrival> Inbox::read(const std::vector<Ready>& ready, Backend* gpu,
                                 Diagnostics& problems) const {
  std::vector<Arrival> arrivals;
  for (const auto& [layer, number, slot] : ready) {
    try {
      if (std::optional<Arrival> arrival = slot->read(number, gpu, adopt_))
        arrivals.emplace_back(std::move(*arrival)).layer = layer;
    } catch (const BackendError& error) {
      reply(MessageType::cannot_read_gpu);
      problems.add(an_error(
          Code::program,
          "An array on the GPU cannot be read: {}. Send it again, and it will go through the host.",
          error.what()));
    } catch (const std::exception& error) {
      problems.add(
          an_error(Code::program, "An array cannot be shown: {}.", diagnostic_of(error).text));
    }
  }
  return arrivals;
}

void Inbox::keep(std::vector<Arrival> arrivals) {
  for (Arrival& arrival : arrivals) {
    Layer& layer = layers_[arrival.layer];
    if (arrival.number < layer.file_number) continue;
    layer.has_changed = true;
    layer.awaits_first = false;
    past_.add(std::move(arrival));
  }
  const std::int64_t gpu_memory = gpu_ && *gpu_ ? (*gpu_)->limits().memory : 0;
  past_.make_room({physical_memory() / parts_of_host_memory, gpu_memory / parts_of_gpu_memory});
}

void Inbox::listen() {
  Stopwatch since_ring;
  for (bool is_connected = true;;) {
    std::unique_lock lock(mutex_);
    if (is_stopping_) return;
    Packet packet = receive_packet(socket_);
    for (; packet.state == Packet::State::received; packet = receive_packet(socket_))
      take_packet(std::move(packet));
    is_connected &= packet.state != Packet::State::hung_up;
    Survey found = survey(is_connected);
    const bool awaits_gpu = news_.awaits_gpu;
    if (!found.ready.empty()) {
      const std::shared_ptr<Backend> gpu = gpu_.value_or(nullptr);
      Diagnostics problems;
      lock.unlock();
      std::vector<Arrival> arrivals = read(found.ready, gpu.get(), problems);
      lock.lock();
      if (std::ranges::any_of(found.ready, &Slot::is_on_gpu, &Ready::slot)) since_gpu_copy_ = {};
      keep(std::move(arrivals));
      problems_.add(problems);
    }
    if (!awaits_gpu)
      std::ranges::move(std::exchange(asked_screenshots_, {}),
                        std::back_inserter(news_.screenshots));
    const bool has_ended = !is_connected && !awaits_gpu;
    if (has_ended) {
      found.ready.clear();
      for (Layer& layer : layers_) layer.slots = {};
      news_.has_hung_up = true;
    }
    const bool has_news = (has_updates() && !std::exchange(is_announced_, true)) || awaits_gpu ||
                          !news_.screenshots.empty() || news_.asks_to_close || has_ended;
    lock.unlock();
    if (has_news) wake_();
    if (has_ended) return;

    // A GPU cannot ring when its copy has ended, so we look, and less often as time passes.
    const timespec pause{
        .tv_nsec = static_cast<long>(std::clamp(since_ring.milliseconds() / 8, 0.2, 20.0) * 1e6)};
    std::array<pollfd, 2> watched{
        {{is_connected ? socket_.get() : -1, POLLIN}, {bell_.get(), POLLIN}}};
    ppoll(watched.data(), watched.size(), found.must_look_again ? &pause : nullptr, nullptr);
    if (eventfd_t rings = 0; eventfd_read(bell_.get(), &rings) == 0) since_ring = {};
  }
}

std::vector<std::uint32_t> Inbox::changed_layers() const {
  std::vector<std::uint32_t> changed;
  // Layers must appear in the order in which they were sent.
  for (std::uint32_t index = 0; index < most_layers && !layers_[index].awaits_first; ++index) {
    if (layers_[index].has_changed) changed.push_back(index);
  }
  return changed;
}

Inbox::News Inbox::take_news() {
  const std::scoped_lock lock(mutex_);
  News news = news_;
  news_.screenshots.clear();
  news.has_updates = is_announced_ = has_updates();
  return news;
}

std::vector<Update> Inbox::collect(Diagnostics& problems) {
  const std::scoped_lock lock(mutex_);
  problems.add(std::exchange(problems_, {}));
  std::vector<Update> updates;
  for (const std::uint32_t index : changed_layers()) {
    Layer& layer = layers_[index];
    layer.has_changed = false;
    const Arrival* newest = past_.newest(index);
    if (newest == nullptr && !layer.file) continue;
    Update& update =
        updates.emplace_back(newest == nullptr ? *layer.file : static_cast<const Update&>(*newest));
    if ((newest == nullptr ? layer.file_number : newest->number) >= layer.settings_number)
      update.settings = layer.settings;
    if (newest == nullptr) continue;
    update.series = past_.series(index);
    // The array that began a run may not be the newest any more.
    const std::uint32_t run = newest->stamp.run;
    if (std::exchange(layer.collected_run, run).value_or(run) != run) update.look.is_update = 0;
  }
  return updates;
}

}  // namespace voxscope::live
