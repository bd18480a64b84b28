// What libcurl does for url.cpp and web.cpp.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "base/byte_range.hpp"
#include "base/net/url.hpp"
#include "base/os/plugin.hpp"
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

/// Each has the signs that set it apart, such as "://" or "@". A fragment is left out.
struct UrlParts {
  std::string scheme;
  std::string user;
  std::string host;
  std::string path;
  std::string query;
  std::string
      problem;  ///< Why it cannot be read. All after the scheme is then `user`, as a secret.

  [[nodiscard]] std::string joined() const { return scheme + user + host + path + query; }
};

struct Curl {
  /// Throws Cancelled.
  Response (*request)(const WebAddress&, const ByteRange&, const TakeBody&, const Progress&);
  UrlParts (*split)(const std::string& url);
  /// As %XX, unless it is a letter, a digit or one of - . _ ~
  std::string (*escape)(char letter);
};

inline const Curl& curl() {
  static const Curl& loaded = plugin<Curl>("curl");
  return loaded;
}

}  // namespace voxscope::web
