#include "app/cli/subject.hpp"

#include <fmt/ranges.h>

#include "base/os/process.hpp"
#include "sampling/explain/advice.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {

void print_notice(std::string_view subject, std::string_view notice) {
  print_error(fmt::format("voxscope: {}: {}\n", subject, notice));
}

Subject::Subject(Options options, const Use& use)
    : engine({.backend = use.backend,
              .is_for_viewing = false,
              .shows_to_scale = use.shows_to_scale,
              .scan = use.scan}) {
  const std::size_t argument_count = use.argument_count;
  const Source source = options.sources.empty() ? Source{} : options.sources[use.file];
  const bool implies_kind =
      !options.kind && !is_scene_path(source.path) && (argument_count == 1 || argument_count == 2);
  if (implies_kind)
    options.kind = argument_count == 1 ? TextureKind::array_1d : TextureKind::array_2d;
  load(options, source, {.fits_axes = use.fits_axes}, implies_kind && !options.channels);
  if (argument_count > 0) check_arguments(options, argument_count, implies_kind);
  const LayerData& data = *shown().data;
  if (!data.mipmap_problem.empty()) refuse("{}", data.mipmap_problem);
  for (const std::string& notice : data.notices) print_notice(path(), notice);
  if (data.unwritten && !use.leaves_out_unwritten)
    print_notice(path(),
                 "Some voxels were never written. Their value here is the capture's marker.");
}

void Subject::check_arguments(const Options& options, std::size_t count,
                              bool is_kind_implied) const {
  const TextureKind kind = is_kind_implied && !takes_all(*options.kind, view().dims())
                               ? TextureKind::array_3d
                               : shown().texture.kind;
  const std::vector<std::string_view> names = argument_names(kind);
  if (count == names.size() || (is_mipmapped(kind) && count + 1 == names.size())) return;
  const std::string call = fmt::format("{}({}) of {} voxels", function_name(kind),
                                       fmt::join(names, ", "), dims_text(view().dims()));
  if (!options.at.empty())
    throw UsageError(
        fmt::format("--at needs {} numbers for {}, and has {}", names.size(), call, count));
  refuse("{}: coordinates must have the shape (n, {}) for {}", options.coordinates.string(),
         names.size(), call);
}

Arguments Subject::arguments(std::span<const double> numbers) const {
  const TextureKind kind = shown().texture.kind;
  Arguments arguments = arguments_from(kind, numbers);
  if (numbers.size() == coordinate_count(kind))
    arguments.lod = finite_float(scene().layer().sampler.mip.lod);
  return arguments;
}

void Subject::load(const Options& options, const Source& source, Defaults defaults,
                   bool is_kind_a_guess) {
  const std::optional<Scene> saved = scene_saved_in(source);
  is_saved_scene_ = saved.has_value();
  Scene wanted = saved.value_or(Scene{.layers = {{.source = source}}});
  options.apply_to(wanted);
  if (!saved) {
    wanted.layer().source.axes = source.axes;
    wanted.layer().source.level = source.level;
  }
  wanted.watch = false;
  named_files_ = {source.path, options.coordinates, options.label_names};
  for (const Layer& layer : wanted.layers)
    std::ranges::copy(files_named_by(layer), std::back_inserter(named_files_));

  Loader& loader = engine.loader();
  if (!saved) options.apply_to(defaults);
  if (is_kind_a_guess) defaults.last_axis = Defaults::LastAxis::channels_if_in_doubt;
  loader.open(
      {.scene = wanted, .defaults = defaults, .needs_consent = saved && !options.may_connect});
  engine.finish_loading();
  if (loader.question()) std::rethrow_exception(loader.question()->error);
  // Other layers of a scene may be missing.
  const bool has_chosen =
      loader.has_data() && scene().layer().source.reads_same_as(wanted.layer().source);
  for (const std::exception_ptr& failure : loader.take_failures()) {
    if (!has_chosen) std::rethrow_exception(failure);
    print_notice("note", text_of(failure));
  }
  chunks_ = chunks_of(*view().storage);
  const Layer& layer = scene().layer();
  if (layer.reinterpretation || layer.is_labels || layer.sampler.kind != TextureKind::array_3d ||
      layer.sampler.channels > 1)
    read_whole();
  const LayerData& data = *shown().data;
  if (!data.layout_problem.empty()) refuse("{}: {}", path(), data.layout_problem);
  // The window would show the nearest frame and component that there is.
  const bool is_a_frame = wanted.frame >= 0 && wanted.frame < engine.shown().frames;
  static_cast<void>(data.volume.view(is_a_frame ? 0 : wanted.frame, wanted.layer().component));
  const std::string& axes = scene().layer().source.axes;
  if (axes != wanted.layer().source.axes && data.volume.layout.components > 1)
    print_notice(
        path(),
        fmt::format("Its last axis is taken to hold the channels, as with --axes {}.", axes));
}

void Subject::read_whole() {
  engine.loader().read_whole_now(scene().layer());
  engine.finish_loading();
  for (const std::exception_ptr& failure : engine.loader().take_failures())
    std::rethrow_exception(failure);
}

void Subject::print_late_notices() const {
  if (!chunks_) return;
  if (const std::optional<std::string> notice = chunks_->notice()) print_notice(path(), *notice);
}

void Subject::tell_of_overlaps() const {
  if (const auto& overlaps = shown().volume().segments.overlaps; !overlaps.empty())
    print_notice(path(), fmt::format("Numbers from {} on stand for voxels that are in several "
                                     "segments. `voxscope stats` measures each segment.",
                                     overlaps.begin()->first));
}

void Subject::tell_of_narrowing() const {
  if (const auto notice = narrowing_notice(view().layout.dtype)) print_notice(path(), *notice);
}

std::vector<Path> Subject::input_files() const {
  std::vector<Path> files = engine.loader().input_files();
  files.insert(files.end(), named_files_.begin(), named_files_.end());
  return files;
}

void Subject::write_output(const Options& options, std::string_view content,
                           std::vector<Path> inputs) const {
  std::ranges::copy(input_files(), std::back_inserter(inputs));
  write_file(options.output, content, inputs);
}

Sampling Subject::strict_sampling() const {
  const Sampler sampler = sampler_of(scene().layer(), shown());
  const Int3& dims = view().dims();
  const TextureData& texture = shown().texture;
  require_accepted(sampler, texel_type(view()), dims[0]);
  if (const std::string part = part_taken(texture, dims); !part.empty()) {
    if (!is_saved_scene_) {
      refuse(
          "{}: {} voxels do not fit in {}. If one of its axes holds channels or frames, say so "
          "with --axes",
          path(), dims_text(dims), resource_name(texture.kind));
    }
    print_notice("note", fmt::format("The texture is the {}.", part));
  }
  if (const auto notice = padding_notice(texture)) print_notice(path(), *notice);
  for (const Advice& advice : review(sampler, texel_type(view()), dims[0]))
    print_notice("note", advice.message);
  return resolve(sampler, view());
}

}  // namespace voxscope
