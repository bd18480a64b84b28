#include "engine/loading/opening.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/net/url.hpp"
#include "base/os/system.hpp"
#include "capture/reading/items.hpp"
#include "scene/vectors.hpp"
#include "volume/axes.hpp"
#include "volume/chunks/cache.hpp"
#include "volume/chunks/remade.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/series/read_step.hpp"

namespace voxscope {
namespace {

// Up to this size a watched file is copied, so that it stays on screen while it is being rewritten.
constexpr std::int64_t largest_snapshot = std::int64_t{1} << 30;

// Decoding this much is hardly seen, and shows it as it will stay.
constexpr std::int64_t largest_read_at_once = 16 << 20;

/// A large volume in chunks is left so, unless it is watched, is a step, or lies on others: telling
/// an overlay's labels from values takes all of it.
Volume read_whole_if_due(const Volume& volume, const LoadSettings& settings, Progress& progress) {
  const std::shared_ptr<ChunkedArray> array = chunks_of(*volume.storage);
  if (!array || !settings.wants_statistics || array->is_remote() || !is_worth_reading_whole(*array))
    return volume;
  if (settings.is_watched || volume.series) return read_whole(volume, progress);
  const bool is_unknown_overlay = !settings.below.empty() && volume.meaning != Meaning::labels;
  try {
    const bool is_due = is_unknown_overlay || array->grid().bytes() <= largest_read_at_once;
    return is_due ? read_whole(volume, progress) : volume;
  } catch (const InputError&) {
    // The rest is shown, and the chunk is marked and named.
    if (array->grid().count() == 1) throw;
    return volume;
  }
}

/// A Zarr store is rewritten chunk by chunk, anywhere below its folder.
void add_files_below(const Path& folder, std::vector<Path>& files) {
  constexpr std::size_t most_files = 10'000;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
       entry != end && files.size() < most_files; entry.increment(error))
    files.push_back(entry->path());
}

Volume read_from_capture(const Source& source) {
  const std::shared_ptr<const capture::Capture> opened = capture::open_capture(source.path);
  try {
    return read_dataset(*opened, source.dataset);
  } catch (const InputError& error) {
    refuse_file(source.path, "{}", error.what());
  }
}

std::optional<Scan> scan_for(const LoadSettings& settings) {
  return settings.scan ? settings.scan() : std::nullopt;
}

std::shared_ptr<const Volume> ready_to_show(Volume volume, const LoadSettings& settings,
                                            Progress& progress) {
  if (const auto scan = scan_for(settings)) take_steps_of(*scan, volume);
  if (settings.shows_to_scale) volume = repeat_to_scale(std::move(volume));
  if (settings.is_watched && volume.files.size() == 1)
    add_files_below(Path(volume.files[0]), volume.files);
  if (const auto array = chunks_of(*volume.storage);
      array && array->grid().bytes() > cache::budget())
    stop_keeping_freed_blocks();
  volume = read_whole_if_due(volume, settings, progress);
  if (settings.is_watched && volume.storage->size() <= largest_snapshot)
    volume = snapshot(std::move(volume));
  volume.storage = settings.adopt(volume.storage);
  return std::make_shared<Volume>(std::move(volume));
}

/// An array that does not name its axes may have its classes last, if only that fits the scan.
std::string axes_to_fit(const Volume& stored, const std::optional<Scan>& scan) {
  if (!scan || stored.geometry.is_known() || roles_of(stored.axes) != "tzyx" ||
      stored.layout.dims == scan->layout.dims)
    return "";
  const Int3 first_three{stored.axes[2].length, stored.axes[1].length, stored.axes[0].length};
  return first_three == scan->layout.dims ? "zyxc" : "";
}

LayerDataPtr load_layer(const Layer& layer, LoadSettings& settings, Progress& progress) {
  const LayerDataPtr known = data_read_from(layer.source, settings.known);
  const Recipe recipe(known ? known->recipe.stored : read_source(layer.source, settings, progress),
                      layer);
  return settings.known.emplace_back(
      prepare(recipe, settings.known, settings.wants_statistics, progress));
}

std::vector<LoadedLayer> load_with_defaults(Layer layer, const Defaults& defaults,
                                            LoadSettings& settings, Progress& progress) {
  const auto stored = [&] {
    return load_layer({.source = layer.source}, settings, progress)->recipe.stored;
  };
  if (defaults.look && layer.vectors.style != VectorStyle::none) {
    // A window that was asked for is about the magnitude.
    const std::optional<Range> window = layer.contrast.window;
    show_vectors(layer, *stored(), std::exchange(layer.vectors.style, VectorStyle::none));
    layer.contrast.window = window;
  } else if (defaults.last_axis != Defaults::LastAxis::as_read && layer.source.axes.empty()) {
    layer.source.axes = axes_with_channels(*stored(), layer.sampler.kind, defaults.last_axis);
  } else if (defaults.fits_axes && settings.scan && layer.source.axes.empty()) {
    const std::shared_ptr<const Volume> volume = stored();
    layer.source.axes = axes_to_fit(*volume, scan_for(settings));
  }
  const LayerDataPtr data = load_layer(layer, settings, progress);
  if (defaults.texture_channels)
    layer.sampler.channels = channels_for(data->volume.layout.components);
  std::vector<LoadedLayer> layers;
  for (const Layer& it :
       first_look(layer, *data, settings.below, scan_for(settings), defaults, progress))
    layers.push_back({it, load_layer(it, settings, progress)});
  return layers;
}

}  // namespace

