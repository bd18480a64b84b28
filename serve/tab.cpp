#include "serve/tab.hpp"

namespace voxscope::serve {

std::optional<double> Tab::next_frame_time() const {
  if (!is_visible || !size) return std::nullopt;
  return has_new_frame_ ? 0 : encoder_.next_time();
}

std::optional<double> Tab::next_time() const {
  const std::optional<double> allowed = pace_.next_time();
  const std::optional<double> wanted =
      !notices_.empty() || is_downloading() ? 0 : next_frame_time();
  return allowed && wanted ? std::optional(std::max(*allowed, *wanted)) : std::nullopt;
}

std::string Tab::next_part_of_file() {
  if (!download_.is_open()) download_.open(downloads_.front(), std::ios::binary);
  std::string part(pace_.budget(), '\0');
  part.resize(static_cast<std::size_t>(download_.read(part.data(), std::ssize(part)).gcount()));
  if (!part.empty()) return to_page("file-part", part);
  const bool is_whole = std::exchange(download_, {}).eof();
  const std::string name = downloads_.front().filename();
  downloads_.pop_front();
  return to_page(is_whole ? "file-end" : "file-failed", name);
}

std::string Tab::next_message(const Frame& frame, double now) {
  if (const std::optional<double> time = next_time(); !time || *time > now) return {};
  std::string message;
  if (!notices_.empty()) {
    const auto notice = notices_.extract(notices_.begin());
    message = to_page(notice.key(), notice.mapped());
  } else if (const std::optional<double> time = next_frame_time();
             time && *time <= now && !(is_files_turn_ && is_downloading())) {
    has_new_frame_ = false;
    is_files_turn_ = true;
    message = encoder_.encode(frame, pace_.budget(), now);
  } else {
    is_files_turn_ = false;
    message = next_part_of_file();
  }
  if (!message.empty()) pace_.note_sent(message.size(), now);
  return message;
}

}  // namespace voxscope::serve
