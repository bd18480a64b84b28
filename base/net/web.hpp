// Reading from servers. A failure that may pass is tried again after longer and longer pauses, and
// is then an InputError.
#pragma once

#include <mutex>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/progress.hpp"

namespace voxscope {

/// The server answered, and will not give it to us.
class AccessDenied : public InputError {
 public:
  AccessDenied(const std::string& message, bool may_only_be_absent)
      : InputError(message), may_be_absent(may_only_be_absent) {}

  bool may_be_absent;  ///< A bucket that may not be listed answers so for what it lacks.
};

/// No whole answer came.
class Unreachable : public InputError {
 public:
  using InputError::InputError;
};

/// A URL, and what lies below it. Any thread may call it, and several at once.
class WebFolder {
 public:
  explicit WebFolder(std::string url) : url_(std::move(url)) {}

  /// Empty only if the server says "not found".
  std::optional<ByteBuffer> get(std::string_view key, const ByteRange& range,
                                const Progress& progress);
  /// The URL's own file. Returns false if it is not found.
  bool download(const Path& to, Progress& progress);

  /// Takes the body of an answer.
  class Receiver;

 private:
  bool fetch(std::string_view key, const ByteRange& range, Receiver& receiver,
             const Progress& progress);

  std::string url_;
  std::mutex mutex_;
  std::string region_;  ///< Of the bucket, once S3 has named it.
};

}  // namespace voxscope
