#include "engine/live/inbox.hpp"

#include <sys/eventfd.h>

#include "base/stopwatch.hpp"

namespace voxscope::live {

Inbox::Inbox(FileNumber socket, FileNumber bell, std::function<void()> wake)
    : socket_(std::move(socket)),
      bell_(std::move(bell)),
      wake_(std::move(wake)),
      listener_([this] { listen(); }) {}

Inbox::~Inbox() {
  const std::scoped_lock lock(mutex_);
  is_stopping_ = true;
  eventfd_write(bell_.get(), 1);
}

void Inbox::reply(MessageType type, const std::string& text, std::uint64_t number) const {
  send_message(socket_, {.type = type, .number = number}, text, {}, MSG_DONTWAIT);
}

void Inbox::take_packet(Packet packet) try {
  auto [message, text] = parse_message(packet.bytes);
  Layer& layer = layers_[message.layer];
  if (message.type == MessageType::add_slot) {
    layer.slots[message.number] =
        std::make_shared<Slot>(std::move(packet.descriptors), message.gpu_bytes);
  } else if (message.type == MessageType::open_file) {
    layer.file = {message.number, {.look = message.look, .path = text}};
  } else if (message.type == MessageType::screenshot) {
    news_.screenshots.push_back({message.number, text});
  } else {
    news_.asks_to_close = true;
  }
} catch (const std::runtime_error& error) {
  reply(MessageType::problem, error.what());
}

Inbox::Survey Inbox::survey() const {
  Survey found;
  for (std::uint32_t index = 0; index < most_layers; ++index) {
    const Layer& layer = layers_[index];
    Ready newest{index, layer.file ? layer.file->first : 0};
    std::uint64_t claimed = 0;
    for (const std::shared_ptr<Slot>& slot : layer.slots) {
      if (!slot) continue;
      claimed = std::max(claimed, slot->claimed());
      if (const std::uint64_t number = slot->finished(); number > newest.number)
        newest = {index, number, slot};
    }
    if (newest.number > layer.collected) found.ready.push_back(newest);
    if (claimed <= std::max(newest.number, layer.collected) || news_.has_hung_up) continue;
    found.is_copy_under_way = true;
    // Layers must appear in the order in which they were sent.
    if (newest.number == 0 && layer.collected == 0) break;
  }
  return found;
}

void Inbox::listen() {
  Stopwatch since_ring;
  for (bool is_connected = true; is_connected;) {
    std::unique_lock lock(mutex_);
    if (is_stopping_) return;
    bool has_news = false;
    Packet packet = receive_packet(socket_);
    for (; packet.state == Packet::State::received; packet = receive_packet(socket_))
      take_packet(std::move(packet));
    is_connected = packet.state != Packet::State::hung_up;
    news_.has_hung_up = !is_connected;
    const Survey found = survey();
    if (!found.ready.empty()) has_news = !std::exchange(is_announced_, true);
    has_news |= !news_.screenshots.empty() || news_.asks_to_close || !is_connected;
    lock.unlock();
    if (has_news) wake_();

    // A GPU cannot ring when its copy has ended, so we look, and less often as time passes.
    const timespec pause{
        .tv_nsec = static_cast<long>(std::clamp(since_ring.milliseconds() / 8, 0.2, 20.0) * 1e6)};
    std::array<pollfd, 2> watched{{{socket_.get(), POLLIN}, {bell_.get(), POLLIN}}};
    ppoll(watched.data(), watched.size(), found.is_copy_under_way ? &pause : nullptr, nullptr);
    if (eventfd_t rings = 0; eventfd_read(bell_.get(), &rings) == 0) since_ring = {};
  }
}

Inbox::News Inbox::take_news() {
  const std::scoped_lock lock(mutex_);
  News news = news_;
  news_.screenshots.clear();
  news.has_updates = news.has_hung_up && !is_drained_;
  for (const Ready& ready : survey().ready) {
    news.has_updates = true;
    news.needs_gpu |= ready.slot && ready.slot->is_on_gpu();
  }
  is_announced_ = news.has_updates;
  return news;
}

std::vector<Update> Inbox::collect(Backend* gpu, Diagnostics& problems) {
  std::unique_lock lock(mutex_);
  const bool is_last = news_.has_hung_up;
  std::vector<Update> updates;
  for (std::uint32_t index = 0; index < most_layers;) {
    // Anew for each layer, since copying takes time.
    const std::vector<Ready> all = survey().ready;
    const auto ready = std::ranges::lower_bound(all, index, {}, &Ready::layer);
    if (ready == all.end()) break;
    Layer& layer = layers_[ready->layer];
    std::optional<Update> update;
    bool was_taken_back = false;
    if (!ready->slot) update = layer.file->second;
    lock.unlock();
    try {
      if (ready->slot) update = ready->slot->read(ready->number, gpu);
      was_taken_back = !update && ready->slot->claimed() != ready->number;
    } catch (const InputError& error) {
      problems.add(an_error(Code::program, "An array cannot be shown: {}.", error.what()));
    } catch (const BackendError& error) {
      reply(MessageType::cannot_read_gpu);
      problems.add(an_error(
          Code::program,
          "An array on the GPU cannot be read: {}. Send it again, and it will go through the host.",
          error.what()));
    }
    lock.lock();
    if (was_taken_back) continue;
    layer.collected = ready->number;
    index = ready->layer + 1;
    if (update) updates.emplace_back(std::move(*update)).layer = ready->layer;
  }
  if (is_last) {
    is_drained_ = true;
    // Freeing takes long.
    const auto spent = std::exchange(layers_, {});
    lock.unlock();
  }
  return updates;
}

}  // namespace voxscope::live
