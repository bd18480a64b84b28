// The command that says what a fetch returns.
#include <fmt/ranges.h>

#include "app/cli/subject.hpp"
#include "sampling/explain/explanation_text.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/readers/numpy/npy_header.hpp"
#include "volume/writers.hpp"

namespace voxscope {
namespace {

struct SampleOptions : VolumeOptions {
  std::vector<double> at;
  Path coordinates;
  Path output;
  bool explain = false;
  bool json = false;
};

/// A row for each fetch.
VoxelView read_table(const Path& path) try {
  const auto file = map_file(path);
  const NpyHeader header = parse_npy_header(file->text().substr(0, max_npy_header));
  const std::int64_t columns = header.shape.size() == 2 ? header.shape[1] : 1;
  if (header.shape.empty() || header.shape.size() > 2 || columns < 1 || columns > 4)
    refuse("coordinates must have a shape such as (n, 3), not ({})", fmt::join(header.shape, ", "));
  if (header.is_complex) refuse("coordinates cannot be complex");
  const std::int64_t count = header.shape[0];
  const std::int64_t size = size_of(header.dtype);
  const std::int64_t needed =
      checked_sum({header.data_offset, checked_product({count, columns, size})});
  if (file->size() < needed)
    refuse("truncated: it needs {} bytes, but has {}", needed, file->size());
  return {.storage = file,
          .layout = {.dims = {columns, count, 1},
                     .dtype = header.dtype,
                     .byte_order = header.byte_order,
                     .offset = header.data_offset,
                     .stride = header.fortran_order ? Int3{count * size, size, 0}
                                                    : Int3{size, columns * size, 0}}};
} catch (const InputError& error) {
  refuse_file(path, "{}", error.what());
}

std::vector<Arguments> calls_in(const VoxelView& table, const Subject& subject) {
  std::vector<Arguments> calls;
  std::vector<double> row(static_cast<std::size_t>(table.dims()[0]));
  for (std::int64_t i = 0; i < table.dims()[1]; ++i) {
    table.read_real({0, i, 0}, row);
    calls.push_back(subject.arguments(row));
  }
  return calls;
}

Json number_json(ResultType type, double value) {
  return type == ResultType::float32 ? Json(value) : Json(static_cast<std::int64_t>(value));
}

Json level_json(const Explanation& about, const Explanation::Level& level) {
  Json json;
  const bool reads_one =
      about.descriptor.filter == Filter::point && about.kind() != TextureKind::gather;
  const std::size_t sides = reads_one ? 1 : 2;
  json["axes"] = Json::array();
  for (const texture_unit::AxisTrace& axis :
       std::span(level.steps.axes).first(coordinate_count(about.kind()))) {
    json["axes"].push_back({{"address", name_of(axis.mode)},
                            {"position", axis.position},
                            {"requested", std::span(axis.requested).first(sides)},
                            {"texels", std::span(axis.texel).first(sides)},
                            {"fraction", axis.fraction}});
  }
  for (unsigned k = 0; k < 8; ++k) {
    if (!level.steps.uses(k)) continue;
    json["texels"].push_back(
        {{"index", level.steps.is_border(k) ? Json() : Json(level.steps.index(k))},
         {"weight", level.steps.weights[k] / 256.0},
         {"value", level.values[k]}});
  }
  return json;
}

Json explanation_json(const Explanation& about) {
  Json json{{"model_value", number_json(about.result_type, about.value)},
            {"exact", about.exact},
            {"difference", about.difference()}};
  if (!is_mipmapped(about.kind())) {
    json.update(level_json(about, about.levels[0]));
    return json;
  }
  for (const Explanation::Level& level : about.levels) {
    json["levels"].push_back(level_json(about, level));
    json["levels"].back().update({{"level", level.level}, {"weight", level.share / 256.0}});
  }
  return json;
}

void print_sample(const SampleOptions& options, const Subject& subject, const Sampling& sampling,
                  const Arguments& call, const Results& results, const Backend& backend) {
  const Explanation about =
      explain(subject.shown().texture, sampling.descriptor, call, sampling.call.gathered);
  const ResultType type = about.result_type;
  const std::span all = std::span(results).first(about.results.size());
  const std::uint32_t bits = results[about.shown];
  const double value = result_value(type, bits);
  const std::string text = results_text(type, all);
  if (options.json) {
    Json json{{"value", number_json(type, value)},
              {"text", text},
              {"bits", bits},
              {"type", name_of(type)},
              {"real_value", is_too_wide(subject.view().layout.dtype)
                                 ? about.real
                                 : real_value(subject.view(), sampling, value)},
              {"backend", backend.is_gpu() ? "cuda" : "cpu"},
              {"kind", name_of(about.kind())}};
    for (const std::uint32_t result : all)
      json["values"].push_back(number_json(type, result_value(type, result)));
    if (options.explain) json.update(explanation_json(about));
    print_json(json);
  } else if (options.explain) {
    fmt::print("{}", explanation_text(about));
    if (backend.is_gpu())
      fmt::print("hardware         {}  ({}, bits 0x{:08X})\n", text, backend.device(), bits);
  } else {
    fmt::print("{}\n", text);
  }
}

int run_sample(const SampleOptions& options) {
  if (options.at.empty() && options.coordinates.empty())
    refuse_usage("--at or --coords is required");
  const std::optional<VoxelView> table =
      options.at.empty() ? std::optional(read_table(options.coordinates)) : std::nullopt;
  Subject subject(options, {.backend = options.backend,
                            .argument_count = table ? static_cast<std::size_t>(table->dims()[0])
                                                    : options.at.size(),
                            .other_input = options.coordinates});
  const Sampling sampling = subject.strict_sampling();
  subject.tell_of_narrowing();
  const std::vector<Arguments> calls =
      table ? calls_in(*table, subject) : std::vector{subject.arguments(options.at)};
  if (const auto problem = resource_problem(subject.shown().texture.resource()))
    refuse_file(subject.path(), "CUDA refuses it: {}", *problem);
  if (const auto array = chunks_of(*subject.view().storage);
      array && (is_worth_reading_whole(*array) || options.backend == BackendChoice::cuda))
    subject.read_whole();
  const TextureData& data = subject.shown().texture;
  const Backend* used = &subject.engine.backends().cpu();
  std::vector<Results> results;
  if (subject.shown().is_in_chunks()) {
    // The model reads only the texels that each fetch needs.
    for (const Arguments& call : calls)
      results.push_back(model_results(data, sampling.descriptor, call));
  } else {
    subject.engine.backends().wait();
    results = subject.engine.chosen_textures().use([&](const Texture& texture) {
      used = &texture.backend();
      return texture.backend().sample(texture, sampling.descriptor, calls);
    });
  }
  subject.view().storage->check_intact();
  subject.print_late_notices();
  if (!table) {
    print_sample(options, subject, sampling, calls[0], results[0], *used);
    return 0;
  }
  std::vector<std::uint32_t> bits;
  for (const Results& result : results)
    bits.insert(bits.end(), result.begin(), result.begin() + data.result_count());
  std::vector<std::int64_t> shape{std::ssize(results)};
  if (options.sampler.kind || options.sampler.channels || data.result_count() > 1)
    shape.push_back(data.result_count());
  const auto type = static_cast<std::size_t>(
      result_type(texel_type(subject.view()), sampling.descriptor.read_mode));
  const DType dtype = std::array{DType::float32, DType::int32, DType::uint32}[type];
  subject.write_output(options.output, encode_npy(std::as_bytes(std::span(bits)), dtype, shape));
  return 0;
}

}  // namespace

void declare_sample(CommandSetup& add) {
  auto& options = add.runs<SampleOptions>(run_sample);
  add.file().required();
  const Option at = add.value("--at", "x[,y[,z]]", options.at, read_arguments,
                              "The coordinates, and then any layer, index or level of detail");
  add.flag("--explain", options.explain, "Show each step").needs(at);
  add.flag("--json", options.json, "Print JSON").needs(at);
  const Option many =
      add.text("--coords", "IN.npy", options.coordinates, "A row like --at for each fetch")
          .excludes(at);
  many.needs(add.output(options.output, "OUT.npy", {".npy"}, "For their results").needs(many));
}

}  // namespace voxscope
