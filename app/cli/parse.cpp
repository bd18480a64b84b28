#include <algorithm>

#include "app/cli/adder.hpp"
#include "app/cli/figure_options.hpp"
#include "app/cli/sampler_options.hpp"
#include "app/cli/subject.hpp"
#include "base/os/process.hpp"
#include "base/text.hpp"
#include "scene/files/documents.hpp"
#include "volume/chunks/cache.hpp"
#include "volume/labels/tables.hpp"

namespace voxscope {
namespace {

using namespace option_values;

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

class CommandLine {
 public:
  CommandLine() {
    options_.command = run_window;
    app_.set_version_flag("--version", "voxscope " VOXSCOPE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "FILE is a volume, a folder of DICOM or TIFF slices, a Zarr store, a URL (http, https or "
        "s3), a scene (.json), a capture (.vxcap) or builtin:NAME.");
    add_window();
    add_info();
    add_sample();
    add_images();
    add_figure();
    add_diff();
    add_stats();
    add_launch();
    add_capture();
    add_others();
  }

  /// Empty if there is nothing more to do than exit with `status`.
  std::optional<Options> parse(int argc, const char* const* argv, int& status) {
    try {
      // The program's words are its own, so CLI11 must not see them.
      const std::span words(argv, static_cast<std::size_t>(argc));
      const auto dashes = argc > 1 && std::string_view(argv[1]) == "capture"
                              ? std::ranges::find(words, std::string_view("--"))
                              : words.end();
      if (dashes != words.end()) options_.program.assign(dashes + 1, words.end());
      app_.parse(static_cast<int>(dashes - words.begin()), argv);
      finish();
      return options_;
    } catch (const CLI::ParseError& error) {
      status = app_.exit(error) == 0 ? 0 : exit_usage;
      return std::nullopt;
    }
  }

 private:
  void finish() {
    const bool is_raw = has_dims_ && dtype_;
    if (!is_raw && (has_dims_ || dtype_ || raw_ != RawLayout{}))
      throw CLI::ValidationError("a headerless file needs both --dims and --dtype");
    if (dtype_) raw_.dtype = *dtype_;
    if (files_.empty() && (is_raw || !dataset_.empty()))
      throw CLI::ValidationError("--dims and --dataset describe a FILE, and none is given");
    const bool is_comparing = compared_.has_value();
    if (is_comparing && files_.empty()) files_ = {Source{}.path};
    if (is_comparing) files_.push_back(source_path_for(*compared_));
    if (labels_) files_.push_back(source_path_for(*labels_));
    options_.sources = sources_of(files_, {.dataset = dataset_,
                                           .raw = is_raw ? std::optional(raw_) : std::nullopt,
                                           .axes = options_.axes.value_or(""),
                                           .level = options_.level.value_or(0)});
    if (is_comparing) {
      options_.compare = options_.sources.back();
      options_.sources.pop_back();
    }
    if (labels_) {
      options_.labels = options_.sources.back();
      options_.sources.pop_back();
      options_.labels->dataset = labels_dataset_;
    }
    if (options_.command == run_capture && options_.program.empty())
      throw CLI::ValidationError(
          "capture needs a program after --, as in: voxscope capture -- ./a.out");
    if (options_.command == run_sample && options_.at.empty() && options_.coordinates.empty())
      throw CLI::RequiredError("--at or --coords");
    if (options_.command == run_launch && !options_.block && options_.pasted_launch.empty())
      throw CLI::RequiredError("--block or --paste");
    if (options_.kind || files_.empty() || !is_scene_path(files_[0]))
      check_kind(options_.kind.value_or(TextureKind::array_3d));
  }

  void check_kind(TextureKind kind) const {
    const Options& given = options_;
    const bool has_mip_options = !given.mip_files.empty() || given.mip_filter || given.lod ||
                                 given.lod_bias || given.lod_clamp;
    if (has_mip_options && !is_mipmapped(kind))
      throw CLI::ValidationError(
          "the --mip and --lod options need --kind mipmapped-2d or mipmapped-3d");
    if (given.pitch && kind != TextureKind::pitch_2d)
      throw CLI::ValidationError("--pitch needs --kind pitch2d");
  }

  CLI::App& bare_command(const std::string& name, const std::string& help,
                         int (*run)(const Options&)) {
    return *app_.add_subcommand(name, help)->callback([this, run] { options_.command = run; });
  }

  CLI::App& command(const std::string& name, const std::string& help, int (*run)(const Options&)) {
    CLI::App& added = bare_command(name, help, run);
    add_shared(added);
    return added;
  }

