// How `voxscope capture` and its recorder meet: in a folder, which holds the settings, and gets a
// journal from each process that uses CUDA. A journal is a header and then records. An event that
// comes again with the same number takes the place of the first.
#pragma once

#include <cstdint>

namespace voxscope::capture {

inline constexpr const char* folder_variable = "VOXSCOPE_CAPTURE_FOLDER";
inline constexpr const char* settings_file = "settings";
inline constexpr const char* journal_prefix = "journal-";  ///< Then 1, 2 and so on.
/// A list of libraries, a line each, of which the first that works is used.
inline constexpr const char* cupti_list_file = "cupti";

/// Each process lists this many. After that it only lists failures, and counts the rest.
inline constexpr std::int64_t max_events = 100'000;
inline constexpr std::int64_t max_orderings = 10 * max_events;

/// The budget is also spent once this many times its size has been read from the GPU.
inline constexpr std::int64_t reads_for_each_saved_byte = 32;

/// It is kept up to date in a mapped file, so that it is right however the process ends.
struct JournalHeader {
  std::uint64_t version = 1;
  std::uint64_t end = sizeof(JournalHeader);  ///< Of the last whole record.
  std::uint64_t unlisted_events = 0;
  std::uint64_t is_out_of_room = 0;
};

}  // namespace voxscope::capture
