#include "app/cli/shared_options.hpp"
#include "app/cli/subject.hpp"
#include "base/os/process.hpp"
#include "capture/reading/describe.hpp"
#include "capture/reading/items.hpp"
#include "replay/edits.hpp"
#include "replay/questions.hpp"
#include "replay/recompiled.hpp"
#include "volume/writers.hpp"

namespace voxscope {
namespace {

using namespace capture;
using namespace replay;

struct ReplayOptions : VolumeOptions {
  std::size_t event = 0;
  TypedArguments arguments;
  std::optional<int> texture;
  std::optional<bool> normalized;
  std::optional<std::int64_t> shared_bytes;
  Path source;
  std::string dataset;
  Path output;
  std::optional<std::int64_t> writers;
  bool json = false;
};

void edit_samplers(const ReplayOptions& options, const Capture& capture, const SavedLaunch& launch,
                   KernelCall& call) {
  const SamplerOptions& given = options.sampler;
  if (!given.filter && !given.address && !given.read_mode && given.border.empty() &&
      !given.mip_filter && !given.lod_bias && !given.lod_clamp && !options.normalized)
    return;
  bool has_any = false;
  for (std::size_t i = 0; i < launch.textures.size(); ++i) {
    const TextureObject& texture = launch.textures[i];
    if (texture.is_surface || (options.texture && capture.label(texture.id) !=
                                                      fmt::format("texture {}", *options.texture)))
      continue;
    has_any = true;
    Sampler sampler = sampler_of(capture, texture);
    given.apply_to(sampler);
    sampler.normalized = options.normalized.value_or(texture.descriptor.normalized);
    call.descriptors[i] = descriptor_for(sampler, texture);
  }
  if (!has_any)
    refuse("event {} has no such texture for the sampler's options to change", options.event);
}

KernelCall edited_call(const ReplayOptions& options, const Capture& capture,
                       const SavedLaunch& launch) {
  KernelCall call = launch.call;
  call.grid = options.grid.value_or(call.grid);
  call.block = options.block.value_or(call.block);
  call.shared_bytes = options.shared_bytes.value_or(call.shared_bytes);
  call.arguments = edited_arguments(capture, options.event, options.arguments);
  require_valid({call.grid, call.block}, {});
  edit_samplers(options, capture, launch, call);
  return call;
}

std::string npy_of(const Volume& volume) {
  const Layout& layout = volume.layout;
  const auto [width, height, depth] = layout.dims;
  const std::int64_t size = size_of(layout.dtype) * layout.components;
  std::string values;
  for (std::int64_t index = 0; index < voxel_count(layout.dims); ++index) {
    const Int3 at = voxel_at(layout.dims, index);
    const std::int64_t offset = layout.offset + at[0] * layout.stride[0] +
                                at[1] * layout.stride[1] + at[2] * layout.stride[2];
    const std::int64_t run = layout.stride[0] == size ? width : 1;
    values += volume.storage->text().substr(static_cast<std::size_t>(offset),
                                            static_cast<std::size_t>(run * size));
    index += run - 1;
  }
  std::vector<std::int64_t> shape{depth, height, width};
  if (layout.components > 1) shape.push_back(layout.components);
  return encode_npy(std::as_bytes(std::span(values)), layout.dtype, shape);
}

Span element_of(const Shape& shape, std::int64_t index) {
  const Layout& layout = shape.layout;
  if (index >= voxel_count(layout.dims))
    refuse("--writers: that dataset has only {}", amount(voxel_count(layout.dims), "element"));
  const std::int64_t offset = VoxelView{.layout = layout}.byte_offset(voxel_at(layout.dims, index));
  return {offset, offset + shape.value_size()};
}

struct Replayed {
  std::string why_unfaithful;
  std::string fix;
  std::vector<ChangedBytes> changes;
  std::optional<std::vector<WritingThread>> writers;
};

Json json_of(const ReplayOptions& options, const SavedLaunch& launch, const KernelCall& call,
             const Replayed& result) {
  Json json{{"event", options.event},
            {"kernel", launch.kernel.name},
            {"grid", call.grid},
            {"block", call.block},
            {"faithful", result.why_unfaithful.empty()},
            {"why", result.why_unfaithful.empty() ? Json() : Json(result.why_unfaithful)},
            {"differences", Json::array()},
            {"fix", result.fix}};
  for (const auto& [memory, bytes, first] : result.changes)
    json["differences"].push_back(
        {{"memory", launch.memories[memory].label}, {"bytes", bytes}, {"first_byte", first}});
  if (!result.writers) return json;
  json["writers"] = Json::array();
  for (const auto& [number, it] : *result.writers) {
    json["writers"].push_back({{"block", it.block}, {"thread", it.thread}});
    if (!it.place.empty()) json["writers"].back()["source"] = it.place;
  }
  return json;
}

std::string text_of(const ReplayOptions& options, const SavedLaunch& launch, const KernelCall& call,
                    const Replayed& result) {
  std::string text = fmt::format(
      "{}{}\n{}\n", short_name(launch.kernel.name), launch_text({call.grid, call.block}),
      result.why_unfaithful.empty() ? "Every output equals the recorded one, bit for bit."
                                    : result.why_unfaithful);
  for (const auto& [memory, bytes, first] : result.changes)
    text += fmt::format("  {}: {} from byte {} on\n", launch.memories[memory].label,
                        amount(bytes, "byte"), counted(first));
  if (result.writers) {
    text += fmt::format("Element {} is written by {}.\n", options.writers.value(),
                        amount(std::ssize(*result.writers), "thread"));
    for (const auto& [number, it] : *result.writers)
      text += fmt::format("  block ({}), thread ({})  {}\n", fmt::join(it.block, ", "),
                          fmt::join(it.thread, ", "), it.place);
  }
  return result.fix.empty() ? text : text + "\n" + result.fix;
}

int run_replay(const ReplayOptions& options) {
  const std::string& path = options.sources[0].path;
  const std::shared_ptr<const Capture> capture = open_capture(path);
  Replayer replayer(options.writers.has_value());
  const Progress unwatched;
  SavedLaunch saved = prepared_launch(capture, options.event, replayer, unwatched);
  KernelCall call = edited_call(options, *capture, saved);
  if (!options.dataset.empty() && options.output.empty() && !options.writers)
    refuse_usage("--dataset needs -o or --writers");
  const std::optional<Item> item =
      options.dataset.empty() ? std::nullopt
                              : std::optional(find_dataset(*capture, options.dataset).first);
  if (item && (!saved.index_of(item->use.memory) || item->event != options.event))
    refuse("{} is not a saved dataset of event {}", options.dataset, options.event);

  if (!options.source.empty())
    saved = recompiled(std::move(saved), options.source, replayer, unwatched);
  call.handles = saved.call.handles;
  const auto launch = std::make_shared<const SavedLaunch>(std::move(saved));
  const std::optional<std::size_t> shown = launch->index_of(item ? item->use.memory : 0);
  const Outcome outcome = replayer.run(launch, call, all_results(*launch), unwatched);
  Replayed result{.why_unfaithful = why_unfaithful(*capture, options.event, *launch, outcome),
                  .fix = fix_text(*capture, options.event, *launch, call, options.arguments),
                  .changes = differences(*capture, *launch, outcome)};
  const bool is_edited = !result.fix.empty() || !options.source.empty();
  if (is_edited && !result.changes.empty())
    result.why_unfaithful = "With that edit, the output differs from the recorded one.";
  if (!outcome.failure.empty()) {
    if (is_edited) result.why_unfaithful = fmt::format("With that edit, {}.", outcome.failure);
  } else if (item && shown) {
    if (!options.output.empty())
      write_file(options.output, npy_of(volume_of(*capture, *item, outcome.results[*shown])),
                 options.with_named_files({options.source}));
    if (options.writers)
      result.writers = writers_of(
          replayer, launch, call, *shown,
          element_of(shape_of(*capture, item->event, item->use), *options.writers), unwatched);
  }
  if (!outcome.failure.empty()) tell(an_error(Code::launch, "in the replay, {}", outcome.failure));
  options.json ? print_json(json_of(options, *launch, call, result))
               : fmt::print("{}", printable(text_of(options, *launch, call, result)));
  return outcome.failure.empty() ? 0 : exit_refused;
}

}  // namespace

void declare_replay(CommandSetup& add) {
  auto& options = add.runs<ReplayOptions>(run_replay);
  add.file("CAPTURE", "A .vxcap file, whose code this runs on the GPU").required();
  add.value("--event", "N", options.event, read_number<std::size_t>,
            "The launch, as `report` numbers it")
      .required();
  add.value("--grid", "x,y,z", add.volume.grid, read_dim3, "Another grid");
  add.value("--block", "x,y,z", add.volume.block, read_dim3, "Another block");
  add.value("--shared-bytes", "N", options.shared_bytes, between<std::int64_t>(0, 1 << 30),
            "Another size of dynamic shared memory");
  add.add(
         "--set", "INDEX=VALUE",
         [&options](const std::string& text) {
           const std::size_t sign = text.find('=');
           if (sign == std::string::npos) throw std::invalid_argument("of the form INDEX=VALUE");
           options.arguments[text.substr(0, sign)] = text.substr(sign + 1);
         },
         "Another argument, counting from 0; INDEX+BYTE is a member of a struct. May be repeated")
      .repeatable();
  add.text("--source", "FILE.cu", options.source, "Compile this, and run it in the kernel's place");
  add_descriptor_options(add, add.volume.sampler);
  add_mipmap_options(add, add.volume.sampler);
  add.toggle(
      "--normalized,!--unnormalized", [&options](bool is_on) { options.normalized = is_on; },
      "normalizedCoords");
  add.value("--texture", "N", options.texture, between(1, INT32_MAX),
            "The one that those settings are for; by default all");
  const Option dataset = add.text("--dataset", "KEY", options.dataset,
                                  "One of the event's, as `report --json` names them");
  add.output(options.output, "OUT.npy", {".npy"}, "Save that memory as the replay leaves it")
      .needs(dataset);
  add.value("--writers", "INDEX", options.writers, read_size,
            "List the threads that write its element with this flat index")
      .needs(dataset);
  add.flag("--json", options.json, "Print JSON");
}

}  // namespace voxscope
