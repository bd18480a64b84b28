#pragma once

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include "app/cli/option_values.hpp"
#include "base/text.hpp"

namespace voxscope::option_values {

/// Adds options whose text is read by our own strict parsers. A std::invalid_argument from one is
/// wrong usage.
class Adder {
 public:
  explicit Adder(CLI::App& app, std::string group = "OPTIONS")
      : app_(&app), group_(std::move(group)) {}

  CLI::Option* flag(const std::string& name, bool& value, const std::string& help) const {
    return app_->add_flag_callback(name, [&value] { value = true; }, help)->group(group_);
  }

  template <class T, class Read>
  CLI::Option* value(const std::string& name, const std::string& form, T& value, const Read& read,
                     const std::string& help) const {
    return add(name, form, [&value, read](const std::string& text) { value = read(text); }, help);
  }

  template <class T>
  CLI::Option* text(const std::string& name, const std::string& form, T& value,
                    const std::string& help) const {
    return add(name, form, [&value](const std::string& given) { value = given; }, help);
  }

  template <NamedEnum E, class T>
  CLI::Option* choice(const std::string& name, T& chosen, const std::string& help) const {
    return value(name, fmt::format("{}", fmt::join(names_of<E>, "|")), chosen, read_name<E>, help);
  }

  CLI::Option* add(const std::string& name, const std::string& form,
                   const std::function<void(const std::string&)>& take,
                   const std::string& help) const {
    const auto take_all = [=](const CLI::results_t& results) {
      for (const std::string& result : results) {
        try {
          take(result);
        } catch (const std::invalid_argument& error) {
          throw CLI::ValidationError(name,
                                     fmt::format("{} is not {}", excerpt(result), error.what()));
        }
      }
      return true;
    };
    return app_->add_option(name, take_all, help)->type_name(form)->expected(1)->group(group_);
  }

 private:
  CLI::App* app_;
  std::string group_;
};

}  // namespace voxscope::option_values
