#include "app/cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "app/cli/shared_options.hpp"
#include "base/os/process.hpp"
#include "volume/series/step_files.hpp"
#include "volume/series/step_names.hpp"

namespace voxscope {
namespace {

struct Subcommand {
  const char* name;
  const char* help;
  void (*declare)(CommandSetup&);
  bool has_shared_options = true;
};

constexpr std::array<Subcommand, 16> subcommands{{
    {"info", "Describe a volume", declare_info},
    {"sample", "What a texture fetch returns, and why", declare_sample},
    {"slice", "Save one slice", declare_slice},
    {"render", "Save the 3D view", declare_render},
    {"figure", "Save the views as a picture or a movie", declare_figure},
    {"diff", "How two volumes differ", declare_diff},
    {"stats", "Measure a volume, a region of it, or each label", declare_stats},
    {"launch", "What a 3D launch writes", declare_launch},
    {"capture", "Run a CUDA program, and see its textures, buffers and launches", declare_capture,
     false},
    {"report", "List a capture's findings and events", declare_report, false},
    {"replay", "Run a captured launch again, with or without an edit", declare_replay, false},
    {"code", "Print a CUDA program for the settings", declare_code},
    {"lessons", "List the lessons", declare_lessons},
    {"doctor", "Say what this machine offers", declare_doctor},
    {"verify", "Compare the model with this GPU", declare_verify},
    {"bench", "Time slices, uploads and the 3D view", declare_bench},
}};

/// A shell has made a list of u_*.npy. Unless they are to be layers, that is one series again.
std::vector<std::string> with_steps_joined(const std::vector<std::string>& words) {
  if (std::ranges::count(words, "--as-layers") > 0) return words;
  std::vector<std::string> joined;
  for (auto first = words.begin(); first != words.end();) {
    const auto end = std::find_if_not(first + 1, words.end(), [&](const std::string& word) {
      return differ_only_in_numbers(*first, word);
    });
    const std::optional<std::string> glob = glob_of_steps({first, end});
    if (glob) joined.push_back(*glob);
    if (!glob) joined.insert(joined.end(), first, end);
    first = end;
  }
  return joined;
}

class CommandLine : CommandSetup {
 public:
  CommandLine(CLI::App& app, const RunWindow& run_window) : CommandSetup(app), root_(&app) {
    app.set_version_flag("--version", "voxscope " VOXSCOPE_VERSION);
    app.require_subcommand(0, 1);
    app.footer(
        "FILE is a volume, a folder of DICOM or TIFF slices, a folder or glob with a file for each "
        "step, a Zarr store, a URL (http, https or "
        "s3), a scene (.json), a capture (.vxcap) or builtin:NAME.");
    declare_window(*this, run_window);
    window_ = run_;
    add_shared_options(app, volume, files);
    // Declaring the options of all would take longer than most commands do.
    for (const Subcommand& command : subcommands) {
      CLI::App* added = app.add_subcommand(command.name, command.help);
      added->preparse_callback([this, added, &command](std::size_t /*words*/) {
        app_ = added;
        if (command.has_shared_options) add_shared_options(*added, volume, files);
        command.declare(*this);
      });
      if (command.declare == declare_capture)
        added->usage("voxscope capture [OPTIONS] -- PROGRAM [ARGUMENTS...]");
    }
  }

  int run(std::span<const char* const> words) {
    // The program's words are its own, so CLI11 must not see them.
    const auto dashes = words.size() > 1 && std::string_view(words[1]) == "capture"
                            ? std::ranges::find(words, std::string_view("--"))
                            : words.end();
    if (dashes != words.end()) program.assign(dashes + 1, words.end());
    std::vector<std::string> own = with_steps_joined({words.begin() + 1, dashes});
    std::ranges::reverse(own);
    try {
      root_->parse(std::move(own));
    } catch (const CLI::ParseError& error) {
      return root_->exit(error) == 0 ? 0 : exit_usage;
    }
    finish_shared_options(volume, files);
    return run_();
  }

 private:
  CLI::App* root_;
  std::function<int()> window_;  ///< It keeps the window's options, which are parsed in any case.
};

}  // namespace

Option Option::required() const { return {declared->required()}; }
Option Option::repeatable() const { return {declared->take_all()}; }
Option Option::needs(const Option& other) const { return {declared->needs(other.declared)}; }
Option Option::excludes(const Option& other) const { return {declared->excludes(other.declared)}; }
Option Option::excludes(const std::string& name) const { return {declared->excludes(name)}; }

Option OptionGroup::add(const std::string& name, const std::string& form,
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
  return {app_->add_option(name, take_all, help)->type_name(form)->expected(1)->group(title_)};
}

Option OptionGroup::optional_number(const std::string& name, const std::string& form,
                                    const std::function<void(const std::string&)>& take,
                                    const std::string& help) const {
  app_->validate_optional_arguments();
  return {add(name, form, take, help).declared->expected(0, 1)->check([](const std::string& text) {
    return std::ranges::all_of(text, is_digit) ? "" : excerpt(text) + " is not a whole number";
  })};
}

Option OptionGroup::toggle(const std::string& names, const std::function<void(bool)>& take,
                           const std::string& help) const {
  return {app_->add_flag_function(
                  names, [take](std::int64_t count) { take(count > 0); }, help)
              ->group(title_)};
}

Option CommandSetup::file(const std::string& name, const std::string& help) {
  return OptionGroup(*app_, "POSITIONALS")
      .add(
          name, "",
          [this](const std::string& path) { files.paths.push_back(source_path_for(path)); }, help);
}

Option CommandSetup::many_files(const std::string& help) {
  static_cast<void>(toggle(
      "--as-layers", [](bool /*is_on*/) {},
      "Files whose names differ in a number are layers, and not steps in time"));
  return {file("FILE", help).declared->expected(1, -1)->allow_extra_args()->take_all()};
}

void CommandSetup::window_option(const std::string& help) {
  setting(
      "--window", "LOW,HIGH", [](Scene& scene) -> auto& { return scene.layer().contrast.window; },
      read_window, help);
}

void CommandSetup::ray_options(const std::string& mode_help) {
  setting(
      "--mode", choices_of<RayMode>(), [](Scene& scene) -> auto& { return scene.rendering.mode; },
      read_name<RayMode>, mode_help);
  setting(
      "--iso", "VALUE", [](Scene& scene) -> auto& { return scene.layer().material.iso_value; },
      read_finite, "Of the isosurface, in real units");
  setting(
      "--edges", "SHARE", [](Scene& scene) -> auto& { return scene.layer().material.edges; },
      between(0.0, 1.0), "From 0 to 1: how much a composite's opacity follows the gradient");
  crop_option();
}

void CommandSetup::vectors_option() {
  choice<VectorStyle>("--vectors", volume.vectors,
                      "Draw the components of the last file as one vector");
}

void CommandSetup::crop_option() {
  setting(
      "--crop", "x,y,z,x,y,z", [](Scene& scene) -> auto& { return scene.rendering.crop; }, read_box,
      "The box that the 3D view shows, by its first voxel and its last");
}

int run_command_line(int argc, const char* const* argv, const RunWindow& run_window) try {
  CLI::App app("Look at a volume through a CUDA texture. Without a command, opens the window.",
               "voxscope");
  const int status = CommandLine(app, run_window).run({argv, static_cast<std::size_t>(argc)});
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    refuse("cannot write to standard output");
  return status;
} catch (const std::exception& error) {
  const Diagnostic failure = diagnostic_of(error);
  print_diagnostic(failure);
  return failure.code == Code::bad_usage ? exit_usage : exit_refused;
}

}  // namespace voxscope
