// Each command has a file in commands/, with its own options and a function that declares them.
#pragma once

#include "app/cli/option_values.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace voxscope {

inline constexpr int exit_refused = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_check_failed = 3;

[[noreturn]] inline void refuse_usage(const std::string& text) {
  throw InputError(text, Code::bad_usage);
}

/// One that has been declared. This and OptionGroup keep CLI11, which is slow to compile, in one
/// file.
struct Option {
  Option required() const;
  Option repeatable() const;
  Option needs(const Option& other) const;
  Option excludes(const Option& other) const;
  Option excludes(const std::string& name) const;

  CLI::Option* declared;
};

/// Declares options whose text is read by our own strict parsers. A std::invalid_argument from one
/// is wrong usage.
class OptionGroup {
 public:
  OptionGroup(CLI::App& app, std::string title) : app_(&app), title_(std::move(title)) {}

  Option add(const std::string& name, const std::string& form,
             const std::function<void(const std::string&)>& take, const std::string& help) const;
  /// The next word is its value only if that is all digits. Otherwise `take` gets an empty text.
  Option optional_number(const std::string& name, const std::string& form,
                         const std::function<void(const std::string&)>& take,
                         const std::string& help) const;
  /// `take` gets false for a name that starts with "!".
  Option toggle(const std::string& names, const std::function<void(bool)>& take,
                const std::string& help) const;
  Option flag(const std::string& name, bool& value, const std::string& help) const {
    return toggle(name, [&value](bool is_on) { value = is_on; }, help);
  }
  Option value(const std::string& name, const std::string& form, auto& value, const auto& read,
               const std::string& help) const {
    return add(name, form, [&value, read](const std::string& text) { value = read(text); }, help);
  }
  Option text(const std::string& name, const std::string& form, auto& value,
              const std::string& help) const {
    return add(name, form, [&value](const std::string& given) { value = given; }, help);
  }
  template <NamedEnum E>
  Option choice(const std::string& name, auto& chosen, const std::string& help) const {
    return value(name, choices_of<E>(), chosen, read_name<E>, help);
  }

 protected:
  CLI::App* app_;

 private:
  std::string title_;
};

/// What a command declares itself to.
class CommandSetup : public OptionGroup {
 public:
  /// The files that a command line names, and how it describes them.
  struct Files {
    std::vector<std::string> paths;
    std::optional<std::string> second;
    std::string dataset;
    RawLayout raw;
    bool has_dims = false;
    std::optional<DType> dtype;
  };

  explicit CommandSetup(CLI::App& app) : OptionGroup(app, "OPTIONS") {}

  /// Returns the options that `run` will get. Their base is filled from `volume`.
  template <class Options>
  Options& runs(const std::function<int(const Options&)>& run) {
    const auto options = std::make_shared<Options>();
    run_ = [this, options, run] {
      static_cast<VolumeOptions&>(*options) = volume;
      return run(*options);
    };
    return *options;
  }

  /// These two are positional.
  Option file(const std::string& name = "FILE", const std::string& help = "The volume");
  Option many_files(const std::string& help);
  /// An option that sets `field(scene)` before the files are loaded, or is kept in `changes`.
  Option setting(const std::string& name, const std::string& form, auto field, auto read,
                 const std::string& help, SceneChanges* changes = nullptr) {
    return add(
        name, form,
        [=, list = changes != nullptr ? changes : &volume.changes](const std::string& text) {
          list->emplace_back([field, value = read(text)](Scene& scene) { field(scene) = value; });
        },
        help);
  }
  Option output(Path& path, const std::string& form, const std::vector<std::string>& endings,
                const std::string& help) const {
    return value("-o,--output", form, path, ending_in(endings), help);
  }
  /// Of the chosen layer and the 3D view.
  void window_option(const std::string& help);
  void ray_options(const std::string& mode_help);
  void crop_option();
  /// Of the last file.
  void vectors_option();

  VolumeOptions volume;
  Files files;
  std::vector<std::string> program;  ///< The words after --.

 protected:
  std::function<int()> run_;
};

struct WindowOptions;
int run_window(const WindowOptions& options);
using RunWindow = std::function<int(const WindowOptions&)>;

void declare_window(CommandSetup& add, const RunWindow& run);
void declare_info(CommandSetup& add);
void declare_sample(CommandSetup& add);
void declare_slice(CommandSetup& add);
void declare_render(CommandSetup& add);
void declare_figure(CommandSetup& add);
void declare_diff(CommandSetup& add);
void declare_stats(CommandSetup& add);
void declare_launch(CommandSetup& add);
void declare_capture(CommandSetup& add);
void declare_report(CommandSetup& add);
void declare_replay(CommandSetup& add);
void declare_code(CommandSetup& add);
void declare_lessons(CommandSetup& add);
void declare_doctor(CommandSetup& add);
void declare_verify(CommandSetup& add);
void declare_bench(CommandSetup& add);

/// Parses the arguments, runs the command, reports any error, and returns the exit status.
int run_command_line(int argc, const char* const* argv, const RunWindow& run_window);

}  // namespace voxscope
