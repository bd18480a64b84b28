// What the watch's kernel is given, and what it answers. Device code includes this too.
#pragma once

#include <array>

#include "capture/reading/number_formats.hpp"

namespace voxscope::capture {

/// Some memory of a launch, and the room for its two images.
struct WatchedArray {
  std::uint64_t live;    ///< If it equals `after`, the host makes the images.
  std::uint64_t before;  ///< 0 if the launch cannot change it.
  std::uint64_t after;   ///< It is filled only if there is news.
  std::uint64_t size;
  std::uint64_t checked_size;
  Numbers numbers;
};

/// Where a launch's room on the GPU begins. Its WatchedArrays follow.
struct WatchHeader {
  Tallies tallies;
  std::uint64_t finished_blocks;
};

/// The counts that a launch has had before, to no harm.
struct KnownCounts {
  unsigned long long least = 1;
  unsigned long long most = 0;

  static constexpr KnownCounts all() { return {0, ~0ULL}; }
  [[nodiscard]] constexpr bool is_news(const Tally& tally) const {
    return tally.written > 0 && (tally.all < least || tally.all > most);
  }
};

inline constexpr std::uint64_t most_unanswered = 256;

/// It lies on the host. Launches are numbered from 1.
struct WatchMailbox {
  struct Answer {
    Tallies tallies;
    std::uint64_t has_news;
    std::uint64_t number;  ///< It is written last.
  };

  std::array<Answer, most_unanswered> answers;
  std::uint64_t last_read;  ///< By the host.
  std::uint64_t is_host_away;
};

/// It checks one launch and prepares the next, so that each costs only one more.
struct WatchStep {
  struct Check {
    WatchHeader* header;  ///< Null for none.
    WatchMailbox* mailbox;
    std::uint64_t number;
    std::uint64_t count;
    KnownCounts nans;
    KnownCounts infinities;
  };
  struct Preparation {
    WatchHeader* header;
    std::uint32_t first;  ///< A launch with many arrays takes several steps.
    std::uint32_t count;
    std::array<WatchedArray, 12> arrays;
  };

  Check check;
  Preparation preparation;
};

inline constexpr unsigned watch_block_size = 256;

}  // namespace voxscope::capture
