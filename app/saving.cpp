#include "app/saving.hpp"

#include "app/figure/movie.hpp"
#include "base/os/process.hpp"
#include "engine/live/saved_arrays.hpp"
#include "engine/pictures/value_export.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {
namespace {

constexpr double longest_wait_seconds = 60;

/// These are taken once the dialog has gone, and the views are in full quality.
bool needs_the_views(Dialog kind) {
  return kind == Dialog::export_picture || kind == Dialog::export_view_values;
}

using MakeContent = std::function<std::string(Progress&)>;

/// Takes from the window what the file needs, and leaves the slow part to the result.
MakeContent content_for(Dialog kind, const PanelContext& context, const MainLayout& layout,
                        const Screen& screen, Backend& cpu) {
  if (kind == Dialog::save_code)
    return [program = present_program(context)](Progress& /*progress*/) { return program; };
  if (kind == Dialog::export_table)
    return
        [request = measure_request(context.state.measure_choice(), context.scene, context.shown)](
            Progress& progress) { return to_csv(measure(request, progress)); };
  if (kind == Dialog::export_picture)
    return [picture = screen.read_pixels(layout.view_area().in_window())](Progress& /*progress*/) {
      return encode_png(picture);
    };
  if (kind == Dialog::export_view_values) {
    const DrawnPtr drawn = layout.views().picture_with_keys();
    if (!drawn)
      refuse("There is no slice view to export. For the 3D view's values, use `voxscope render`.");
    const std::optional<std::size_t> index = drawn->part_of(context.scene.layer().id);
    if (!index) refuse("The chosen layer is hidden.");
    if (drawn->has_gaps) refuse("Some of the view's values cannot be read.");
    if (const auto& region = drawn->job.parts[*index].region) {
      const std::string detail =
          detail_text(region->gathering().plan(), context.scene.layer().source.level);
      if (!detail.empty())
        context.state.log.tell(a_warning(Code::partial, "These values are coarse: {}.", detail));
    }
    const ShownLayer& layer = context.chosen();
    const VoxelView& shown = drawn->job.parts[*index].view;
    return [drawn, i = *index,
            view = shown == layer.view ? layer.exact_view() : shown](Progress& progress) {
      const auto& job = get<SliceJob>(drawn->job.parts[i].job);
      return (is_taken_exactly(view, job)
                  ? exact_slice(view, job, progress)
                  : real_values(drawn->backend->download(drawn->images[i].pixels), view, job))
          .to_npy();
    };
  }
  const ShownLayer& layer = context.chosen();
  const Space space = context.space();
  const std::size_t axis = space.depth_axis(context.scene.view.axis, layer.from_reference);
  const double index = std::floor(space.stored_index(axis, layer.from_reference) + 0.5);
  if (index < 0 || index >= static_cast<double>(layer.view.dims()[axis]))
    refuse("The crosshair is outside the chosen layer.");
  // Masks are put together only as they are shown.
  const bool is_as_shown = layer.data->recipe.are_masks;
  const VoxelView whole = is_as_shown ? layer.exact_view() : layer.data->file_view(layer.frame);
  Int3 voxel{};
  voxel[axis] = std::llround(index);
  const auto [across, down] = slice_axes(axis);
  check_image_size(whole.dims()[across], whole.dims()[down]);
  SliceJob job = storage_slice(
      whole.dims(), axis,
      static_cast<double>((is_as_shown ? voxel : layer.data->file_voxel(voxel))[axis]));
  job.sampling = resolve({}, whole);
  // The layer's own texture may be of another kind.
  return [job, whole, axis, &cpu](Progress& progress) {
    SliceJob moved = job;
    const VoxelView view = read_for_slice(whole, axis, moved, progress);
    if (is_taken_exactly(view, moved)) return exact_slice(view, moved, progress).to_npy();
    return sample_slice({.cpu = cpu.upload(view, progress)}, view, moved, progress).to_npy();
  };
}

/// Its positions are in the file's own voxels.
Scene scene_to_save(const PanelContext& context) {
  const std::optional<UnevenSlices>& uneven = context.shown.reference(context.scene).data->uneven;
  return uneven ? with_positions_moved(context.scene, uneven->shown, uneven->in_file)
                : context.scene;
}

std::vector<Markup> exported_markups(const PanelContext& context) {
  if (context.state.measure == Measure::region) return context.scene.markups;
  const Markup* ruler = profiled_ruler(context.scene, context.state.chosen_markup);
  if (context.state.measure == Measure::profile && ruler != nullptr) return {*ruler};
  return {};
}

}  // namespace

void Saving::add(const Dialogs::SaveRequest& request, UiState& state) {
  waiting_.push_back(request);
  since_asked_ = {};
  // Views that are playing would never finish.
  if (needs_the_views(request.kind) || request.kind == Dialog::figure)
    was_playing_ |= std::exchange(state.playing, false);
}

