// A launch's arguments, with what its kernel's name says about their types.
#pragma once

#include "capture/capture.hpp"
#include "capture/reading/number_formats.hpp"
#include "capture/reading/signature.hpp"

namespace voxscope::capture {

struct Argument {
  ParameterType type;  ///< Its text is empty if the name has no types.
  std::string_view bytes;
  std::string_view numba_array;  ///< All the words of one. `bytes` is then its pointer.
  std::vector<const Use*> uses;

  /// From `byte` on, and 0 beyond the end.
  template <class T>
  [[nodiscard]] T as(std::size_t byte = 0) const {
    T value{};
    if (byte + sizeof value <= bytes.size())
      bytes.copy(reinterpret_cast<char*>(&value), sizeof value, byte);
    return value;
  }
  /// It leads to no memory that the capture follows.
  [[nodiscard]] bool is_unknown_pointer() const {
    return type.is_pointer && uses.empty() && as<std::uint64_t>() != 0;
  }
};

/// A texture's handle is a small number, so a size can pass for one.
enum class Certainty : std::uint8_t { no, maybe, yes };

/// It refers to the event. Other events than launches have no arguments.
class CallArguments {
 public:
  CallArguments(const Capture& capture, const Event& event);

  /// For a use by an argument.
  [[nodiscard]] const Argument& argument_of(const Use& use) const { return all[index_of(use)]; }
  [[nodiscard]] Certainty certainty_of(const Use& use) const;
  /// The event's uses, but for those that are surely none, and each only once.
  [[nodiscard]] std::vector<const Use*> uses() const;
  /// Null unless the use is a whole argument whose type is known.
  [[nodiscard]] const ParameterType* type_of(const Use& use) const;
  [[nodiscard]] bool may_write(const Use& use) const;
  /// Those from 1 on, also inside small structs, in order.
  [[nodiscard]] std::vector<std::int64_t> whole_numbers() const;
  /// "argument 2", counting from 1, or "a member of argument 2".
  [[nodiscard]] std::string name_of(const Use& use) const;

  std::vector<Argument> all;

 private:
  [[nodiscard]] std::size_t index_of(const Use& use) const {
    return indices_[static_cast<std::size_t>(use.argument)];
  }
  bool take_with_types(const Kernel& kernel, std::string_view bytes);

  std::vector<std::size_t> indices_;  ///< In `all`, for each of the kernel's parameters.
  const Capture* capture_;
  const Event* event_;
};

}  // namespace voxscope::capture
