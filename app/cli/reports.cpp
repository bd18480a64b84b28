// The commands that print text or JSON about a volume, a sample or a launch.
#include "app/cli/commands.hpp"
#include "engine/resident.hpp"
#include "engine/scene/json_fields.hpp"
#include "sampling/coverage.hpp"
#include "sampling/explain.hpp"
#include "sampling/launch_parser.hpp"
#include "volume/axes.hpp"
#include "volume/readers/npy_header.hpp"
#include "volume/writers.hpp"

namespace voxscope {
namespace {

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

Json voxel_json(const VoxelView& view, const Int3& at) {
  if (kind_of(view.layout.dtype) == 'f' || view.scale != ValueScale{}) return view.real(at);
  return Json::parse(view.stored_text(at));
}

Json info_json(const Subject& subject, const Summary& summary, const std::vector<Int3>& voxels) {
  const Volume& volume = subject.shown().volume();
  const auto [spacing, affine, origin] =
      corrected(volume.geometry, subject.scene().layer().placement);
  const std::string& unit = subject.shown().grid.unit;
  Json json{{"dims", volume.layout.dims},
            {"frames", volume.layout.frames},
            {"components", volume.layout.components},
            {"dtype", name_of(volume.layout.dtype)},
            {"spacing", spacing ? Json(*spacing) : Json()},
            {"spacing_unit", unit.empty() ? Json() : Json(unit)},
            {"ras_affine", affine ? Json(*affine) : Json()},
            {"origin", origin ? Json(*origin) : Json()},
            {"axes", roles_of(volume.axes)},
            {"datasets", Json::array()},
            {"min", summary.min},
            {"max", summary.max},
            {"mean", summary.mean},
            {"nan_count", summary.nan_count},
            {"inf_count", summary.inf_count},
            {"voxels", Json::array()},
            {"notices", volume.notices}};
  if (affine) json["ras_affine"].push_back({0.0, 0.0, 0.0, 1.0});
  for (const Choice& choice : volume.choices) json["datasets"].push_back(choice.key);
  for (const Int3& at : voxels) json["voxels"].push_back(voxel_json(subject.view(), at));
  return json;
}

void print_info(const Subject& subject, const Summary& summary, const std::vector<Int3>& voxels) {
  const Volume& volume = subject.shown().volume();
  const Geometry geometry = corrected(volume.geometry, subject.scene().layer().placement);
  const std::string& unit = subject.shown().grid.unit;
  fmt::print("{}\n  voxels   {}\n", volume.name, describe(volume.layout));
  if (const auto& spacing = geometry.spacing)
    fmt::print("  spacing  {:.7g} {}\n", fmt::join(*spacing, " × "), unit);
  if (const auto& origin = geometry.origin)
    fmt::print("  origin   {:.7g} {}\n", fmt::join(*origin, ", "), unit);
  if (const auto& affine = geometry.ras_affine) {
    for (std::size_t row = 0; row < 3; ++row)
      fmt::print("  to {}     {:11.6g}\n", "RAS"[row], fmt::join((*affine)[row], " "));
  }
  if (volume.scale != ValueScale{})
    fmt::print("  real     stored × {:.9g} + {:.9g}\n", volume.scale.slope, volume.scale.intercept);
  fmt::print("  values   {:.9g} to {:.9g}, mean {:.9g}; {} NaN, {} infinite\n", summary.min,
             summary.max, summary.mean, summary.nan_count, summary.inf_count);
  for (const Int3& at : voxels) {
    fmt::print("  ({}) = {}\n", fmt::join(at, ", "),
               volume.scale == ValueScale{} ? subject.view().stored_text(at)
                                            : fmt::format("{}", subject.view().real(at)));
  }
}

std::vector<Float3> read_coordinates(const Path& path) try {
  const std::shared_ptr<Storage> file = Storage::map_file(path);
  const NpyHeader header = parse_npy_header(file->text().substr(0, max_npy_header));
  if (header.shape.size() != 2 || header.shape[1] != 3) {
    refuse("coordinates must have the shape (n, 3), not ({})", fmt::join(header.shape, ", "));
  }
  if (header.is_complex) refuse("coordinates cannot be complex");
  const std::int64_t count = header.shape[0];
  const std::int64_t size = size_of(header.dtype);
  const std::int64_t needed = checked_sum({header.data_offset, checked_product({count, 3, size})});
  if (file->size() < needed)
    refuse("truncated: it needs {} bytes, but has {}", needed, file->size());
  const VoxelView table{.storage = file,
                        .layout = {.dtype = header.dtype,
                                   .byte_order = header.byte_order,
                                   .offset = header.data_offset,
                                   .stride = header.fortran_order ? Int3{count * size, size, 0}
                                                                  : Int3{size, 3 * size, 0}}};
  std::vector<Float3> coordinates;
  for (std::int64_t i = 0; i < count; ++i) {
    std::array<float, 3> row{};
    table.read_stored({0, i, 0}, row);
    coordinates.push_back({row[0], row[1], row[2]});
  }
  return coordinates;
} catch (const InputError& error) {
  refuse("{}: {}", path.string(), error.what());
}

Json number_json(ResultType type, double value) {
  return type == ResultType::float32 ? Json(value) : Json(static_cast<std::int64_t>(value));
}

Json explanation_json(const Explanation& about) {
  Json json{{"model_value", number_json(about.result_type, about.value)},
            {"exact", about.exact},
            {"difference", about.value - about.exact}};
  const std::size_t sides = about.descriptor.filter == Filter::point ? 1 : 2;
  for (const texture_unit::AxisTrace& axis : about.trace.axes) {
    json["axes"].push_back({{"address", name_of(axis.mode)},
                            {"position", axis.position},
                            {"requested", std::span(axis.requested).first(sides)},
                            {"texels", std::span(axis.texel).first(sides)},
                            {"fraction", axis.fraction}});
  }
  for (unsigned k = 0; k < 8; ++k) {
    if (!about.trace.uses(k)) continue;
    json["texels"].push_back(
        {{"index", about.trace.is_border(k) ? Json() : Json(about.trace.index(k))},
         {"weight", about.trace.weights[k] / 256.0},
         {"value", about.texel_values[k]}});
  }
  return json;
}

void print_sample(const Options& options, const Explanation& about, std::uint32_t bits,
                  const VoxelView& view, const Backend& backend) {
  const double value = result_value(about.result_type, bits);
  const std::string text = result_text(about.result_type, value);
  if (options.json) {
    Json json{{"value", number_json(about.result_type, value)},
              {"text", text},
              {"bits", bits},
              {"type", name_of(about.result_type)},
              {"real_value", real_value(view, about.descriptor, value)},
              {"backend", backend.is_gpu() ? "cuda" : "cpu"}};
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

}  // namespace

int run_info(const Options& options) {
  const Subject subject(options, BackendChoice::cpu);
  for (const Int3& at : options.voxels) {
    if (!contains(subject.view().dims(), at)) {
      refuse("{}: voxel {} is outside its {}", subject.path(), fmt::join(at, ","),
             dims_text(subject.view().dims()));
    }
  }
  Progress unwatched;
  const Summary summary = summarize(subject.view(), unwatched);
  subject.view().storage->check_intact();
  if (options.json) {
    print_json(info_json(subject, summary, options.voxels));
  } else {
    print_info(subject, summary, options.voxels);
  }
  return 0;
}

int run_sample(const Options& options) {
  Subject subject(options, options.backend);
  const Descriptor descriptor = subject.strict_sampling().descriptor;
  const std::vector<Float3> coordinates =
      options.at ? std::vector{*options.at} : read_coordinates(options.coordinates);
  Backends& backends = subject.engine.backends();
  backends.wait();
  if (const auto problem = texture_size_problem(subject.view().dims(), backends.best().limits())) {
    refuse("{}: cudaMalloc3DArray refuses it: {}", subject.path(), *problem);
  }
  const Backend* used = nullptr;
  const auto results = subject.engine.chosen_textures().use([&](const Texture& texture) {
    used = &texture.backend();
    return texture.backend().sample(texture, descriptor, coordinates);
  });
  subject.view().storage->check_intact();
  if (options.at) {
    print_sample(options, explain(subject.view(), descriptor, *options.at), results[0],
                 subject.view(), *used);
    return 0;
  }
  const auto type =
      static_cast<std::size_t>(result_type(texel_type(subject.view()), descriptor.read_mode));
  const DType dtype = std::array{DType::float32, DType::int32, DType::uint32}[type];
  subject.write_output(options,
                       encode_npy(std::as_bytes(std::span(results)), dtype, {std::ssize(results)}));
  return 0;
}

int run_launch(const Options& options) {
  VolumeLaunch settings{.loop = options.loop, .guarded = !options.unguarded};
  ParsedLaunch pasted;
  if (options.block) {
    settings.launch = {.block = *options.block, .grid = options.grid};
  } else {
    pasted = parse_launch(options.pasted_launch);
    settings.launch = {.block = pasted.launch.block, .grid = pasted.launch.grid};
  }
  Scheduler scheduler;
  Backends backends(options.backend, scheduler);
  backends.wait();
  const DeviceLimits limits = backends.best().limits();
  const KernelShape shape = settings.shape(options.extent);
  const Coverage coverage = analyse(shape, limits);
  const Launch nearest = nearest_valid(shape.launch, limits);
  const std::vector<std::pair<std::string_view, std::string>> counts{
      {"threads", thread_count_text(shape.launch)},
      {"idle_threads", count_text(coverage.idle_threads)},
      {"written", count_text(coverage.written)},
      {"unwritten", count_text(coverage.unwritten)},
      {"writes", count_text(coverage.writes)},
      {"stray_writes", count_text(coverage.stray_writes)}};
  if (options.json) {
    const Json json{{"valid", coverage.valid()},
                    {"problems", coverage.problems},
                    {"grid", shape.launch.grid},
                    {"block", shape.launch.block},
                    {"nearest_valid", {{"grid", nearest.grid}, {"block", nearest.block}}},
                    {"limits_from", limits.source},
                    {"notes", pasted.surprises}};
    // The counts go in as text, since they can be too large for the JSON library's integers.
    fmt::print("{{\n");
    for (const auto& [key, count] : counts) fmt::print("  \"{}\": {},\n", key, count);
    fmt::print("{}\n", json.dump(2).substr(2));
  } else {
    fmt::print("{} over {}: {}\n", launch_text(shape.launch), dims_text(shape.extent),
               coverage.valid() ? "valid" : "refused");
    for (const std::string& note : pasted.surprises) fmt::print("  {}\n", note);
    for (const auto& [key, count] : counts) fmt::print("  {:<14}{}\n", key, with_commas(count));
    for (const std::string& problem : coverage.problems)
      fmt::print("  problem       {}\n", problem);
    if (!coverage.valid()) fmt::print("  nearest valid {}\n", launch_text(nearest));
    fmt::print("  limits from   {}\n", limits.source);
  }
  require_valid(shape.launch, limits);
  return 0;
}

}  // namespace voxscope
