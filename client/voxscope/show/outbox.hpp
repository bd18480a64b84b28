// Messages to a viewer, which may be suspended or stuck.
#pragma once

#include <algorithm>
#include <deque>
#include <mutex>
#include <thread>

#include "voxscope/show/posix.hpp"

namespace voxscope::live {

/// It never waits. What the socket has no room for is left to a thread, in order.
class Outbox {
 public:
  explicit Outbox(const FileNumber& socket) : socket_(&socket) {}
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox() {
    if (!is_empty()) shutdown(socket_->get(), SHUT_RDWR);
    if (courier_.joinable()) courier_.join();
  }

  void post(const Message& message, std::string text = {}, std::vector<FileNumber> files = {}) {
    Letter letter{message, std::move(text), std::move(files)};
    const std::scoped_lock lock(mutex_);
    if (!is_carrying_ && deliver(letter, MSG_DONTWAIT)) return;
    const auto outdated = std::find_if(waiting_.begin(), waiting_.end(), [&](const Letter& it) {
      return it.message.type == message.type && it.message.layer == message.layer &&
             (message.type == MessageType::open_file || message.type == MessageType::set_look ||
              it.message.number == message.number);
    });
    (outdated == waiting_.end() ? waiting_.emplace_back() : *outdated) = std::move(letter);
    if (is_carrying_) return;
    if (courier_.joinable()) courier_.join();
    courier_ = std::thread([this] { carry(); });
    is_carrying_ = true;
  }

  bool is_empty() {
    const std::scoped_lock lock(mutex_);
    return !is_carrying_;
  }

 private:
  struct Letter {
    Message message;
    std::string text;
    std::vector<FileNumber> files;
  };

  [[nodiscard]] bool deliver(const Letter& letter, int flags) const {
    std::vector<int> numbers(letter.files.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = letter.files[i].get();
    return send_message(*socket_, letter.message, letter.text, numbers, flags);
  }

  void carry() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      const Letter letter = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      const bool is_delivered = deliver(letter, 0);
      lock.lock();
      if (!is_delivered) waiting_.clear();
    }
    is_carrying_ = false;
  }

  const FileNumber* socket_;
  std::mutex mutex_;
  std::deque<Letter> waiting_;
  bool is_carrying_ = false;
  std::thread courier_;
};

}  // namespace voxscope::live
