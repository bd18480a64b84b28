#include "app/cli/screen_options.hpp"

#include "base/os/process.hpp"
#include "render/memory_screen.hpp"
#include "serve/browser_screen.hpp"
#include "voxscope/show/viewer_start.hpp"

namespace voxscope {
namespace {

/// Null if none can be opened.
std::unique_ptr<Screen> open_on_desktop(const ScreenSettings& settings) try {
  if (!live::has_display()) return nullptr;
  return desktop().open(settings);
} catch (const InputError& error) {
  print_diagnostic(a_note(Code::failure, "{}. Going on without a window", error.what()));
  return nullptr;
}

}  // namespace

Option add_serve_options(const OptionGroup& add, ServeOptions& options) {
  const Option serve = add.optional_number(
      "--serve", "[PORT]",
      [&options](const std::string& port) {
        options.is_wanted = true;
        if (!port.empty()) options.port = between(0, 65535)(port);
      },
      "Show it in a browser, as happens anyway with no display. Port 0 is any free one");
  add.text("--listen", "ADDRESS", options.address,
           "Serve on this IP address; by default only this machine can connect")
      .needs(serve);
  add.add(
         "--allow-host", "NAME",
         [&options](const std::string& name) { options.allowed_hosts.push_back(name); },
         "Also answer to this host name, such as a proxy's; may be repeated")
      .repeatable();
  add.value("--idle", "MINUTES", options.idle_minutes, between(0.01, 1e6),
            "Stop serving once no tab has been open for this long; by default 30");
  return serve;
}

Platform platform_for(const WindowOptions& options) {
  const auto wake = [wake_window = desktop().wake] {
    wake_window();
    MemoryScreen::wake();
  };
  const auto open = [options](const ScreenSettings& settings) -> std::unique_ptr<Screen> {
    if (!options.serving.is_wanted && !options.serving.is_in_notebook) {
      if (std::unique_ptr<Screen> window = open_on_desktop(settings)) return window;
    }
    if (!options.screenshot.empty()) return std::make_unique<MemoryScreen>(settings);
    return serve::open_browser_screen(settings, options.serving);
  };
  return {wake, open};
}

}  // namespace voxscope
