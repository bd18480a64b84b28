#include "engine/engine.hpp"

#include <glm/common.hpp>

#include "base/os/mirror.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"
#include "scene/label_colours.hpp"
#include "scene/layer_edits.hpp"
#include "scene/markups.hpp"
#include "scene/shading.hpp"
#include "volume/chunks/samples.hpp"
#include "volume/labels/label_voxels.hpp"

namespace voxscope {
namespace {

constexpr std::int64_t frames_ahead = 3;
// An upload that is this quick is drawn in the frame that starts it.
constexpr double live_upload_milliseconds = 6;

/// A layer that is named after a channel takes the name of whichever it shows.
void follow_channel(Layer& layer, const LayerData& data) {
  constexpr std::array colours{"red", "green", "blue", "alpha"};
  const Volume& volume = data.volume;
  const std::int64_t count = std::max(volume.layout.components, volume.derived_from);
  if (count == 1 || layer.name.empty() || layer.name == channel_name(volume, data.component))
    return;
  const bool is_colour =
      std::ranges::count(colours, layer.name) > 0 && volume.derived_from == 0 && count <= 4;
  const auto number = parse_number<std::int64_t>(layer.name.substr(layer.name.rfind(' ') + 1));
  const bool is_numbered =
      number >= 0 && number < count && layer.name == channel_name(volume, *number);
  if (is_colour && volume.channels.empty() && layer.contrast.map == ColourMap::tint) {
    layer.name = colours[static_cast<std::size_t>(data.component)];
  } else if (layer.name == volume.name ||
             std::ranges::count(volume.channels, layer.name, &Channel::name) > 0 || is_numbered) {
    layer.name = channel_name(volume, data.component);
  }
}

Diagnostic notice_of(const BadStep& bad) {
  const std::string when = Instant{.step = bad.step.number, .time = bad.step.time}.text();
  return bad.had_some_before
             ? a_note(Code::not_finite,
                      "It has had NaN or infinities from the start, and got more at {}.", when)
             : a_warning(Code::not_finite, "Its first NaN or infinity came at {}.", when);
}

}  // namespace

Matching matching_of(const ShownLayer& a, const ShownLayer& b) {
  Matching matching =
      matching_between(a.grid, a.from_reference.inverse().then(b.from_reference), b.grid);
  matching.takes_nearest = b.is_labels;
  return matching;
}

Engine::Engine(const EngineOptions& options)
    : own_work_(options.wake),
      others_work_(options.wake),
      is_for_viewing_(options.is_for_viewing),
      backends_(options.backend, own_work_, options.start_gpu),
      loader_(scene_, own_work_,
              {.wants_statistics = is_for_viewing_,
               .shows_to_scale = options.shows_to_scale,
               .scan = options.scan}) {
  shown_.cpu_device = backends_.cpu().device();
}

Resident& Engine::resident_of(const TextureData& texture) {
  Resident& resident =
      residents_.want(texture, [&] { return Resident(texture, backends_, own_work_); });
  resident.poll(shown_.is_live() ? live_upload_milliseconds : 0);
  return resident;
}

void Engine::put_on_devices(ShownLayer& layer, bool wants_bricks) {
  if (layer.is_in_chunks()) {
    layer.textures = {.health = backends_.health()};
    layer.why_on_cpu = backends_.why_no_gpu();
    return;
  }
  Resident& resident = resident_of(layer.texture);
  if (wants_bricks) resident.want_bricks();
  layer.textures = resident.textures();
  // The CPU would first have to fetch any array that is on the GPU.
  layer.textures.is_awaited = shown_.is_live() && resident.is_uploading();
  layer.why_on_cpu = resident.why_on_cpu();
  layer.bricks = resident.bricks();
}

void Engine::colour_labels(const LabelSettings& settings, ShownLayer& layer) {
  const Segments& segments = layer.data->labels->segments;
  layer.label_colours = label_colours_.want({layer.data, settings, layer.palette}, [&] {
    return colours_of(segments, settings, layer.palette);
  });
  if (!segments.overlaps.empty())
    layer.first_overlap = static_cast<std::uint32_t>(segments.overlaps.begin()->first);
}

void Engine::list_labels(ShownLayer& layer) {
  if (!layer.is_labels || layer.is_in_chunks()) return;
  const auto list = [view = layer.exact_view(), data = layer.data](Progress& progress) {
    const std::set<Label> found =
        place_labels(view, data->labels->segments, {}, view.dims(), progress).inside;
    return std::make_shared<const std::vector<Label>>(found.begin(), found.end());
  };
  layer.present_labels =
      label_lists_
          .want(layer.view, [&] { return Pending{own_work_.start(Priority::background, list)}; })
          .poll()
          .value_or(nullptr);
}

void Engine::show_layers() {
  shown_.layers.clear();
  shown_.timeline = loader_.timeline();
  if (is_for_viewing_)
    scene_.frame = std::clamp<std::int64_t>(scene_.frame, 0, shown_.frames() - 1);
  std::uint32_t palettes = 0;
  for (Layer& layer : scene_.layers) {
    const LayerDataPtr& data = loader_.data_of(layer);
    ShownLayer& shown = shown_.layers.emplace_back();
    shown.go_to(loader_.timeline_of(layer), loader_.frame_of(layer));
    follow_channel(layer, *data);
    shown.name = layer.name.empty() ? data->volume.name : layer.name;
    shown.grid = grid_of(data->volume, layer.placement);
    shown.file_grid = data->uneven ? grid_of(data->uneven->volume, layer.placement) : shown.grid;
    shown.statistics = data->statistics;
    shown.is_labels = data->is_labels();
    if (shown.is_labels) {
      // The two sides of a comparison are alike in all but their values.
      shown.palette = layer.twin != Twin::none && palettes > 0 ? palettes - 1 : palettes++;
      colour_labels(layer.labels, shown);
    }
    shown.filled_fraction = loader_.filled_fraction(layer);
    if (is_for_viewing_ && layer.component == data->recipe.component && layer.twin == Twin::none)
      layer.component = data->component;
  }
  std::vector<Placed> places;
  for (std::size_t i = 0; i < scene_.layers.size(); ++i) {
    ShownLayer& shown = shown_.layers[i];
    const Alignment alignment =
        i == scene_.reference ? Alignment::index : scene_.layers[i].placement.alignment;
    shown.from_reference =
        places.emplace_back(place(shown.grid, shown_.reference(scene_).grid, alignment))
            .from_reference;
    shown.view.texel_exponent = texel_exponent_of(scene_.layers[i], shown);
  }
  for (std::size_t i = 0; i < scene_.layers.size(); ++i)
    shown_.layers[i].texture = shown_.texture_of(scene_, i, shown_.layers[i].frame);
  show_notices(places);
}

void Engine::add_notice(const Notice& notice) {
  const auto is_same = [&](const Diagnostic& known) { return known == notice; };
  if (std::ranges::none_of(shown_.notices, is_same)) shown_.notices.push_back(notice);
}

void Engine::show_notices(const std::vector<Placed>& places) {
  for (std::size_t i = 0; i < shown_.layers.size(); ++i) {
    const LayerData& data = *shown_.layers[i].data;
    const std::string& name = data.volume.name;
    const auto add = [&](const Diagnostic& notice) { add_notice({notice.about(name), i}); };
    std::ranges::for_each(data.notices, add);
    if (shown_.layers[i].grid.is_unit_in_doubt)
      add(a_warning(
          Code::geometry,
          "Its spacing is in inches, which is often only a setting for printing. Lengths are in "
          "plain units until you type a unit in the Layer tab."));
    if (places[i].doubt) add(*places[i].doubt);
    if (const std::optional<Diagnostic>& problem = loader_.step_problem(scene_.layers[i]))
      shown_.why_lost = problem->full_text();
    if (const Timeline& own = shown_.layers[i].timeline;
        own.is_live() && !scene_.layers[i].held_frame && !loader_.is_busy() &&
        own.series->steps[0].number > shown_.instant(scene_).step.value_or(INFINITY))
      add(a_note(Code::partial, "It has no values from this step, and shows later ones."));
    if (const SeriesPtr& series = shown_.layers[i].timeline.series; series && series->first_bad)
      add(notice_of(*series->first_bad));
    const Storage& storage = *shown_.layers[i].view.storage;
    if (const auto array = chunks_of(storage)) {
      if (const auto [first, has_more] = array->failures(); !first.empty())
        add(an_error(Code::unreadable_chunks, "What cannot be read is marked in red: {}{}.", first,
                     has_more ? ", and more" : ""));
      if (const auto notice = array->notice()) add(*notice);
    }
    if (!storage.intact()) {
      shown_.why_lost = name + (remote_of(storage) != nullptr ? " was on a GPU that has failed"
                                                              : " was truncated on disk");
    } else if (storage.is_rewritten() && !scene_.watch) {
      add(a_warning(Code::changed_on_disk,
                    "It has changed on disk, so the views may mix old and new values."));
    }
  }
}

void Engine::survey_layer(ShownLayer& layer) {
  Survey& survey = surveys_.want(layer.data, [&] { return Survey{.best = layer.statistics}; });
  const auto has_contrast = [](const Statistics& it) {
    return it.summary().min < it.summary().max;
  };
  if (const auto& found = survey.running.poll(); found && has_contrast(*found))
    survey.best = std::make_shared<Statistics>(*found);
  survey.running.value.reset();
  layer.statistics = survey.best;
  // In a store that is mostly empty, the values are where the user goes to look for them.
  const Int3 voxel = voxel_of(clamp(layer.from_reference(shown_.space(scene_).crosshair()),
                                    dvec3(0), to_vec(layer.view.dims()) - 0.5));
  if (survey.voxel && (survey.voxel == voxel || has_contrast(*survey.best))) return;
  survey.voxel = voxel;
  survey.running.job =
      own_work_.start(Priority::background, [view = layer.view, voxel](Progress& progress) {
        return voxscope::survey(view, voxel, progress);
      });
}

void Engine::summarize_frame(ShownLayer& layer, bool has_own_statistics) {
  const Layout& layout = layer.view.layout;
  if (kind_of(layout.dtype) != 'f' || layer.is_in_chunks()) return;
  if (has_own_statistics && layer.volume().layout.frames == 1) {
    if (layer.statistics->exact()) layer.summary = layer.statistics->summary();
  } else if (!looks_ahead_ && !layer.data->unwritten &&
             voxel_count(layout.dims) < physical_memory() / 4 / size_of(layout.dtype)) {
    const auto start = [&] {
      return Pending{own_work_.start(Priority::background, [view = layer.view](Progress& progress) {
        return summarize(view, progress);
      })};
    };
    layer.summary = summaries_.want(layer.view, start).poll();
  }
}

void Engine::measure_layers() {
  for (std::size_t i = 0; i < shown_.layers.size(); ++i) {
    const Layer& layer = scene_.layers[i];
    ShownLayer& shown = shown_.layers[i];
    put_on_devices(shown, scene_.view.shows_3d() && layer.is_in_3d());
    if (shown.data->unwritten)
      shown.unwritten = resident_of(shown.data->unwritten->states).textures();
    for (std::int64_t step = 1; looks_ahead_ && step <= frames_ahead; ++step)
      static_cast<void>(is_uploading(i, (scene_.frame + step) % shown_.frames()));

    if (layer.twin != Twin::none && i > 0) {
      shown.statistics = shown_.layers[i - 1].statistics;
    } else if (shown.is_in_chunks()) {
      if (!shown.filled_fraction && !shown.is_labels) survey_layer(shown);
    } else if (!shown.statistics->exact()) {
      shown.statistics =
          statistics_
              .want(shown.data,
                    [&] {
                      return Pending{own_work_.start(
                          Priority::background, [data = shown.data](Progress& progress) {
                            Statistics better =
                                Statistics::refined(data->pooled_frames(), progress);
                            better.keep_contrast_of(*data->statistics);
                            return std::make_shared<const Statistics>(std::move(better));
                          })};
                    })
              .poll()
              .value_or(shown.statistics);
    }

    list_labels(shown);
    summarize_frame(shown, layer.twin != Twin::other_volume);
    const std::optional<std::size_t> below =
        layer.twin != Twin::none && i > 0 ? i - 1 : layer_below(scene_, i);
    const bool is_compared =
        layer.twin == Twin::other_volume || (layer.visible && layer.blend == Blend::difference);
    if (!is_compared || !below || shown_.layers[*below].view == shown.view) continue;
    if (shown.is_in_chunks() || shown_.layers[*below].is_in_chunks()) continue;
    const std::tuple pair(shown_.layers[*below].exact_view(), shown.exact_view(),
                          matching_of(shown_.layers[*below], shown));
    shown.difference =
        differences_
            .want(
                pair,
                [&] {
                  return Pending{own_work_.start(Priority::background, [pair](Progress& progress) {
                    return compare_volumes(get<0>(pair), get<1>(pair), get<2>(pair), progress);
                  })};
                })
            .poll();
  }
}

CopyJob Engine::copy_job() const {
  const ShownLayer& chosen = shown_.chosen(scene_);
  const KernelShape shape = scene_.volume_launch.shape(chosen.view.dims());
  return {.shape = shape,
          .sampling = resolve_single_fetch(sampler_of(scene_.layer(), chosen), chosen.view),
          .stretch = to_float3(to_vec(chosen.view.dims()) / to_vec(shape.extent))};
}

void Engine::run_launch() {
  const ShownLayer& chosen = shown_.chosen(scene_);
  const CopyJob job = copy_job();
  if (const std::pair subject{job.shape.extent, job.shape.loop};
      std::exchange(searched_for_, subject) != subject)
    block_search_ = {};
  shown_.block_timings = block_search_.poll().value_or(std::vector<BlockTiming>());
  if (block_search_.job.is_pending()) shown_.block_search_fraction = block_search_.job.fraction();

  if (const std::shared_ptr<Backend> gpu = backends_.gpu()) {
    const std::int64_t row =
        chosen.view.dims()[0] * chosen.texture.channels * size_of(texel_type(chosen.view));
    shown_.gpu_pitch =
        pitches_
            .want(row,
                  [&] {
                    return Pending{own_work_.start(
                        Priority::background,
                        [gpu, row](Progress& /*progress*/) -> std::optional<std::int64_t> {
                          try {
                            return gpu->pitch_for(row);
                          } catch (const BackendError&) {
                            return std::nullopt;
                          }
                        })};
                  })
            .poll()
            .value_or(std::nullopt);
  }

  if (!scene_.volume_launch.enabled || !has_buffer(job.shape.extent) || chosen.is_in_chunks())
    return;
  LaunchRun& run =
      launch_runs_.want({scene_.layer().id, job.shape.extent}, [] { return LaunchRun(); });
  run.update(job, chosen, shown_.limits, own_work_);
  if (!run.outcome()) return;
  const auto derived = [&](const Volume& volume) {
    ShownLayer layer = chosen;
    layer.texture = layer.view = volume.view();
    layer.from_reference = to_buffer(chosen, job.shape.extent);
    layer.is_labels = false;
    put_on_devices(layer, false);
    return layer;
  };
  shown_.launch = {.outcome = run.outcome(),
                   .is_current = !run.is_busy(),
                   .buffer = derived(run.outcome()->volumes.buffer),
                   .coverage = derived(run.outcome()->volumes.coverage)};
}

void Engine::update() {
  backends_.poll();
  loader_.update();
  shown_ = {.loading = loader_.slow_load(),
            .limits = backends_.best().limits(),
            .gpu = backends_.gpu(),
            .cpu_device = std::move(shown_.cpu_device)};
  for (const Diagnostic& problem : loader_.standing_problems()) add_notice({problem});
  if (!loader_.has_data()) return;
  show_layers();
  label_colours_.end_round();
  if (!is_for_viewing_) return;
  measure_layers();
  run_launch();
  residents_.end_round();
  statistics_.end_round();
  surveys_.end_round();
  summaries_.end_round();
  label_lists_.end_round();
  differences_.end_round();
  pitches_.end_round();
  launch_runs_.end_round();
}

bool Engine::is_busy() const {
  return own_work_.has_pending() || loader_.is_busy() || loader_.is_filling();
}

void Engine::finish_loading() {
  do {
    loader_.update(100);
  } while (loader_.is_busy());
  update();
}

void Engine::settle() {
  for (finish_loading(); is_busy(); update())
    own_work_.has_pending() ? own_work_.wait_for_news() : loader_.wait_for_filling();
}

Textures Engine::chosen_textures() {
  Resident& resident = resident_of(shown_.chosen(scene_).texture);
  resident.wait_for_gpu();
  return resident.textures();
}

void Engine::set_reference(std::size_t index) {
  const Mapping& mapping = shown_.layers[index].from_reference;
  ViewSettings& view = scene_.view;
  view.crosshair = to_array(clamp(mapping(shown_.space(scene_).crosshair()), -farthest, farthest));
  const Grid& from = shown_.reference(scene_).grid;
  const Grid& to = shown_.layers[index].grid;
  move_shapes(scene_, mapping,
              std::cbrt(std::abs(determinant(to.axes * mapping.linear * inverse(from.axes)))));
  if (to.dims != from.dims) view.pan = {};
  // Laid on each other by index, they stay so.
  std::swap(scene_.layers[scene_.reference].placement.alignment,
            scene_.layers[index].placement.alignment);
  scene_.reference = index;
}

void Engine::remove(std::size_t index) {
  if (scene_.layers.size() == 1) return;
  if (index == scene_.reference) set_reference(index == 0 ? 1 : 0);
  remove_layer(scene_, index);
}

void Engine::find_fastest_block() {
  block_search_ = {own_work_.start(
      Priority::background,
      [job = copy_job(), textures = shown_.chosen(scene_).textures](Progress& progress) {
        return textures.use(
            [&](const Texture& texture) { return time_blocks(texture, job, progress); });
      })};
}

bool Engine::is_uploading(std::size_t layer, std::int64_t frame) {
  const ShownLayer& shown = shown_.layers[layer];
  if (shown.is_in_chunks() || shown.timeline.series || scene_.layers[layer].held_frame)
    return false;
  return resident_of(shown_.texture_of(scene_, layer, frame)).is_uploading();
}

bool Engine::is_ready(std::int64_t frame) {
  for (std::size_t i = 0; i < shown_.layers.size() && !backends_.is_starting(); ++i) {
    if (is_uploading(i, frame) || (shown_.layers[i].timeline.series && loader_.is_busy()))
      return false;
  }
  return !backends_.is_starting();
}

}  // namespace voxscope
