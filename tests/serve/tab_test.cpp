// A tab at the far end of a made-up link.
#include "serve/tab.hpp"

#include <nlohmann/json.hpp>
#include <zlib.h>

#include <random>

#include "tests/support/support.hpp"

namespace voxscope::test {
namespace {

Frame blank_frame(int width, int height) {
  Frame frame{.grid = {width, height, {width / 4, 10, width - 70, height - 30}}};
  frame.raster.resize(width, height);
  return frame;
}

void fill_with_noise(Raster& raster, const Patch& patch, std::mt19937& random) {
  for (int y = patch.top; y < patch.bottom; ++y) {
    for (int x = patch.left; x < patch.right; ++x)
      raster.row(y)[x] = 0xFF404040 + 0x010101 * static_cast<std::uint32_t>(random() % 24);
  }
}

class FarTab {
 public:
  FarTab(double one_way_milliseconds, double bytes_a_millisecond)
      : one_way_(one_way_milliseconds), speed_(bytes_a_millisecond) {
    tab.size = {1, 1, 1};
  }

  void run(const Frame& frame, int milliseconds) {
    tab.note_new_frame();
    for (const double end = now_ + milliseconds; now_ < end; now_ += 1) {
      for (; !confirmations_.empty() && confirmations_[0] <= now_; confirmations_.pop_front())
        EXPECT_TRUE(tab.confirm({0}, now_));
      const std::string message = tab.next_message(frame, now_);
      if (message.empty()) continue;
      longest_wait = std::max(longest_wait, free_at_ - now_);
      free_at_ = std::max(free_at_, now_) + static_cast<double>(message.size()) / speed_;
      confirmations_.push_back(free_at_ + 2 * one_way_);
      bytes += message.size();
      take(message, frame);
    }
  }

  serve::Tab tab;
  Raster shown;  ///< A rough tile is left out.
  std::size_t bytes = 0;
  double longest_wait = 0;  ///< Of a message, for the link.
  std::string file;
  std::vector<std::string> told;

 private:
  void take(const std::string& message, const Frame& frame) {
    const auto head = nlohmann::json::parse(message.substr(0, message.find('\n')));
    std::string_view rest = std::string_view(message).substr(message.find('\n') + 1);
    const std::string kind = head["kind"];
    if (kind == "file-part") file += rest;
    if (kind != "file-part" && kind != "frame") told.push_back(fmt::format("{} {}", kind, rest));
    if (kind != "frame") return;
    shown.resize(head["xs"].back(), head["ys"].back());
    for (const auto& sheet : head["sheets"]) {
      const std::vector<std::size_t> tiles = sheet["tiles"];
      std::vector<std::uint32_t> pixels(tiles.size() * tile_side * tile_side);
      if (sheet["coding"] != "jpeg") unpack(rest.substr(0, sheet["size"]), sheet["coding"], pixels);
      rest.remove_prefix(sheet["size"]);
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        const auto [left, top, right, bottom] = frame.grid.tile(tiles[i]);
        EXPECT_TRUE(sheet["coding"] != "jpeg" || frame.grid.is_of_views(tiles[i]));
        for (int y = top; y < bottom; ++y)
          std::copy_n(&pixels[i * tile_side * tile_side] + (y - top) * tile_side, right - left,
                      shown.row(y) + left);
      }
    }
  }

  static void unpack(std::string_view packed, const std::string& coding,
                     std::vector<std::uint32_t>& pixels) {
    auto* unpacked = reinterpret_cast<Bytef*>(pixels.data());
    uLongf size = 4 * pixels.size();
    ASSERT_EQ(
        uncompress(unpacked, &size, reinterpret_cast<const Bytef*>(packed.data()), packed.size()),
        Z_OK);
    if (coding != "differences") return;
    constexpr std::size_t row = 4 * tile_side;
    for (std::size_t i = row; i < size; ++i) unpacked[i] += unpacked[i - row];
  }

  double one_way_;
  double speed_;
  double now_ = 0;
  double free_at_ = 0;
  std::deque<double> confirmations_;
};

TEST(FarTab, WhateverChangesItEndsExactAndThenGetsNothing) {
  std::mt19937 random(5);
  const auto below = [&](int most) { return std::uniform_int_distribution(0, most - 1)(random); };
  FarTab far(20, 500);
  Frame frame;
  for (int round = 0; round < 24; ++round) {
    if (round % 4 == 0) frame = blank_frame(200 + below(200), 100 + below(200));
    for (int change = below(6); change >= 0; --change) {
      const int width = frame.raster.width;
      const int height = frame.raster.height;
      fill_with_noise(frame.raster,
                      {below(width / 2), below(height), width - below(width / 2), height}, random);
      far.run(frame, 1 + below(60));
    }
    far.run(frame, 2000);
    ASSERT_TRUE(far.shown.pixels == frame.raster.pixels) << round;
    const std::size_t before = far.bytes;
    far.run(frame, 300);
    EXPECT_EQ(far.bytes, before);
    EXPECT_FALSE(far.tab.next_time());
  }
}

TEST(FarTab, NoQueueBuildsUpOnASlowLink) {
  std::mt19937 random(6);
  for (const double bytes_a_millisecond : {600, 2500}) {
    FarTab far(20, bytes_a_millisecond);
    far.tab.tell("admitted", "");
    Frame frame = blank_frame(480, 320);
    for (int step = 0; step < 120; ++step) {
      if (step == 80) far.longest_wait = 0;
      fill_with_noise(frame.raster, frame.grid.views, random);
      far.run(frame, 16);
    }
    EXPECT_LT(far.longest_wait, 25) << bytes_a_millisecond;
  }
}

TEST(FarTab, GetsOnlyTheLatestTextAndEachWholeFile) {
  const Folder folder;
  const std::string content = npy_of(counting_volume({50, 50, 50}));
  FarTab far(5, 10'000);
  for (const char* title : {"a", "b"}) far.tab.tell("title", title);
  far.tab.start_download(folder / "gone.png");
  far.tab.start_download(folder.write("a.npy", content));
  far.run(blank_frame(200, 100), 1000);
  EXPECT_THAT(far.told, ElementsAre("title b", "file-failed gone.png", "file-end a.npy"));
  EXPECT_TRUE(far.file == content);
}

}  // namespace
}  // namespace voxscope::test
