// A format whose reader goes wrong in the way that its dataset names.
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <thread>

#include "volume/workers/plan.hpp"

namespace voxscope::test {
namespace {

/// Like a library that carries on with zeros when memory is refused.
std::byte value_after_taking(std::size_t bytes) {
  const std::unique_ptr<char, decltype(&std::free)> memory(static_cast<char*>(std::malloc(bytes)),
                                                           std::free);
  if (!memory) return {};
  std::memset(memory.get(), 1, bytes);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  return static_cast<std::byte>(memory.get()[bytes - 1]);
}

void misbehave(const std::string& way, const ReadRequest& request) {
  if (way == "crash") std::abort();
  if (way == "killed") static_cast<void>(std::raise(SIGKILL));
  if (way == "suspended") {
    std::ofstream(request.path) << getpid() << '\n';
    static_cast<void>(std::raise(SIGSTOP));
  }
  while (way == "wait") pause();
  for (std::atomic<bool> spins = way == "spin"; spins;) {
  }
  if (way == "crash-on-one" && request.unreadable.empty()) {
    request.scanning("odd one", 0.5);
    std::abort();
  }
}

Plan plan(const ReadRequest& request) {
  misbehave(request.dataset, request);
  Plan plan{{.grid = {.lengths = {3, 4096, 4096}, .chunk = {1, 4096, 4096}}},
            {.layout = packed_layout({4096, 4096, 3}, DType::uint8)}};
  for (const UnreadableFile& file : request.unreadable)
    plan.volume.notices.warn(Code::left_out, "{}", file.file.string());
  for (std::int64_t z = 0; z < 3; ++z)
    plan.pieces.push_back(
        {.file = fmt::format("plane {}", z), .index = z, .dataset = request.dataset});
  return plan;
}

class UnrulyDecoder final : public Decoder {
 public:
  explicit UnrulyDecoder(std::string way) : way_(std::move(way)) {}

  void decode(const Piece& piece, const ChunkGrid& /*grid*/, std::int64_t /*chunk*/,
              std::span<std::byte> out) override {
    if (way_ == "crash-in-plane" && piece.index == 1) std::abort();
    if (way_ == "hungry") out[0] = value_after_taking(400U << 20);
    if (way_ == "insatiable") out[0] = value_after_taking(1200U << 20);
    out[1] = static_cast<std::byte>(10 + piece.index);
  }

 private:
  std::string way_;
};

std::unique_ptr<Decoder> open(const Path& /*file*/, const std::string& way) {
  return std::make_unique<UnrulyDecoder>(way);
}

}  // namespace

extern "C" const WorkerFormat voxscope_unruly{.plan = plan, .open = open};

}  // namespace voxscope::test
