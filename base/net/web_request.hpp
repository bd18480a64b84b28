// One HTTP request through libcurl, for web.cpp alone.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "base/byte_range.hpp"
#include "base/net/url.hpp"
#include "base/progress.hpp"

namespace voxscope::web {

struct Response {
  long status = 0;
  std::string trouble;                       ///< Why it did not come whole, if it did not.
  bool may_pass = false;                     ///< Whether another try could do better than that.
  std::optional<std::int64_t> length;        ///< Of the body, if the server has told.
  std::optional<std::int64_t> first_offset;  ///< Of a part of a file,
  std::optional<std::int64_t> file_length;   ///< and that file's length.
  std::string bucket_region;
  double retry_after_seconds = 0;
  std::int64_t received = 0;  ///< Bytes of a successful answer's body.
  std::string explanation;  ///< The start of what the server says of an error. It may hold secrets.
};

/// Gets each piece of a successful answer's body, and returns whether it wants more. It may throw.
using TakeBody = std::function<bool(const Response& so_far, std::span<const std::byte> piece)>;

/// Throws Cancelled.
Response request(const WebAddress& address, const ByteRange& range, const TakeBody& take,
                 const Progress& progress);

}  // namespace voxscope::web
