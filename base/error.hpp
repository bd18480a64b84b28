#pragma once

#include <stdexcept>

#include "base/diagnostic.hpp"

namespace voxscope {

/// Bad input or a refused configuration. The message is written for the user.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const Diagnostic& cause)
      : std::runtime_error(cause.full_text()), diagnostic(cause) {}
  explicit InputError(std::string text, Code code = Code::bad_input)
      : InputError({code, Level::error, "", std::move(text)}) {}

  /// Puts a file before the message, unless that is about this file already.
  void blame(const std::string& file) {
    if (diagnostic.source != file)
      *this = InputError({diagnostic.code, Level::error, file, what()});
  }

  Diagnostic diagnostic;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void refuse_file(std::string file, fmt::format_string<Args...> format,
                              Args&&... args) {
  throw InputError(
      an_error(Code::bad_input, format, std::forward<Args>(args)...).about(std::move(file)));
}

inline Diagnostic diagnostic_of(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const InputError*>(&error)) return refusal->diagnostic;
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return an_error(Code::failure, "{}", lacks_memory ? "out of memory" : error.what());
}

/// One of several datasets or series in a file or folder.
struct Choice {
  std::string key;  ///< What --dataset takes.
  std::string description;
};

class ChoiceNeeded : public InputError {
 public:
  ChoiceNeeded(const std::string& message, std::vector<Choice> options)
      : InputError(message, Code::choice_needed), choices(std::move(options)) {}

  std::vector<Choice> choices;
};

/// A scene names servers, and the user has not agreed to connect to them.
class ConsentNeeded : public InputError {
 public:
  ConsentNeeded(const std::string& message, std::vector<std::string> addresses)
      : InputError(message, Code::consent_needed), urls(std::move(addresses)) {}

  std::vector<std::string> urls;
};

/// A value of a volume in chunks is not there. The message says why.
class ValueMissing : public InputError {
 public:
  ValueMissing(const Diagnostic& cause, bool is_on_its_way)
      : InputError(cause), is_pending(is_on_its_way) {}

  bool is_pending;
};

}  // namespace voxscope
