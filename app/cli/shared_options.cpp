#include "app/cli/shared_options.hpp"

#include "capture/capture.hpp"
#include "scene/files/documents.hpp"
#include "volume/chunks/cache.hpp"
#include "volume/labels/tables.hpp"

namespace voxscope {
namespace {

/// Options that describe a file are about the first, and about others with its ending. A layout is
/// about the files without a header, if there are any.
std::vector<Source> sources_of(const std::vector<std::string>& files, const Source& described) {
  const bool has_headerless =
      described.raw && files.size() > 1 && std::ranges::any_of(files, is_headerless);
  std::vector<Source> sources;
  for (const std::string& file : files) {
    const bool is_like_first = Path(file).extension() == Path(files[0]).extension();
    Source& source = sources.emplace_back(is_like_first ? described : Source{});
    source.path = file;
    if (has_headerless)
      source.raw = is_headerless(file) && !is_label_table_path(file) ? described.raw : std::nullopt;
  }
  return sources;
}

void check_kind(const VolumeOptions& options) {
  const SamplerOptions& given = options.sampler;
  const TextureKind kind = given.kind.value_or(TextureKind::array_3d);
  const bool has_mip_options = !options.mip_files.empty() || given.mip_filter || given.lod ||
                               given.lod_bias || given.lod_clamp;
  if (has_mip_options && !is_mipmapped(kind))
    refuse_usage("the --mip and --lod options need --kind mipmapped-2d or mipmapped-3d");
  if (given.pitch && kind != TextureKind::pitch_2d) refuse_usage("--pitch needs --kind pitch2d");
}

}  // namespace

void add_descriptor_options(const OptionGroup& add, SamplerOptions& sampler) {
  add.choice<Filter>("--filter", sampler.filter, "filterMode");
  add.value("--address", "MODE[,MODE,MODE]", sampler.address, read_address,
            "addressMode: wrap, clamp, mirror or border");
  add.choice<ReadMode>("--read-mode", sampler.read_mode,
                       "readMode; by default whichever the filter needs");
  add.value("--border", "VALUE[,...]", sampler.border, list_up_to(4, read_argument),
            "borderColor: one for each channel, or one for all");
}

void add_mipmap_options(const OptionGroup& add, SamplerOptions& sampler) {
  add.choice<Filter>("--mip-filter", sampler.mip_filter, "mipmapFilterMode");
  add.value("--lod-bias", "LEVELS", sampler.lod_bias, read_finite, "mipmapLevelBias");
  add.value("--lod-clamp", "MIN,MAX", sampler.lod_clamp, list_of<2>(read_finite),
            "minMipmapLevelClamp and maxMipmapLevelClamp");
}

void add_shared_options(CLI::App& app, VolumeOptions& options, CommandSetup::Files& files) {
  const OptionGroup sampling(app, "SAMPLING");
  sampling.choice<BackendChoice>("--backend", options.backend, "Where to sample");
  add_descriptor_options(sampling, options.sampler);
  sampling.flag("--normalized", options.sampler.normalized, "normalizedCoords");
  sampling.value("--block", "x,y,z", options.block, read_dim3, "Threads in a block");
  sampling.value("--grid", "x,y,z", options.grid, read_dim3,
                 "Blocks in the grid; by default just enough");

  const OptionGroup add(app, "KIND OF TEXTURE");
  add.value("--kind", "KIND", options.sampler.kind, read_name<TextureKind>,
            fmt::format("{}", fmt::join(names_of<TextureKind>, ", ")));
  add.value("--channels", "1|2|4", options.sampler.channels, between(1, 4),
            "In a texel; with --kind, by default as many as the file has");
  add.value("--pitch", "BYTES", options.sampler.pitch, between<std::int64_t>(1, max_dim3),
            "Of pitch2d; by default cudaMallocPitch's");
  add.add(
         "--mip", "FILE",
         [&options](const std::string& file) {
           options.mip_files.push_back(source_path_for(file));
         },
         "The next mipmap level; may be repeated. Without it, the levels are built")
      .repeatable();
  add_mipmap_options(add, options.sampler);
  add.value("--lod", "LEVEL", options.sampler.lod, read_finite,
            "The level of detail, where no coordinate gives it");

  const OptionGroup file(app, "FILE");
  file.value("--frame", "N", options.frame, read_number<std::int64_t>,
             "Of a 4D volume or a series, from 0");
  file.add(
          "--component", "N|magnitude|phase",
          [&options](const std::string& text) { read_component(text, options); },
          "Colour or channel, from 0; or what to show of complex numbers or vectors")
      .repeatable();
  file.text("--dataset", "PATH", files.dataset, "One of several arrays, images or DICOM series");
  file.value("--axes", "LETTERS", options.axes, read_roles,
             "The roles of an array's axes, slowest first, from n t c z y x");
  file.value("--level", "N", options.level, between(0, 63),
             "Of a pyramid, where 0 is the finest and the default");
  file.add(
      "--cache", "MIB",
      [](const std::string& text) {
        cache::set_budget(between<std::int64_t>(16, 1 << 30)(text) << 20);
      },
      "Memory for decoded chunks; by default half of this machine's");
  file.flag("--connect", options.may_connect, "Let a scene read from the URLs that it names");

  const OptionGroup raw(app, "HEADERLESS FILES");
  raw.add(
      "--dims", "x,y,z",
      [&files](const std::string& text) {
        files.raw.dims = sizes_of(read_number<std::int64_t>)(text);
        files.has_dims = true;
      },
      "Voxels along each axis");
  raw.value("--dtype", "NUMPY_NAME", files.dtype, read_name<DType>,
            "uint8, int16, float32 and so on");
  raw.choice<ByteOrder>("--byte-order", files.raw.byte_order, "Little by default");
  raw.value("--offset", "BYTES", files.raw.offset, read_size, "To skip at the start");
  raw.choice<AxisOrder>("--axis-order", files.raw.axis_order,
                        "From fastest to slowest in the file");
  raw.value("--row-pitch", "BYTES", files.raw.row_pitch, read_size, "From one row to the next");
  raw.value("--slice-pitch", "BYTES", files.raw.slice_pitch, read_size,
            "From one slice to the next");
  raw.value("--record-stride", "BYTES", files.raw.record_stride, read_size, "The size of a struct");
  raw.value("--field-offset", "BYTES", files.raw.field_offset, read_size,
            "Of the field in that struct");
  raw.value("--frames", "N", files.raw.frames, read_size, "Volumes one after another");
  raw.flag("--allow-extra-bytes", files.raw.allow_extra_bytes,
           "Accept a file that is longer than described");
}

void finish_shared_options(VolumeOptions& options, CommandSetup::Files files) {
  const bool is_raw = files.has_dims && files.dtype;
  if (!is_raw && (files.has_dims || files.dtype || files.raw != RawLayout{}))
    refuse_usage("a headerless file needs both --dims and --dtype");
  if (files.dtype) files.raw.dtype = *files.dtype;
  std::vector<std::string>& paths = files.paths;
  if (paths.empty() && (is_raw || !files.dataset.empty()))
    refuse_usage("--dims and --dataset describe a FILE, and none is given");
  if (files.second && paths.empty()) paths = {Source{}.path};
  if (files.second) paths.push_back(source_path_for(*files.second));
  options.sources = sources_of(paths, {.dataset = files.dataset,
                                       .raw = is_raw ? std::optional(files.raw) : std::nullopt,
                                       .axes = options.axes.value_or(""),
                                       .level = options.level.value_or(0)});
  if (files.second) {
    options.second = options.sources.back();
    options.sources.pop_back();
  }
  if (options.sampler.kind || paths.empty() ||
      !(is_scene_path(paths[0]) || capture::is_capture_path(paths[0])))
    check_kind(options);
}

}  // namespace voxscope
