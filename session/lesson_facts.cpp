#include "session/lesson_facts.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "engine/loading/layer_data.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "sampling/launch/coverage.hpp"
#include "scene/navigation.hpp"
#include "scene/placeholders.hpp"

namespace voxscope {
namespace {

std::string listed(const auto& values) { return fmt::format("{}", fmt::join(values, ", ")); }

Facts sampling_facts(const Scene& scene, const Volume& volume, const TextureData& texture) {
  Sampler sampler = scene.layer().sampler;
  sampler.kind = texture.kind;
  const Sampling sampling = resolve_single_fetch(sampler, volume.view());
  const Float3 at = probe_coordinate(scene, Space(grid_of(volume), scene.view), {}, sampling);
  const Explanation probe = explain(texture, sampling.descriptor, sampling.call(at));
  const TexelType type = probe.resource.type;
  texture_unit::Status status = validate(type, requested_descriptor(sampler, type));
  if (sampler.pitch && status == texture_unit::Status::success)
    status = texture_unit::validate_pitch(*sampler.pitch);
  return {{"call", call_text(probe)},
          {"at", listed(std::array{at.x, at.y, at.z})},
          {"x", fmt::format("{}", at.x)},
          {"value", result_text(probe.result_type, probe.value)},
          {"real", fmt::format("{:.8g}", probe.real)},
          {"exact", fmt::format("{:.7g}", probe.exact)},
          {"fraction", fmt::format("{}", probe.trace().axes[0].fraction)},
          {"texel", corner_text(probe, 0)},
          {"level", fmt::format("{}", probe.lod / 256.0)},
          {"status", cuda_error_name(status)}};
}

Facts launch_facts(const Scene& scene, const Int3& dims) {
  const KernelShape shape = scene.volume_launch.shape(dims);
  const Coverage coverage = analyse(shape, {});
  return {{"grid", listed(shape.launch.grid)},
          {"block", listed(shape.launch.block)},
          {"grid_x", count_text(static_cast<Count>(shape.launch.grid[0]))},
          {"block_x", count_text(static_cast<Count>(shape.launch.block[0]))},
          {"block_y", count_text(static_cast<Count>(shape.launch.block[1]))},
          {"threads", with_commas(thread_count_text(shape.launch))},
          {"idle", counted(coverage.idle_threads)},
          {"written", counted(coverage.written)},
          {"writes_each", counted(coverage.written == 0 ? 0 : coverage.writes / coverage.written)},
          {"strays", counted(coverage.stray_writes)},
          {"strays_a_row", counted(coverage.stray_writes / product({1, dims[1], dims[2]}))},
          {"problems",
           coverage.valid() ? "none" : fmt::format("{}", fmt::join(coverage.problems, ". And "))}};
}

Facts memory_facts(const Scene& scene, const Layout& layout) {
  const RecordAnalysis record = analyse(scene.record);
  const auto text = [](std::int64_t number) { return std::to_string(number); };
  return {{"dims", dims_text(layout.dims)},
          {"width", text(layout.dims[0])},
          {"height", text(layout.dims[1])},
          {"depth", text(layout.dims[2])},
          {"voxels", counted(product(layout.dims))},
          {"row_bytes", text(layout.dims[0] * size_of(layout.dtype))},
          {"pitch", text(layout.stride[1])},
          {"record_bytes", text(record.size)},
          {"field_length", text(scene.record.fields[0].count)},
          {"first_index", text(scene.record.first_index)},
          {"last_index", text(scene.record.last_index)},
          {"missed", text(record.count(ByteFate::missed))},
          {"spilled", text(record.count(ByteFate::spilled_into))},
          {"overrun", text(record.count(ByteFate::overrun))},
          {"copy_bytes", text(scene.record.copy_bytes)},
          {"copy", record.copy_problem.value_or("The copy fits.")}};
}

}  // namespace

Facts facts_of(const Scene& scene, const Volume& shown, const TextureData& texture) {
  Facts facts = sampling_facts(scene, shown, texture);
  facts.merge(launch_facts(scene, shown.layout.dims));
  facts.merge(memory_facts(scene, shown.layout));
  return facts;
}

LessonText::LessonText(const Lesson& lesson) {
  Progress unwatched;
  for (const auto& [name, state] : lesson.states) {
    const Layer& layer = state.scene.layer();
    const Recipe recipe(std::make_shared<Volume>(read_stored(layer.source, unwatched)), layer);
    const LayerDataPtr data = prepare(recipe, {}, false, unwatched);
    const Int3 voxel = voxel_of(Space(grid_of(data->volume), state.scene.view).crosshair());
    states_[name] = facts_of(state.scene, data->volume, data->texture(layer.sampler, 0, voxel));
  }
}

std::string LessonText::fill(std::string_view text, const Facts& live) const {
  return fill_placeholders(text, [&](const std::string& name) {
    const std::size_t dot = name.find('.');
    return dot == std::string::npos ? live.at(name)
                                    : facts(name.substr(0, dot)).at(name.substr(dot + 1));
  });
}

}  // namespace voxscope
