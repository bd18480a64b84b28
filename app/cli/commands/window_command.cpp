// `voxscope` with no command.
#include "app/cli/screen_options.hpp"

namespace voxscope {

int run_window(const WindowOptions& options) {
  if (options.is_live) close_stray_files();
  for (Application application(options, platform_for(options)); application.step();)
    application.wait_for_a_reason();
  return 0;
}

void declare_window(CommandSetup& add, const RunWindow& run) {
  auto& options = add.runs<WindowOptions>(run);
  const Option files = add.many_files(
      "Each is a layer, and the first sets the views. A table of label names follows its volume");
  add.text("--lesson", "NAME", options.lesson, "Start with a lesson").excludes(files);
  add.value("--screenshot", "OUT.png", options.screenshot, ending_in({".png"}),
            "Save the settled window and exit");
  add.toggle(
      "--watch",
      [&add](bool is_on) {
        add.volume.changes.emplace_back([is_on](Scene& scene) { scene.watch |= is_on; });
      },
      "Reload when the file is rewritten, and follow a folder's new steps");
  add.text("--kernel,--source", "FILE.cu", options.kernel,
           "Run this kernel at each save: on the volume, or in the place of a capture's. A missing "
           "file is made from a template")
      .needs(files);
  add.text("--compare", "FILE", add.files.second, "Show the difference from a second volume");
  add.choice<Arrangement>("--view", add.volume.arrangement, "The arrangement of views");
  add.crop_option();
  add.vectors_option();
  add.choice<Workspace>("--workspace", options.workspace,
                        "By default, the one last used for such files");
  add.value("--size", "W,H", options.size, read_pixels, "Of the window, before scaling");
  add.value("--scale", "FACTOR", options.scale, between(0.5, 4.0), "Of text and controls");
  add.text("--report", "FILE", options.report,
           "Keep a list of controls, their places and texts here, for scripts");
  add_serve_options(add, options.serving).excludes("--screenshot");
  const Option live =
      add.flag("--live", options.is_live, "Take arrays from the show() that starts it")
          .excludes(files)
          .excludes("--lesson")
          .excludes("--screenshot")
          .excludes("--compare");
  add.toggle(
         "--notebook",
         [&options](bool is_on) {
           options.serving.is_in_notebook = is_on;
           // A cell is too narrow for two panels.
           if (!options.workspace) options.workspace = Workspace::view;
         },
         "With --live: serve to a notebook's cell")
      .needs(live);
}

}  // namespace voxscope
