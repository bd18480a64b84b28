#include "app/saving.hpp"

#include "app/engine/value_export.hpp"
#include "app/scene/documents.hpp"
#include "volume/process.hpp"

namespace voxscope {
namespace {

constexpr double longest_wait_seconds = 60;

/// These are taken once the dialog has gone, and the views are in full quality.
bool needs_the_views(Dialog kind) {
  return kind == Dialog::export_picture || kind == Dialog::export_view_values;
}

void save(const Dialogs::SaveRequest& request, Context& context, const MainScreen& screen,
          const Window& window) {
  Workspace& workspace = context.workspace;
  const std::vector<Path> inputs = workspace.input_files();
  if (request.kind == Dialog::save_scene) save_scene(workspace.scene, request.path, inputs);
  if (request.kind == Dialog::save_code) write_file(request.path, present_program(context), inputs);
  if (request.kind == Dialog::export_picture)
    write_file(request.path, encode_png(picture_of(window, screen.view_area())), inputs);
  if (request.kind == Dialog::export_view_values)
    write_file(request.path, screen.views().values_as_npy(), inputs);
  if (request.kind == Dialog::export_slice_values) {
    const Space space = workspace.space();
    const auto [axis, index] = space.stored_slice(workspace.scene.view.axis);
    SliceJob job = storage_slice(space.dims(), axis, index);
    job.sampling = resolve({}, workspace.first().view());
    write_file(request.path, sample_slice(workspace.first(), job).to_npy(), inputs);
  }
}

std::string waiting_text(const Path& path) {
  return fmt::format("Waiting for the views to finish, to save {}", path.string());
}

}  // namespace

void Saving::add(const Dialogs::SaveRequest& request, Context& context) {
  waiting_.push_back(request);
  since_asked_ = {};
  // Views that are playing would never finish.
  if (needs_the_views(request.kind)) was_playing_ |= std::exchange(context.playing, false);
}

bool Saving::update(Context& context, const MainScreen& screen, const Window& window) {
  bool all_written = true;
  const double seconds = since_asked_.milliseconds() / 1000;
  std::erase_if(waiting_, [&](const Dialogs::SaveRequest& request) {
    const bool must_wait =
        needs_the_views(request.kind) && (screen.is_busy() || screen.has_dialog());
    if (must_wait && seconds < longest_wait_seconds) {
      if (seconds > 1) context.tell(waiting_text(request.path));
      return false;
    }
    std::erase_if(context.messages, [&](const Message& message) {
      return message.text == waiting_text(request.path);
    });
    try {
      if (must_wait)
        refuse("{}: the views did not finish in {} s", request.path.string(), longest_wait_seconds);
      save(request, context, screen, window);
      context.tell("Saved " + request.path.string());
    } catch (const std::exception& error) {
      context.tell(fmt::format("Not saved: {}", error.what()), true);
      print_error(fmt::format("voxscope: not saved: {}\n", error.what()));
      all_written = false;
    }
    return true;
  });
  if (waiting_.empty()) context.playing |= std::exchange(was_playing_, false);
  return all_written;
}

Picture picture_of(const Window& window, const Area& area) {
  const dvec2 corner = Area{}.to_pixel(area.low);
  const dvec2 size = area.pixels();
  return window.read_pixels(static_cast<int>(corner.x), static_cast<int>(corner.y),
                            static_cast<int>(size.x), static_cast<int>(size.y));
}

}  // namespace voxscope
