#include "tests/fuzz/targets.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/os/plugin.hpp"
#include "base/text.hpp"
#include "capture/diff/parting.hpp"
#include "capture/file/capture_version_1.hpp"
#include "capture/findings/findings.hpp"
#include "capture/reading/describe.hpp"
#include "capture/reading/items.hpp"
#include "capture/reading/repeats.hpp"
#include "engine/live/update.hpp"
#include "sampling/explain/explain.hpp"
#include "sampling/launch/coverage.hpp"
#include "sampling/launch/paste/pasted_launch.hpp"
#include "sampling/texture_source.hpp"
#include "scene/files/documents.hpp"
#include "serve/gate.hpp"
#include "serve/messages.hpp"
#include "volume/axes.hpp"
#include "volume/chunks/chunked_view.hpp"
#include "volume/chunks/remade.hpp"
#include "volume/chunks/whole.hpp"
#include "volume/labels/segmentation.hpp"
#include "volume/labels/tables.hpp"
#include "volume/readers/dicom/dicom_codecs.hpp"
#include "volume/readers/file_geometry.hpp"
#include "volume/readers/hdf5/hdf5_filters.hpp"
#include "volume/readers/numpy/npy_header.hpp"
#include "volume/readers/open.hpp"
#include "volume/readers/tiff/numbered_names.hpp"
#include "volume/readers/tiff/tiff_stack.hpp"

namespace voxscope::test {
namespace {

// Larger volumes would only slow the search.
constexpr std::int64_t most_bytes = 1 << 18;

void require(bool holds, const std::string& input) {
  if (!holds) throw std::logic_error("wrongly accepted: " + excerpt(input));
}

/// In a folder of its own, for readers that look beside the file.
class InputFile : Immovable {
 public:
  explicit InputFile(const std::string& content) {
    create_directories(folder_);
    std::ofstream(request.path, std::ios::binary) << content;
  }
  ~InputFile() {
    std::error_code ignored;
    remove_all(folder_, ignored);
  }

 private:
  Path folder_ = std::filesystem::temp_directory_path() / fmt::format("voxscope-fuzz-{}", getpid());
  Progress progress_;