bool is_capture(const Source& source) {
  return !source.raw && !source.values && !source.feed && capture::is_capture_path(source.path);
}

std::vector<Path> files_named_by(const Layer& layer) {
  std::vector<Path> files(layer.mip_files.begin(), layer.mip_files.end());
  if (layer.source.is_local_file()) files.emplace_back(layer.source.path);
  if (!layer.labels.table.empty()) files.emplace_back(layer.labels.table);
  return files;
}

std::vector<std::string> urls_in(const Scene& scene) {
  std::vector<std::string> urls;
  const auto add = [&](const std::string& path) {
    if (is_url(path) && std::ranges::count(urls, path) == 0) urls.push_back(path);
  };
  for (const Layer& layer : scene.layers) {
    if (layer.source.is_file()) add(layer.source.path);
    std::ranges::for_each(layer.mip_files, add);
  }
  return urls;
}

Opening layer_opening(const Source& source) {
  return {.scene = {.layers = {{.source = source, .sampler = {.filter = Filter::linear}}}},
          .place = Opening::Place::on_top,
          .defaults = all_defaults};
}

std::shared_ptr<const Volume> read_source(const Source& source, const LoadSettings& settings,
                                          Progress& progress) {
  if (source.feed) return source.feed->newest();
  // Or a write just after the read could seem to have come before it.
  if (settings.is_watched) wait_for_file_clock();
  Volume volume =
      is_capture(source) ? read_from_capture(source) : read_stored(source, progress, settings.scan);
  if (volume.series && settings.is_watched) {
    const SeriesPtr listed = volume.series;
    volume.series =
        std::make_shared<const Series>(without_unfinished(*listed, source, nullptr, progress));
  }
  return ready_to_show(std::move(volume), settings, progress);
}

std::shared_ptr<const Volume> read_step_of(const SeriesPtr& series, std::size_t index,
                                           const Source& source, const LoadSettings& settings,
                                           Progress& progress) {
  const Step& step = series->steps[index];
  if (series->is_live) {
    if (std::shared_ptr<const Volume> kept = step.kept.lock()) return kept;
    refuse_file(source.path, "its step {} is no longer kept", step.number);
  }
  if (settings.is_watched && file_writers(step.file) == FileWriters::some)
    refuse_file(step.file, "it is still being written");
  return ready_to_show(read_step(series, index, source, progress, settings.scan), settings,
                       progress);
}

Loaded load(const Opening& opening, LoadSettings settings, Progress& progress) {
  if (const std::vector<std::string>& urls = opening.urls_to_approve; !urls.empty())
    throw ConsentNeeded(
        fmt::format("the scene reads from a server. Give --connect to allow that:\n  {}",
                    fmt::join(urls, "\n  ")),
        urls);
  const auto load_one = [&](const Layer& layer) {
    return load_with_defaults(layer, opening.defaults, settings, progress);
  };
  // The others may be laid on it.
  const Layer& reference = opening.scene.layers[opening.scene.reference];
  const std::vector<LoadedLayer> first = load_one(reference);
  if (!settings.scan) settings.scan = [scan = first[0].data->as_scan()] { return scan; };
  Loaded loaded;
  for (const Layer& given : opening.scene.layers) {
    try {
      std::ranges::copy(&given == &reference ? first : load_one(given),
                        std::back_inserter(loaded.layers));
    } catch (const InputError& error) {
      loaded.layers.push_back({.layer = given});
      loaded.failures.add(error.diagnostic);
    }
  }
  return loaded;
}

}  // namespace voxscope