  CLI::Option* add_file(CLI::App& app, const std::string& name = "FILE",
                        const std::string& help = "The volume") {
    return Adder(app, "POSITIONALS")
        .add(
            name, "", [this](const std::string& file) { files_.push_back(source_path_for(file)); },
            help);
  }

  void add_shared(CLI::App& app) {
    add_sampler_options(app, options_);
    add_kind_options(app, options_);

    const Adder file(app, "FILE");
    file.value("--frame", "N", options_.frame, read_number<std::int64_t>, "Of a 4D volume, from 0");
    file.add(
            "--component", "N|magnitude|phase",
            [this](const std::string& text) { read_component(text, options_); },
            "Colour or channel, from 0; or what to show of complex numbers or vectors")
        ->take_all();
    file.text("--dataset", "PATH", dataset_, "One of several arrays, images or DICOM series");
    file.value("--axes", "LETTERS", options_.axes, read_roles,
               "The roles of an array's axes, slowest first, from n t c z y x");
    file.value("--level", "N", options_.level, between(0, 63),
               "Of a pyramid, where 0 is the finest and the default");
    file.value(
        "--cache", "MIB", options_.cache_bytes,
        [](const std::string& text) { return between<std::int64_t>(16, 1 << 30)(text) << 20; },
        "Memory for decoded chunks; by default half of this machine's");
    file.flag("--connect", options_.may_connect, "Let a scene read from the URLs that it names");

    const Adder raw(app, "HEADERLESS FILES");
    raw.add(
        "--dims", "x,y,z",
        [this](const std::string& text) {
          raw_.dims = sizes_of(read_number<std::int64_t>)(text);
          has_dims_ = true;
        },
        "Voxels along each axis");
    raw.value("--dtype", "NUMPY_NAME", dtype_, read_name<DType>, "uint8, int16, float32 and so on");
    raw.choice<ByteOrder>("--byte-order", raw_.byte_order, "Little by default");
    raw.value("--offset", "BYTES", raw_.offset, read_size, "To skip at the start");
    raw.choice<AxisOrder>("--axis-order", raw_.axis_order, "From fastest to slowest in the file");
    raw.value("--row-pitch", "BYTES", raw_.row_pitch, read_size, "From one row to the next");
    raw.value("--slice-pitch", "BYTES", raw_.slice_pitch, read_size, "From one slice to the next");
    raw.value("--record-stride", "BYTES", raw_.record_stride, read_size, "The size of a struct");
    raw.value("--field-offset", "BYTES", raw_.field_offset, read_size,
              "Of the field in that struct");
    raw.value("--frames", "N", raw_.frames, read_size, "Volumes one after another");
    raw.flag("--allow-extra-bytes", raw_.allow_extra_bytes,
             "Accept a file that is longer than described");
  }

  void add_window() {
    const Adder add(app_, "WINDOW");
    CLI::Option* files = add_file(
        app_, "FILE",
        "Each is a layer, and the first sets the views. A table of label names follows its volume");
    add.text("--lesson", "NAME", options_.lesson, "Start with a lesson")
        ->excludes(files->expected(1, -1)->allow_extra_args()->take_all());
    add.value("--screenshot", "OUT.png", options_.screenshot, ending_in({".png"}),
              "Save the settled window and exit");
    add.flag("--watch", options_.watch, "Reload when the file is rewritten");
    add.text("--compare", "FILE", compared_, "Show the difference from a second volume");
    add.choice<Arrangement>("--view", options_.arrangement, "The arrangement of views");
    add.choice<Workspace>("--workspace", options_.workspace,
                          "By default, the one last used for such files");
    add.value("--size", "W,H", options_.size, read_pixels, "Of the window, before scaling");
    add.value("--scale", "FACTOR", options_.scale, between(0.5, 4.0), "Of text and controls");
    add.text("--report", "FILE", options_.report,
             "Keep a list of controls, their places and texts here, for scripts");
    add.flag("--live", options_.is_live, "Take arrays from the show() that starts it")
        ->excludes(files, "--lesson", "--screenshot", "--compare");
    add_shared(app_);
  }

  void add_info() {
    CLI::App& info = command("info", "Describe a volume", run_info);
    add_file(info)->required();
    const Adder add(info);
    add.flag("--json", options_.json, "Print JSON");
    add.add(
           "--voxel", "x,y,z",
           [this](const std::string& text) {
             options_.voxels.push_back(list_of<3>(read_number<std::int64_t>)(text));
           },
           "Also print this voxel's value; may be repeated")
        ->take_all();
  }

