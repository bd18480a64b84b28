#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace voxscope {

/// Bad input or a refused configuration. The message is written for the user.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

inline std::string text_of(const std::exception_ptr& error) try {
  std::rethrow_exception(error);
} catch (const std::exception& thrown) {
  return thrown.what();
}

/// One of several datasets or series in a file or folder.
struct Choice {
  std::string key;  ///< What --dataset takes.
  std::string description;
};

class ChoiceNeeded : public InputError {
 public:
  ChoiceNeeded(const std::string& message, std::vector<Choice> options)
      : InputError(message), choices(std::move(options)) {}

  std::vector<Choice> choices;
};

/// A scene names servers, and the user has not agreed to connect to them.
class ConsentNeeded : public InputError {
 public:
  ConsentNeeded(const std::string& message, std::vector<std::string> addresses)
      : InputError(message), urls(std::move(addresses)) {}

  std::vector<std::string> urls;
};

/// A value of a volume in chunks is not there. The message says why.
class ValueMissing : public InputError {
 public:
  ValueMissing(const std::string& message, bool is_on_its_way)
      : InputError(message), is_pending(is_on_its_way) {}

  bool is_pending;
};

/// The file has no header that we know, so the user has to describe it.
class RawLayoutNeeded : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace voxscope
