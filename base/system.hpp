#pragma once

#include <cstdint>
#include <string>

namespace voxscope {

/// The text for the present errno.
std::string system_error_text();

std::int64_t page_size();
std::int64_t physical_memory();

}  // namespace voxscope
