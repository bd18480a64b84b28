// The viewer's end of the connection to a program that called show().
#pragma once

#include <mutex>
#include <thread>

#include "base/stopwatch.hpp"
#include "engine/live/past.hpp"
#include "engine/live/slot.hpp"

namespace voxscope::live {

/// A thread of its own takes the messages, and copies the updates out of their slots. So the
/// program never waits for the window, and updates are kept though nothing is drawn. Any thread may
/// call it.
class Inbox : Immovable {
 public:
  /// `wake` is called on that thread when there is news.
  Inbox(FileNumber socket, FileNumber bell, std::function<void()> wake,
        Adopt adopt = std::identity());
  ~Inbox();

  struct Screenshot {
    std::uint64_t number;
    std::string path;
  };
  struct News {
    bool has_updates = false;
    bool awaits_gpu = false;
    std::vector<Screenshot> screenshots;  ///< All that was sent before them is here.
    bool asks_to_close = false;
    bool has_hung_up = false;
  };
  /// Each screenshot is given once.
  News take_news();

  /// Arrays on a GPU wait for this. Null: there is none to be used.
  void use_gpu(std::shared_ptr<Backend> gpu);
  /// The newest update of each layer that has changed. What could not be read goes into `problems`.
  std::vector<Update> collect(Diagnostics& problems);

  /// It is dropped if the program has gone, or has long stopped listening.
  void reply(MessageType type, const std::string& text = {}, std::uint64_t number = 0) const;

 private:
  struct Layer {
    std::array<std::shared_ptr<Slot>, slots_a_layer> slots;
    std::optional<Update> file;
    std::uint64_t file_number = 0;
    std::string settings;
    std::uint64_t settings_number = 0;  ///< Of the first update that they are for.
    bool has_changed = false;
    bool awaits_first = false;  ///< Its first copy is under way.
    std::optional<std::uint32_t> collected_run;
  };
  struct Ready {
    std::uint32_t layer;
    std::uint64_t number;
    std::shared_ptr<Slot> slot;
  };
  struct Survey {
    std::vector<Ready> ready;  ///< The oldest comes first.
    bool must_look_again = false;
  };

  void listen();
  std::vector<Arrival> read(const std::vector<Ready>& ready, Backend* gpu,
                            Diagnostics& problems) const;
  /// These need the mutex.
  void take_packet(Packet packet);
  [[nodiscard]] Survey survey(bool is_connected);
  void keep(std::vector<Arrival> arrivals);
  [[nodiscard]] std::vector<std::uint32_t> changed_layers() const;
  [[nodiscard]] bool has_updates() const { return !changed_layers().empty() || !problems_.empty(); }

  FileNumber socket_;
  FileNumber bell_;
  std::function<void()> wake_;
  Adopt adopt_;
  std::mutex mutex_;
  std::array<Layer, most_layers> layers_;
  Past past_;
  Diagnostics problems_;
  std::optional<std::shared_ptr<Backend>> gpu_;
  Stopwatch since_gpu_copy_;
  std::vector<Screenshot> asked_screenshots_;
  News news_;
  bool is_announced_ = false;  ///< That there are updates.
  bool is_stopping_ = false;
  std::jthread listener_;
};

}  // namespace voxscope::live