  void add_sample() {
    CLI::App& sample = command("sample", "What a texture fetch returns, and why", run_sample);
    add_file(sample)->required();
    const Adder add(sample);
    CLI::Option* at = add.value("--at", "x[,y[,z]]", options_.at, read_arguments,
                                "The coordinates, and then any layer, index or level of detail");
    add.flag("--explain", options_.explain, "Show each step")->needs(at);
    add.flag("--json", options_.json, "Print JSON")->needs(at);
    CLI::Option* many =
        add.text("--coords", "IN.npy", options_.coordinates, "A row like --at for each fetch")
            ->excludes(at);
    many->needs(add.value("-o,--output", "OUT.npy", options_.output, ending_in({".npy"}),
                          "For their results")
                    ->needs(many));
  }

  void add_images() {
    const auto image_command = [this](const std::string& name, const std::string& help,
                                      int (*run)(const Options&)) {
      CLI::App& app = command(name, help, run);
      add_file(app)->required();
      const Adder add(app);
      add.value("-o,--output", "OUT.png|.npy", options_.output, ending_in({".png", ".npy"}),
                "Where to write it")
          ->required();
      add.value("--axis", "x|y|z", options_.axis, read_axis, "The storage axis to look along");
      add.value("--window", "LOW,HIGH", options_.window, read_window,
                "The values that are black and white in a PNG");
      return add;
    };
    const Adder slice = image_command("slice", "Save one slice", run_slice);
    slice.value("--index", "N", options_.index, read_finite,
                "From 0, and may have a fraction; by default a scene's, or the middle");
    slice.value("--zoom", "N", options_.zoom, between(1, 256), "Pixels a voxel");
    slice.value("--slab", "N", options_.slab, between(1, max_slab_layers), "Slices to combine");
    slice.choice<SlabMode>("--slab-mode", options_.slab_mode, "How to combine them");
    slice.choice<Interpolation>("--interpolation", options_.interpolation,
                                "cubic and exact are ours, not CUDA's");

    const Adder render = image_command("render", "Save the 3D view", run_render);
    render.choice<RayMode>("--mode", options_.mode, "A scene's, or else composite");
    render.value("--iso", "VALUE", options_.iso_value, read_finite,
                 "Of the isosurface, in real units");
    render.value("--size", "W,H", options_.size, read_pixels, "Of the image, without --axis");
  }

  void add_figure() {
    CLI::App& figure = command("figure", "Save the views as a picture or a movie", run_figure);
    add_file(figure, "FILE", "Each is a layer; or a scene")
        ->required()
        ->expected(1, -1)
        ->allow_extra_args()
        ->take_all();
    add_figure_options(figure, options_);
  }

  void add_stats() {
    CLI::App& stats =
        command("stats", "Measure a volume, a region of it, or each label", run_stats);
    add_file(stats)->required();
    const Adder add(stats);
    CLI::Option* labels =
        add.text("--labels", "FILE", labels_, "Each voxel takes the nearest of these");
    add.text("--labels-dataset", "PATH", labels_dataset_, "One of several in that file")
        ->needs(labels);
    add.text("--names", "FILE", options_.label_names, "A table of the labels' names");
    add.flag("--masks", options_.are_masks,
             "Each frame or component of the labels is one segment's mask");
    add.flag("--by-index", options_.by_index, "Ignore where the files say that they lie");
    add.value("--box", "x,y,z,x,y,z", options_.box, read_box, "Its first voxel and its last")
        ->excludes(labels);
    add.value("--sphere", "x,y,z,RADIUS", options_.sphere, read_sphere,
              "Around a voxel, with the radius in the file's unit of length")
        ->excludes(labels);
    add.flag("--json", options_.json, "Print JSON");
    add.value("-o,--output", "OUT.csv", options_.output, ending_in({".csv"}),
              "Where to write the table");
  }

  void add_diff() {
    CLI::App& diff = command("diff", "How two volumes differ", run_diff);
    add_file(diff, "A", "Each of its voxels is compared")->required();
    add_file(diff, "B", "With its value at the same place in the world")->required();
    const Adder add(diff);
    add.value("--tolerance", "T", options_.tolerance, between(0.0, 1e300),
              "Exit with 3 if they differ by more than this anywhere");
    add.flag("--by-index", options_.by_index, "Ignore where the files say that they lie");
    add.flag("--json", options_.json, "Print JSON");
  }

