// The viewer's end of the connection to a program that called show().
#pragma once

#include <mutex>
#include <thread>

#include "engine/live/slot.hpp"

namespace voxscope::live {

/// A thread of its own takes the messages and watches the slots, so that the program never waits
/// for the window. Values are copied only when they are asked for. Any thread may call it.
class Inbox : Immovable {
 public:
  /// `wake` is called on that thread when there is news.
  Inbox(FileNumber socket, FileNumber bell, std::function<void()> wake);
  ~Inbox();

  struct Screenshot {
    std::uint64_t number;
    std::string path;
  };
  struct News {
    bool has_updates = false;
    bool needs_gpu = false;  ///< To collect them.
    std::vector<Screenshot> screenshots;
    bool asks_to_close = false;
    bool has_hung_up = false;
  };
  /// Each screenshot is given once.
  News take_news();

  /// The newest update of each layer that has changed. What cannot be read goes into `problems`.
  /// For one thread at a time.
  std::vector<Update> collect(Backend* gpu, Diagnostics& problems);

  /// It is dropped if the program has gone, or has long stopped listening.
  void reply(MessageType type, const std::string& text = {}, std::uint64_t number = 0) const;

 private:
  struct Layer {
    std::array<std::shared_ptr<Slot>, slots_a_layer> slots;
    std::optional<std::pair<std::uint64_t, Update>> file;  ///< And the number of that update.
    std::uint64_t collected = 0;
  };
  struct Ready {
    std::uint32_t layer;
    std::uint64_t number;
    std::shared_ptr<Slot> slot;  ///< Null for a file.
  };
  struct Survey {
    std::vector<Ready> ready;
    bool is_copy_under_way = false;
  };

  void listen();
  /// These need the mutex.
  void take_packet(Packet packet);
  [[nodiscard]] Survey survey() const;

  FileNumber socket_;
  FileNumber bell_;
  std::function<void()> wake_;
  std::mutex mutex_;
  std::array<Layer, most_layers> layers_;
  News news_;
  bool is_announced_ = false;  ///< That there are updates.
  bool is_drained_ = false;    ///< Collected once more after the program has gone.
  bool is_stopping_ = false;
  std::jthread listener_;
};

}  // namespace voxscope::live
