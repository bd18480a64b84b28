#include "app/cli/subject.hpp"

#include <fmt/ranges.h>

#include "sampling/explain/advice.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {

Subject::Subject(VolumeOptions options, const Use& use)
    : engine({.backend = use.backend,
              .is_for_viewing = false,
              .shows_to_scale = use.shows_to_scale,
              .scan = use.scan}) {
  const std::size_t argument_count = use.argument_count;
  const Source source = options.sources.empty() ? Source{} : options.sources[use.file];
  const bool implies_kind = !options.sampler.kind && !is_scene_path(source.path) &&
                            (argument_count == 1 || argument_count == 2);
  if (implies_kind)
    options.sampler.kind = argument_count == 1 ? TextureKind::array_1d : TextureKind::array_2d;
  load(options, source, {.fits_axes = use.fits_axes}, implies_kind && !options.sampler.channels);
  if (argument_count > 0) check_arguments(options, use, implies_kind);
  const LayerData& data = *shown().data;
  named_files_.push_back(use.other_input);
  if (const Diagnostic* problem = data.notices.find(Code::mipmaps))
    refuse_file(path(), "{}", problem->text);
  for (const Diagnostic& notice : data.notices) tell_about(notice);
  if (data.unwritten && !use.leaves_out_unwritten)
    tell_about(
        a_warning(Code::missing_data,
                  "Some voxels were never written. Their value here is the capture's marker."));
}

void Subject::check_arguments(const VolumeOptions& options, const Use& use,
                              bool is_kind_implied) const {
  const std::size_t count = use.argument_count;
  const TextureKind kind = is_kind_implied && !takes_all(*options.sampler.kind, view().dims())
                               ? TextureKind::array_3d
                               : shown().texture.kind;
  const std::vector<std::string_view> names = argument_names(kind);
  if (count == names.size() || (is_mipmapped(kind) && count + 1 == names.size())) return;
  const std::string call = fmt::format("{}({}) of {} voxels", function_name(kind),
                                       fmt::join(names, ", "), dims_text(view().dims()));
  if (use.other_input.empty())
    refuse_usage(
        fmt::format("--at needs {} numbers for {}, and has {}", names.size(), call, count));
  refuse_file(use.other_input, "coordinates must have the shape (n, {}) for {}", names.size(),
              call);
}

Arguments Subject::arguments(std::span<const double> numbers) const {
  const TextureKind kind = shown().texture.kind;
  Arguments arguments = arguments_from(kind, numbers);
  if (numbers.size() == coordinate_count(kind))
    arguments.lod = finite_float(scene().layer().sampler.mip.lod);
  return arguments;
}

void Subject::load(const VolumeOptions& options, const Source& source, Defaults defaults,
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
  named_files_ = {source.path};
  for (const Layer& layer : wanted.layers)
    std::ranges::copy(files_named_by(layer), std::back_inserter(named_files_));

  Loader& loader = engine.loader();
  if (!saved) options.apply_to(defaults);
  if (is_kind_a_guess) defaults.last_axis = Defaults::LastAxis::channels_if_in_doubt;
  loader.open({.scene = wanted,
               .defaults = defaults,
               .urls_to_approve =
                   saved && !options.may_connect ? urls_in(wanted) : std::vector<std::string>()});
  engine.finish_loading();
  // Other layers of a scene may be missing.
  const bool has_chosen =
      loader.has_data() && scene().layer().source.reads_same_as(wanted.layer().source);
  if (!has_chosen) loader.throw_if_failed();
  for (const Diagnostic& failure : loader.take_failures())
    tell(a_warning(Code::not_opened, "{}", failure.full_text()));
  if (const auto& problem = loader.step_problem(scene().layer())) throw InputError(*problem);
  chunks_ = chunks_of(*view().storage);
  const Layer& layer = scene().layer();
  if (layer.reinterpretation || layer.is_labels || layer.sampler.kind != TextureKind::array_3d ||
      layer.sampler.channels > 1)
    read_whole();
  const LayerData& data = *shown().data;
  if (data.layout_problem) throw InputError(data.layout_problem->about(path()));
  // The window would show the nearest frame and component that there is.
  const bool is_a_frame = wanted.frame >= 0 && wanted.frame < engine.shown().frames();
  if (!is_a_frame)
    refuse_file(data.volume.name, "there is no frame {}; they run from 0 to {}", wanted.frame,
                engine.shown().frames() - 1);
  static_cast<void>(data.volume.view(0, wanted.layer().component));
  const std::string& axes = scene().layer().source.axes;
  if (axes != wanted.layer().source.axes && data.volume.layout.components > 1)
    tell_about(a_note(Code::axes, "Its last axis is taken to hold the channels, as with --axes {}.",
                      axes));
}

void Subject::read_whole() {
  engine.loader().read_whole_now(scene().layer());
  engine.finish_loading();
  engine.loader().throw_if_failed();
}

void Subject::print_late_notices() const {
  if (!chunks_) return;
  if (const auto notice = chunks_->notice()) tell_about(*notice);
}

void Subject::tell_of_overlaps() const {
  if (const auto& overlaps = shown().volume().segments.overlaps; !overlaps.empty())
    tell_about(a_note(Code::labels,
                      "Numbers from {} on stand for voxels that are in several "
                      "segments. `voxscope stats` measures each segment.",
                      overlaps.begin()->first));
}

void Subject::tell_of_narrowing() const {
  if (const auto notice = narrowing_notice(view().layout.dtype)) tell_about(*notice);
}

std::vector<Path> Subject::input_files() const {
  std::vector<Path> files = engine.loader().input_files();
  files.insert(files.end(), named_files_.begin(), named_files_.end());
  return files;
}

void Subject::write_output(const Path& output, std::string_view content,
                           std::vector<Path> inputs) const {
  std::ranges::copy(input_files(), std::back_inserter(inputs));
  write_file(output, content, inputs);
}

Sampling Subject::strict_sampling() const {
  const Sampler sampler = sampler_of(scene().layer(), shown());
  const Int3& dims = view().dims();
  const TextureData& texture = shown().texture;
  require_accepted(sampler, texel_type(view()), dims[0]);
  if (const std::string part = part_taken(texture, dims); !part.empty()) {
    if (!is_saved_scene_) {
      refuse_file(path(),
                  "{} voxels do not fit in {}. If one of its axes holds channels or frames, say so "
                  "with --axes",
                  dims_text(dims), resource_name(texture.kind));
    }
    tell(a_note(Code::texture, "The texture is the {}.", part));
  }
  if (const auto notice = padding_notice(texture)) tell_about(*notice);
  for (const Advice& advice : review(sampler, texel_type(view()), dims[0]))
    tell(a_warning(Code::texture, "{}", advice.message));
  return resolve(sampler, view());
}

}  // namespace voxscope
