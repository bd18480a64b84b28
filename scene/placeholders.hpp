#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace voxscope {

/// Replaces each ${name}. What is put in is not searched again.
inline std::string fill_placeholders(
    std::string_view text, const std::function<std::string(const std::string&)>& value_of) {
  std::string filled;
  for (std::size_t start = text.find("${"); start != std::string_view::npos;
       start = text.find("${")) {
    const std::size_t end = text.find('}', start);
    if (end == std::string_view::npos) break;
    filled += text.substr(0, start);
    filled += value_of(std::string(text.substr(start + 2, end - start - 2)));
    text.remove_prefix(end + 1);
  }
  return filled += text;
}

}  // namespace voxscope