  void add_launch() {
    const Adder add(command("launch", "What a 3D launch writes", run_launch));
    add.value("--extent", "x,y,z", options_.extent, sizes_of(between<std::int64_t>(1, max_dim3)),
              "The volume's size")
        ->required();
    CLI::Option* paste = add.text("--paste", "TEXT", options_.pasted_launch,
                                  "The lines around a launch, in CUDA C++, Numba, CuPy or PyCUDA")
                             ->excludes("--grid", "--block");
    add.add(
           "--set", "NAME=VALUE",
           [this](const std::string& text) {
             const std::size_t sign = text.rfind('=');
             if (sign == std::string::npos) throw std::invalid_argument("NAME=VALUE");
             options_.given_names[std::string(trimmed(text.substr(0, sign)))] =
                 text.substr(sign + 1);
           },
           "For a name that those lines leave open; may be repeated")
        ->take_all()
        ->needs(paste);
    add.choice<Loop>("--loop", options_.loop, "What each thread does");
    add.flag("--no-guard", options_.unguarded, "The kernel has no bounds check");
    add.flag("--json", options_.json, "Print JSON");
  }

  void add_capture() {
    CLI::App& capture = bare_command(
        "capture", "Run a CUDA program, and see its textures, buffers and launches", run_capture);
    capture.usage("voxscope capture [OPTIONS] -- PROGRAM [ARGUMENTS...]");
    capture::Settings& settings = options_.capture_settings;
    constexpr std::int64_t most = 1'000'000'000;
    const Adder add(capture);
    add.value("-o,--output", "OUT.vxcap", options_.output, ending_in({".vxcap"}),
              "Where to save it; by default here, under the program's name");
    CLI::Option* no_window = add.flag("--no-window", options_.has_no_window, "Do not open it");
    add.value("--screenshot", "OUT.png", options_.screenshot, ending_in({".png"}),
              "Save the window that opens, and exit")
        ->excludes(no_window);
    add.value(
        "--budget", "MIB", settings.budget,
        [](const std::string& text) { return between<std::int64_t>(0, 1 << 20)(text) << 20; },
        fmt::format("How much memory to save from each process; by default {}",
                    settings.budget >> 20));
    add.add(
           "--kernel", "TEXT",
           [&settings](const std::string& text) { settings.kernels.push_back(text); },
           "Save memory only around kernels whose name holds this; may be repeated")
        ->take_all();
    add.value("--skip", "N", settings.skip, between<std::int64_t>(0, most),
              "Pass over this many launches of each kernel first");
    add.value("--count", "N", settings.count, between<std::int64_t>(0, most),
              fmt::format("Save memory around this many launches of each kernel; by default {}",
                          settings.count));
    capture.add_flag_callback(
        "--no-marker", [&settings] { settings.marks = false; },
        "Leave fresh memory as it is; unwritten memory then does not show");

    CLI::App& report = bare_command("report", "List a capture's findings and events", run_report);
    add_file(report, "CAPTURE", "A .vxcap file")->required();
    Adder(report).flag("--json", options_.json, "Print JSON");
    Adder(report).flag("--strict", options_.is_strict,
                       "Exit with 3 if there is an error or a warning");
  }

  void add_others() {
    CLI::App& code = command("code", "Print a CUDA program for the settings", run_code);
    add_file(code);
    Adder(code).value("--at", "x[,y[,z]]", options_.at, read_arguments,
                      "Where it samples; by default the middle voxel");
    command("lessons", "List the lessons", run_lessons);
    command("doctor", "Say what this machine offers", run_doctor);
    const Adder verify(command("verify", "Compare the model with this GPU", run_verify));
    verify.value("--samples", "N", options_.samples, between<std::int64_t>(1, 10'000'000'000),
                 "At least this many");
    verify.value("--seed", "N", options_.seed, read_number<std::uint64_t>, "To repeat a run");
    Adder(command("bench", "Time slices, uploads and the 3D view", run_bench))
        .flag("--json", options_.json, "Print JSON");
  }

  CLI::App app_{"Look at a volume through a CUDA texture. Without a command, opens the window.",
                "voxscope"};
  Options options_;
  std::vector<std::string> files_;
  std::optional<std::string> compared_;
  std::optional<std::string> labels_;
  std::string labels_dataset_;
  std::string dataset_;
  RawLayout raw_;
  bool has_dims_ = false;
  std::optional<DType> dtype_;
};

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  try {
    int status = 0;
    if (const std::optional<Options> options = CommandLine().parse(argc, argv, status)) {
      if (options->cache_bytes) cache::set_budget(*options->cache_bytes);
      status = options->command(*options);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      refuse("cannot write to standard output");
    return status;
  } catch (const UsageError& error) {
    print_error(fmt::format("voxscope: {}\n", error.what()));
    return exit_usage;
  } catch (const std::bad_alloc&) {
    print_error("voxscope: out of memory\n");
  } catch (const std::exception& error) {
    print_error(fmt::format("voxscope: {}\n", error.what()));
  }
  return exit_refused;
}

}  // namespace voxscope