void Saving::take_figure(const Path& path, Engine& engine) {
  const auto fraction = std::make_shared<std::atomic<double>>(0);
  const FigureOrder order{engine.scene(), path, engine.loader().input_files(),
                          [fraction](std::int64_t done, std::int64_t steps) {
                            *fraction = static_cast<double>(done) / static_cast<double>(steps);
                          }};
  // A program's later updates must not push these out before they are drawn.
  std::vector<std::shared_ptr<const Volume>> kept;
  for (const ShownLayer& layer : engine.shown().layers) {
    for (std::size_t i = 0; layer.timeline.is_live() && i < layer.timeline.series->steps.size();
         ++i)
      kept.push_back(layer.timeline.series->steps[i].kept.lock());
  }
  taken_.push_back({path,
                    [order, kept, shown = engine.shown(), scheduler = &engine.scheduler(),
                     cpu = engine.backends().cpu().shared_from_this()](Progress& progress) {
                      return write_figure(order, {shown, *scheduler, *cpu}, progress);
                    },
                    fraction});
}

void Saving::follow_figure(UiState& state) {
  const bool is_cancelled = state.writing_figure && state.writing_figure->is_cancelled;
  state.writing_figure.reset();
  if (taken_.empty() || !taken_.front().figure_fraction) return;
  if (!is_cancelled) {
    state.writing_figure = {taken_.front().path, *taken_.front().figure_fraction};
    return;
  }
  state.log.tell(a_note(Code::not_saved, "Cancelled {}", taken_.front().path.string()));
  writing_ = {};
  taken_.pop_front();
}

bool Saving::update(const PanelContext& context, Engine& engine, const MainLayout& layout,
                    Screen& screen, bool is_readable) {
  UiState& state = context.state;
  bool all_written = true;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::exception& error) {
      const Diagnostic failure = an_error(Code::not_saved, "Not saved: {}", error.what());
      state.log.tell(failure);
      print_diagnostic(failure);
      all_written = false;
    }
  };
  const double seconds = since_asked_.milliseconds() / 1000;
  std::erase_if(waiting_, [&](const Dialogs::SaveRequest& request) {
    const Path& path = request.path;
    // Its contrast is not settled before that.
    const bool awaits_engine =
        request.kind == Dialog::figure && engine.is_busy() && !engine.shown().is_live();
    const bool must_wait =
        awaits_engine || (needs_the_views(request.kind) &&
                          (layout.is_busy() || layout.has_dialog() || !is_readable));
    if (must_wait && seconds < longest_wait_seconds) {
      if (seconds > 1 && state.log.messages().find(Code::saving) == nullptr)
        state.log.tell(
            a_note(Code::saving, "Waiting for the views to finish, to save {}", path.string()));
      return false;
    }
    state.log.withdraw(Code::saving);
    attempt([&] {
      if (must_wait) refuse_file(path, "the views did not finish in {} s", longest_wait_seconds);
      const std::vector<Path> inputs = engine.loader().input_files();
      if (request.kind == Dialog::figure) {
        take_figure(path, engine);
      } else if (request.kind == Dialog::save_scene) {
        taken_.push_back({path,
                          [given = scene_to_save(context), shown = context.shown, path,
                           inputs](Progress& /*progress*/) {
                            Scene scene = given;
                            std::string written = path;
                            for (const Path& array : save_arrays_beside(path, scene, shown))
                              written += ", " + array.filename().string();
                            save_scene(scene, path, inputs);
                            return written;
                          },
                          nullptr, context.scene.markups});
      } else {
        taken_.push_back(
            {path,
             [make = content_for(request.kind, context, layout, screen, engine.backends().cpu()),
              path, inputs](Progress& progress) {
               write_file(path, make(progress), inputs);
               return path.string();
             },
             nullptr,
             request.kind == Dialog::export_table ? exported_markups(context)
                                                  : std::vector<Markup>()});
      }
      taken_.back().is_downloaded = request.is_downloaded;
    });
    return true;
  });
  if (waiting_.empty()) state.playing |= std::exchange(was_playing_, false);
  follow_figure(state);
  if (writing_.is_done()) {
    attempt([&] {
      state.log.tell(a_note(Code::saved, "Saved {}", writing_.take()));
      if (taken_.front().is_downloaded) screen.hand_over(taken_.front().path);
      std::ranges::copy(taken_.front().markups, std::back_inserter(state.saved_markups));
    });
    taken_.pop_front();
    state.writing_figure.reset();
  }
  if (!taken_.empty() && !writing_.is_pending())
    writing_ = engine.scheduler().start(Priority::loading, taken_.front().write);
  return all_written;
}

}  // namespace voxscope
