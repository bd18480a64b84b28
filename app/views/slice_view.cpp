#include "app/views/slice_view.hpp"

#include <glm/geometric.hpp>

#include <algorithm>

#include "app/engine/value_export.hpp"
#include "app/ui/widgets.hpp"
#include "app/views/overlays.hpp"

namespace voxscope {
namespace {

// A slice slower than this is sampled coarsely while it moves, and in full once it rests.
constexpr double frame_budget_milliseconds = 45;
constexpr double rest_milliseconds = 180;

ViewSettings view_for(const Scene& scene, const SliceCell& cell) {
  ViewSettings view = scene.view;
  if (cell.role == SliceCell::Role::gallery_tile) view.show_outside = true;
  return view;
}

SliceJob make_job(const Context& context, const PlacedCell& placed, const Sampling& sampling,
                  const dvec2& size) {
  const Scene& scene = context.scene;
  SliceJob job{.width = static_cast<int>(size.x),
               .height = static_cast<int>(size.y),
               .plane = placed.viewport.plane(placed.cell.area.pixels() / size),
               .sampling = sampling,
               .slab = {.mode = scene.view.slab_mode,
                        .layers = scene.view.slab_layers,
                        .step = to_float3(placed.space.stack(placed.cell.axis).step)}};
  job.launch = nearest_valid(scene.slice_launch.over({job.width, job.height, 1}), context.limits());
  return job;
}

Presentation base_look(const Context& context, const PlacedCell& placed, const SliceJob& job) {
  const Scene& scene = context.scene;
  const dvec2 size = placed.cell.area.pixels();
  Presentation look{.width = static_cast<int>(size.x),
                    .height = static_cast<int>(size.y),
                    .colours = ui::colour_table(scene.contrast.map, scene.contrast.inverted),
                    .plane = placed.viewport.plane(),
                    .extent = job.sampling.extent,
                    .show_outside = placed.view.show_outside};
  if (scene.view.texel_grid)
    look.grid_strength = std::clamp(texel_size_on_screen(placed) / ui::px(12) - 1, 0.0F, 1.0F);
  if (scene.slice_outlines) {
    look.blocks = Presentation::Blocks::of_pixels;
    look.launch = job.launch;
    look.warps = voxel_count(job.launch.block) > warp_size;
  }
  return look;
}

}  // namespace

PlacedCell::PlacedCell(const Context& context, const SliceCell& slice_cell)
    : cell(slice_cell),
      view(view_for(context.scene, cell)),
      space(context.workspace.volume(), view),
      index(cell.index.value_or(space.shown_index(cell.axis))),
      viewport(space, view, cell.axis, index, cell.area.pixels()) {}

SliceJob SliceView::job_to_run(const Context& context, const PlacedCell& placed,
                               const SliceJob& wanted, const Resident& resident) {
  if (wanted != wanted_) {
    wanted_ = wanted;
    since_change_ = {};
    const double full_cost = first_.milliseconds() * coarseness_ * coarseness_;
    // A typed grid is about pixels, so it is never shown on other ones.
    const bool may_coarsen = !wanted.is_plain() && !context.scene.slice_launch.grid;
    const bool starts_slow = !resident.is_on_gpu() && first_.job().is_plain();
    coarseness_ = 1;
    if (may_coarsen)
      coarseness_ = starts_slow ? 4
                                : std::clamp(static_cast<int>(std::ceil(
                                                 std::sqrt(full_cost / frame_budget_milliseconds))),
                                             1, 8);
  } else if (since_change_.milliseconds() > rest_milliseconds && !ImGui::IsAnyMouseDown()) {
    coarseness_ = 1;
  }
  if (coarseness_ == 1) return wanted;
  return make_job(context, placed, wanted.sampling,
                  glm::ceil(placed.cell.area.pixels() / static_cast<double>(coarseness_)));
}

void SliceView::compare(Context& context, const PlacedCell& placed, SliceJob job,
                        Presentation& look) {
  Resident& other = context.second_resident();
  job.sampling = resolve(context.second_sampler(), other.view());
  second_.sample(job, other, context.workspace.backends());
  const ReadMode first_mode = first_.job().sampling.descriptor.read_mode;
  const ReadMode second_mode = job.sampling.descriptor.read_mode;
  if (context.scene.comparison.mode == CompareMode::split) {
    look.second = Presentation::Second::split;
    look.split = static_cast<float>(context.scene.comparison.split * look.width);
    look.second_window = in_result_units(context.workspace.contrast(), other.view(), second_mode);
    return;
  }
  if (const std::array versions{first_.version(), second_.version()};
      versions != compared_versions_) {
    compared_versions_ = versions;
    const ValueImage a =
        real_values(first_.image().download(), job.width, shown_, first_.job().sampling.descriptor);
    const ValueImage b =
        real_values(second_.image().download(), job.width, other.view(), job.sampling.descriptor);
    difference_ = {};
    std::size_t i = 0;
    for (int row = 0; row < job.height; ++row) {
      for (int column = 0; column < job.width; ++column, ++i) {
        const bool is_shown =
            placed.view.show_outside || job.sampling.contains(job.plane.at(column, row));
        if (is_shown) difference_.add(a.values[i], b.values[i], static_cast<std::int64_t>(i));
      }
    }
  }
  // Two volumes keep one scale from slice to slice.
  const std::optional<Difference>& whole = context.workspace.volume_difference();
  const double reach = whole ? whole->largest : difference_.largest;
  const Range span{.low = 0, .high = reach > 0 ? 2 * reach : context.workspace.contrast().width()};
  look.second = Presentation::Second::difference;
  look.colours = ui::colour_table(ColourMap::blue_red, false);
  look.window = in_result_units(span, shown_, first_mode);
  look.second_window = in_result_units(span, other.view(), second_mode);
}

void SliceView::draw(Context& context, const SliceCell& cell, Presenter& presenter) {
  Workspace& workspace = context.workspace;
  const Scene& scene = context.scene;
  const PlacedCell placed(context, cell);
  const LaunchRun& run = workspace.launch_run();
  const bool shows_launch = run.buffer() != nullptr && !cell.sampler;
  const CompareMode mode = shows_launch || cell.sampler ? CompareMode::off : scene.comparison.mode;

  Resident* resident = &context.front_resident(mode);
  Sampler sampler = cell.sampler.value_or(context.front_sampler(mode));
  if (shows_launch) {
    resident = run.buffer();
    sampler = {.address = {Address::border, Address::border, Address::border}};
  }
  shown_ = resident->view();
  const SliceJob wanted = make_job(context, placed, resolve(sampler, shown_), cell.area.pixels());
  const SliceJob job = job_to_run(context, placed, wanted, *resident);
  first_.sample(job, *resident, workspace.backends());

  Presentation look = base_look(context, placed, wanted);
  Range legend = workspace.contrast();
  look.window = in_result_units(legend, shown_, job.sampling.descriptor.read_mode);
  const bool has_second = mode == CompareMode::split || mode == CompareMode::difference;
  if (has_second) compare(context, placed, job, look);
  if (mode == CompareMode::difference) {
    const double reach =
        look.window.width() * result_scale(shown_, job.sampling.descriptor.read_mode).slope / 2;
    legend = {.low = -reach, .high = reach};
  }
  if (shows_launch) {
    SliceJob states = job;
    states.slab = {};
    coverage_.sample(states, *run.coverage(), workspace.backends());
    look.coverage = true;
    look.tint_written_once = scene.volume_launch.tint_written;
    if (scene.volume_launch.outlines && run.outcome().really_run) {
      look.blocks = Presentation::Blocks::of_voxels;
      look.launch = nearest_valid(workspace.copy_job().shape.launch, context.limits());
      look.warps = true;
    }
  }
  presenter.add_to_backdrop(painting_of(
      look, {&first_, has_second ? &second_ : nullptr, shows_launch ? &coverage_ : nullptr},
      cell.area));

  if (cell.has_keys) {
    ViewReadings& readings = context.readings;
    readings.job = wanted;
    readings.slice_milliseconds = first_.milliseconds();
    readings.route = first_.route();
    if (mode == CompareMode::difference) readings.difference = difference_;
  }
  ImGui::PushClipRect(cell.area.low, cell.area.high(), true);
  if (scene.view.texel_grid && !has_second && scene.view.slab_layers == 1) {
    draw_texel_values(placed, shown_, job.sampling,
                      shows_launch ? &run.coverage()->view() : nullptr);
  }
  draw_slice_overlays(context, placed, mode);
  if (cell.has_keys && cell.role == SliceCell::Role::view && scene.view.annotations)
    draw_legend(cell.area, look.colours, legend);
  ImGui::PopClipRect();
}

std::string SliceView::values_as_npy() const {
  return real_values(first_.image().download(), first_.job().width, shown_,
                     first_.job().sampling.descriptor)
      .to_npy();
}

}  // namespace voxscope