 public:
  ReadRequest request{.path = folder_ / "input", .progress = &progress_};
};

/// Every voxel must lie in the storage, however the axes are then arranged.
void use(Volume stored, const std::string& input) {
  Progress unwatched;
  drop_unusable_geometry(stored);
  const auto check = [&](const Volume& volume) {
    const Layout& layout = volume.layout;
    require(layout.offset >= 0 && layout.offset + span_bytes(layout) <= volume.storage->size(),
            input);
    return volume;
  };
  if (span_bytes(stored.layout) > most_bytes) return;
  const Volume usual = check(arrange_axes(stored, "", unwatched));
  const Volume values = read_whole(blank_missing_values(stored), unwatched);
  check(arrange_axes(values, "", unwatched));
  if (!usual.segments.masks.empty())
    segmentation_of(with_masks_joined(usual, false, unwatched), 0, unwatched);
  const std::size_t pick = std::hash<std::string>()(input);
  const std::string roles = with_role(roles_of(usual.axes), pick % usual.axes.size(),
                                      axis_roles[pick / 64 % axis_roles.size()]);
  if (roles_problem(roles)) return;
  const Volume other = check(arrange_axes(stored, roles, unwatched));
  if (other.layout.components > 1) check(derive(other, Derived::magnitude, unwatched));
}

template <Volume (*Read)(const ReadRequest&)>
void try_reader(const std::string& input) {
  const InputFile file(input);
  use(Read(file.request), input);
}

/// Here, and not in a worker, so that the sanitizers see it.
void use_plan(const WorkerFormat& format, const InputFile& file, const std::string& input) {
  Plan plan = format.plan(file.request);
  const std::int64_t size = span_bytes(plan.volume.layout);
  if (size > most_bytes) return;
  if (plan.pieces.empty()) {
    if (plan.payloads.empty()) paint_runs(plan.volume, plan.runs, *file.request.progress);
    if (!plan.payloads.empty()) read_payload(plan.volume, plan.payloads, file.request);
    return use(plan.volume, input);
  }
  plan.grid.check();
  require(plan.grid.bytes() == size && plan.grid.count() % std::ssize(plan.pieces) == 0, input);
  for (std::int64_t chunk = 0; chunk < plan.grid.count(); ++chunk) {
    const Piece& piece = plan.piece_of(chunk);
    ByteBuffer values(
        static_cast<std::size_t>(product_of(plan.grid.lengths_of(chunk)) * plan.grid.value_size));
    if (!piece.file.empty())
      format.open(piece.file, piece.dataset)->decode(piece, plan.grid, chunk, values);
  }
  plan.volume.storage = allocate(size);
  use(plan.volume, input);
}

auto try_plugin(const char* name) {
  return [name](const std::string& input) {
    use_plan(plugin<WorkerFormat>(name), InputFile(input), input);
  };
}

/// The XML, beside a sound HDF5 file.
void try_bigdataviewer(const std::string& input) {
  const InputFile file(input);
  create_symlink(
      Path(VOXSCOPE_SOURCE_DIR) / "tests/data/ordinary-files/bigdataviewer-uint16/views.h5",
      file.request.path.parent_path() / "views.h5");
  use_plan(plugin<WorkerFormat>("hdf5"), file, input);
}

void use_store(const ReadRequest& request, const std::string& input) {
  const std::optional<Volume> volume = read_zarr(request);
  if (!volume) refuse("it is no store");
  const ChunkGrid& grid = chunks_of(*volume->storage)->grid();
  if (std::max(grid.bytes(), grid.chunk_bytes()) > most_bytes || grid.count() > 64) return;
  const Volume arranged = arrange_axes(*volume, "", *request.progress);
  if (arranged.storage->is_in_chunks()) ChunkedView::levels_of(arranged.view());
  use(read_whole(*volume, *request.progress), input);
}

/// The files of a store, each as its key, a line break, its bytes and then "@@".
void try_zarr(const std::string& input) {
  InputFile file("");
  file.request.path.replace_filename("store");
  create_directory(file.request.path);
  for (std::size_t at = 0, end = 0; (end = input.find("@@", at)) != std::string::npos;
       at = end + 2) {
    std::string_view bytes = std::string_view(input).substr(at, end - at);
    const std::string key(bytes.substr(0, bytes.find('\n')));
    bytes.remove_prefix(std::min(key.size() + 1, bytes.size()));
    if (key.starts_with('/') || key.find("..") != std::string::npos) continue;
    std::error_code ignored;
    create_directories((file.request.path / key).parent_path(), ignored);
    std::ofstream(file.request.path / key, std::ios::binary) << bytes;
  }
  use_store(file.request, input);
}

void try_zipped_zarr(const std::string& input) { use_store(InputFile(input).request, input); }

void try_npy_header(const std::string& text) {
  const NpyHeader header = parse_npy_header(text);
  require(header.data_offset <= std::ssize(text) && span_bytes(describe_npy(header).layout) > 0,
          text);
}

/// A filter, the size of a value, a method, and then the chunk.
void try_hdf5_filter(const std::string& input) {
  if (input.size() < 3) return;
  const auto byte = [&](std::size_t i) { return static_cast<std::uint8_t>(input[i]); };
  const hdf5::ChunkFilter& filter = hdf5::filters()[byte(0) % hdf5::filters().size()];
  filter.unpack(std::as_bytes(std::span(input)).subspan(3),
                std::array<unsigned, 5>{0, 0, byte(1), 0, byte(2)});
}

/// DICOM's compressed pixels: the count of frames, and then their fragments.
void try_fragments(const std::string& input) {
  if (input.empty()) return;
  const auto frames =
      dicom::compressed_frames(std::as_bytes(std::span(input)).subspan(1), 1 + (input[0] & 7));
  dicom::decode_rle(frames[0][0], {.columns = 7, .rows = 6, .dtype = DType::int16});
}

/// A name on each line.
void try_names(const std::string& input) {
  std::vector<Path> files;
  for (const std::string_view line : words(input, "\n")) {
    if (files.empty() || name_pattern(line) == name_pattern(files[0])) files.emplace_back(line);
  }
  if (files.empty()) return;
  const NumberedFiles found = arrange_by_numbers(files);
  TiffStack stack{.lengths = found.lengths};
  require(stack.wanted_pages() == std::ssize(files) && found.files.size() == files.size(), input);
}

void try_scene(const std::string& text) {
  const std::string saved = scene_to_json(scene_from_json(text));
  require(scene_to_json(scene_from_json(saved)) == saved, text);
}

void try_preferences(const std::string& text) {
  const std::string saved = preferences_to_json(preferences_from_json(text));
  require(preferences_to_json(preferences_from_json(saved)) == saved, text);
}

void try_label_table(const std::string& text) { require(!parse_label_table(text).empty(), text); }

void try_caret_labels(const std::string& xml) {
  Volume volume;
  read_caret_labels(xml, volume);
}

void try_launch(const std::string& text) {
  const PastedLaunch pasted = read_launch(text, {100, 30, 7});
  if (!pasted.launch) refuse("{}", pasted.problem);
  const Launch launch = *pasted.launch;
  const Coverage coverage =
      analyse({.extent = {100, 30, 7}, .launch = launch, .guarded = false}, {});
  require(read_launch(launch_text(launch), {1, 1, 1}).launch == launch &&
              coverage.written + coverage.unwritten == 21000 &&
              launch_problems(nearest_valid(launch, {}), {}).empty(),
          text);
}

/// From a capture's index, decompressed. Its pieces are made up, and its checksum is made right.
template <class Reading>
std::shared_ptr<const Storage> capture_with(const std::string& index) try {
  capture::FileWriter writer;
  Reading wire(index);
  std::vector<std::array<std::uint64_t, 2>> pieces;
  for (wire.whole(pieces); !wire.is_at_end();) {
    capture::Record record;
    wire.whole(record);
    writer.add(record);
  }
  for (const auto& [hash, size] :
       std::span(pieces).first(std::min<std::size_t>(pieces.size(), 16))) {
    const std::array<std::uint32_t, 4> words{marker, 0x7FFFFFFF, 0x3F800000, 0};
    std::string bytes(4096, 0);
    for (std::size_t i = 0; i < 1024; ++i)
      std::memcpy(&bytes[4 * i], &words[hash >> (i / 2 % 63) & 3], 4);
    writer.add(capture::MemoryPiece{hash, bytes});
  }
  const std::string file = std::move(writer).finish();
  return volume_of_bytes({std::ssize(file), 1, 1}, DType::uint8, std::as_bytes(std::span(file)))
      .storage;
} catch (const GarbledBytes& error) {
  refuse("{}", error.what());
}

template <class Reading>
void try_capture(const std::string& index) {
  using namespace capture;
  const Capture opened(capture_with<Reading>(index));
  for (const Event& event : opened.events) summary_of(opened, event);
  Progress progress;
  for (const Finding& finding : examine(opened, progress).findings)
    require(finding.event < opened.events.size(), index);
  for (std::size_t event = 0; event < opened.events.size(); ++event) {
    for (const Item& item : items_of(opened, event)) {
      for (const TracedFetch& fetch : fetches_of(opened, item))
        fetch_text(fetch, opened.texture(item.use.texture));
      if (item.use.after == 0 || opened.memory(item.use.memory).size > most_bytes) continue;
      const Volume volume = read_dataset(opened, dataset_key(event, item, Moment::after));
      check_dims(volume.layout.dims);
      require(volume.layout.offset + span_bytes(volume.layout) <= volume.storage->size(), index);
    }
  }
  for (const Repeat& repeat : repeats_in(opened))
    require(repeat.end() <= opened.events.size(), index);
  static const std::shared_ptr<const Capture> example = open_capture(std::string(example_path));
  compare_runs(opened, opened, 0, progress);
  compare_runs(opened, *example, 0, progress);
}

void try_live_message(const std::string& packet) {
  const auto [message, text] = live::parse_message(packet);
  require(message.layer < live::most_layers && text.size() <= live::longest_text, packet);
}

/// From a slot's description. No voxel that it names may lie outside the bytes that were sent.
void try_live_array(const std::string& bytes) {
  live::Description description;
  bytes.copy(reinterpret_cast<char*>(&description), sizeof description);
  live::DescribedArray array = live::parse_description(description);
  if (array.sent_bytes > most_bytes) return;
  array.volume.storage = allocate(array.sent_bytes * (array.is_bfloat16 ? 2 : 1));
  Progress progress;
  const Volume volume = arrange(array.volume, {}, progress);
  std::vector<Layout> layouts = volume.coarser_levels.value_or(std::vector<Layout>());
  layouts.push_back(volume.layout);
  for (const Layout& layout : layouts)
    require(layout.offset + span_bytes(layout) <= volume.storage->size(), bytes);
  if (!array.sampler) return;
  const TextureData data = texture_data(*array.sampler, {.volume = &volume});
  explain(data, resolve_single_fetch(*array.sampler, data.shown()).descriptor, {});
}

void try_page_message(const std::string& text) {
  const serve::PageMessage message = serve::parse_page_message(text);
  if (const auto* size = std::get_if<serve::from_page::Size>(&message))
    require(size->width > 0 && size->height > 0 &&
                size->height <= serve::most_pixels / size->width && size->density > 0,
            text);
}

/// Host, a line break, and Origin.
void try_page_request(const std::string& text) {
  static const serve::Gate gate({});
  std::string_view rest = text;
  const std::string host(take_line(rest));
  if (!gate.admits({.host = host, .origin = std::string(rest)})) refuse("not admitted");
  const std::string name = lower_case(host.substr(host.starts_with('[') ? 1 : 0));
  require(name.starts_with("localhost") || name.starts_with("127.0.0.1") || name.starts_with("::1"),
          text);
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static const auto targets = std::to_array<FuzzTarget>({
      {"npy-header", try_npy_header},
      {"npy", try_reader<read_npy>},
      {"nifti", try_reader<read_nifti>},
      {"mrc", try_reader<read_mrc>},
      {"mgh", try_reader<read_mgh>},
      {"netcdf", try_reader<read_netcdf>},
      {"vtk", try_reader<read_vtk>},
      {"vti", try_reader<read_vti>},
      {"npz", try_plugin("npz")},
      {"nrrd", try_plugin("nrrd")},
      {"metaimage", try_plugin("metaimage")},
      {"tiff", try_plugin("tiff")},
      {"dicom", try_plugin("dicom")},
      {"segments", try_plugin("dicom")},
      {"slicer", try_plugin("nrrd")},
      {"hdf5", try_plugin("hdf5")},
      {"bigdataviewer", try_bigdataviewer},
      {"n5", try_zarr},
      {"zarr", try_zarr},
      {"zarr-zip", try_zipped_zarr},
      {"fragments", try_fragments},
      {"hdf5-filter", try_hdf5_filter},
      {"names", try_names},
      {"scene", try_scene},
      {"preferences", try_preferences},
      {"label-table", try_label_table},
      {"caret", try_caret_labels},
      {"launch", try_launch},
      {"capture", try_capture<capture::IndexWire<false>>},
      {"capture-1", try_capture<Version1Wire>},
      {"live-message", try_live_message},
      {"live-array", try_live_array},
      {"page-message", try_page_message},
      {"page-request", try_page_request},
  });
  return targets;
}

const FuzzTarget& fuzz_target(std::string_view name) {
  const auto found = std::ranges::find(fuzz_targets(), name, &FuzzTarget::name);
  if (found == fuzz_targets().end()) throw std::invalid_argument(fmt::format("no target {}", name));
  return *found;
}

}  // namespace voxscope::test
