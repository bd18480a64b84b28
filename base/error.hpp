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

/// The file has no header that we know, so the user has to describe it.
class RawLayoutNeeded : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace voxscope
