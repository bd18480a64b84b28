// The commands that write an image.

#include "app/cli/subject.hpp"
#include "base/text.hpp"
#include "engine/pictures/value_export.hpp"
#include "scene/ray_setup.hpp"
#include "scene/shading.hpp"
#include "volume/chunks/chunked_array.hpp"

namespace voxscope {
namespace {

struct ImageOptions : VolumeOptions {
  Path output;
  std::optional<std::size_t> axis;
};

struct SliceOptions : ImageOptions {
  std::optional<double> index;
  int zoom = 1;
};

struct RenderOptions : ImageOptions {
  std::array<int, 2> size{1024, 1024};
};

void declare_image(CommandSetup& add, ImageOptions& options) {
  add.file().required();
  add.output(options.output, "OUT.png|.npy", {".png", ".npy"}, "Where to write it").required();
  add.value("--axis", "x|y|z", options.axis, read_axis, "The storage axis to look along");
  add.window_option("The values that are black and white in a PNG");
}

bool wants_npy(const ImageOptions& options) {
  return lower_case(options.output.extension().native()) == ".npy";
}

/// Reading all of a small volume takes no time, and gives the contrast that the window has.
bool is_small(const ChunkedArray& array) {
  return !array.is_remote() && array.grid().bytes() <= 64 << 20;
}

/// `sampled` stands for a volume that is in chunks.
std::string encode(const ValueImage& image, const ImageOptions& options, const Subject& subject,
                   const VoxelView& sampled) {
  if (wants_npy(options)) return image.to_npy();
  const Contrast& contrast = subject.scene().layer().contrast;
  if (contrast.window) return encode_png(image.to_grey(*contrast.window));
  const bool is_in_chunks = subject.shown().is_in_chunks();
  if (is_in_chunks)
    tell(a_note(Code::partial, "The contrast is from this slice alone. --window sets another."));
  return encode_png(image.to_grey(window_of(
      contrast, is_in_chunks ? Statistics::quick(sampled)
                             : Statistics::quick(subject.shown().data->pooled_frames()))));
}

/// The storage axis and index that were asked for, or else those that a saved scene shows, or else
/// the middle of z.
std::pair<std::size_t, double> slice_to_take(const SliceOptions& options, const Subject& subject) {
  const Scene& scene = subject.scene();
  const ShownLayer& layer = subject.shown();
  const Space space = subject.engine.shown().space(scene);
  const std::size_t axis = options.axis.value_or(
      subject.is_saved_scene() ? space.depth_axis(scene.view.axis, layer.from_reference) : 2);
  if (options.index) return {axis, *options.index};
  if (!subject.is_saved_scene()) return {axis, layer.view.dims()[axis] / 2};
  if (scene.view.tilt != Double3{})
    tell(a_note(Code::partial,
                "The scene's plane is tilted. This is the stored slice through its crosshair."));
  return {axis, space.stored_index(axis, layer.from_reference)};
}

std::string encode_colours(std::span<const std::uint32_t> pixels, const RayParameters& rays,
                           bool as_npy) {
  const std::span<const std::byte> bytes = std::as_bytes(pixels);
  if (as_npy) {
    std::vector<float> channels;
    for (const std::byte channel : bytes) channels.push_back(static_cast<float>(channel) / 255);
    return encode_npy(std::as_bytes(std::span(channels)), DType::float32,
                      {rays.height, rays.width, 4});
  }
  Picture picture{.width = rays.width, .height = rays.height};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i % 4 != 3) picture.bytes.push_back(static_cast<std::uint8_t>(bytes[i]));
  }
  return encode_png(picture);
}

int run_slice(const SliceOptions& options) {
  // One slice is ready on the CPU long before CUDA has started, and is the same.
  Subject subject(options,
                  {.backend = options.backend == BackendChoice::cuda ? BackendChoice::cuda
                                                                     : BackendChoice::cpu});
  const Scene& scene = subject.scene();
  const Int3 dims = subject.view().dims();
  const auto [axis, index] = slice_to_take(options, subject);
  // Outside the volume there is something to see only for someone who asks about address modes.
  if (!options.sampler.address && !scene.view.show_outside &&
      (index < -0.5 || index >= static_cast<double>(dims[axis]) - 0.5)) {
    refuse_file(subject.path(),
                "there is no slice {} along {}; they run from 0 to {}. Give --address to sample "
                "outside",
                index, axis_letters[axis], dims[axis] - 1);
  }
  const auto [across, down] = slice_axes(axis);
  check_image_size(dims[across] * options.zoom, dims[down] * options.zoom);
  SliceJob job = storage_slice(dims, axis, index, options.zoom);
  job.sampling = subject.strict_sampling();
  job.slab.layers = subject.shown().is_labels ? 1 : scene.view.slab_layers;
  job.slab.mode = scene.view.slab_mode;

  if (const auto array = chunks_of(*subject.view().storage)) {
    const bool needs_contrast = !wants_npy(options) && !scene.layer().contrast.window;
    if (!is_exact_in_part(job, axis) || (needs_contrast && is_small(*array))) subject.read_whole();
  }
  Progress unwatched;
  const VoxelView view = read_for_slice(subject.shown().exact_view(), axis, job, unwatched);
  subject.print_late_notices();
  subject.tell_of_overlaps();
  std::optional<Resident> resident;
  if (!is_taken_exactly(view, job)) {
    subject.tell_of_narrowing();
    resident.emplace(subject.shown().is_in_chunks() ? view : subject.shown().texture,
                     subject.engine.backends(), subject.engine.scheduler());
    resident->wait_for_gpu();
  }
  if (options.block || options.grid)
    job.launch = scene.slice_launch.over({job.width, job.height, 1});
  require_valid(job.launch, subject.engine.backends().best().limits());
  if (!job.covers_image()) {
    tell(a_warning(Code::launch, "The launch writes {}×{} of {}×{} pixels; the rest are NaN.",
                   job.covered_width(), job.covered_height(), job.width, job.height));
  }
  const ValueImage image = resident ? sample_slice(resident->textures(), view, job, unwatched)
                                    : exact_slice(view, job, unwatched);
  subject.write_output(options.output, encode(image, options, subject, view));
  return 0;
}

int run_render(const RenderOptions& options) {
  Subject subject(options, {.backend = options.backend, .shows_to_scale = !options.axis});
  subject.read_whole();
  subject.print_late_notices();
  Scene& scene = subject.engine.scene();
  Layer& layer = scene.layer();
  const RayMode mode = scene.rendering.mode;
  // Surfaces look as they do in the window, while a maximum stays that of the voxels.
  Sampler smooth = layer.sampler;
  smooth.filter = Filter::linear;
  const TexelType type = texel_type(subject.view());
  if (!options.sampler.filter && !subject.is_saved_scene() && mode != RayMode::mip &&
      validate(type, requested_descriptor(smooth, type)) == texture_unit::Status::success) {
    layer.sampler = smooth;
  }
  Progress unwatched;
  const auto statistics = std::make_shared<Statistics>(
      Statistics::refined(subject.shown().data->pooled_frames(), unwatched));
  if (is_too_wide(subject.view().layout.dtype) && !layer.contrast.window) {
    // The texture's scale follows the window.
    layer.contrast.window = window_of(layer.contrast, *statistics);
    subject.engine.update();
  }
  const Sampling sampling = subject.strict_sampling();
  subject.tell_of_narrowing();
  LayerValues values = static_cast<const LayerValues&>(subject.shown());
  values.statistics = statistics;
  const auto [width, height] = options.size;
  RayJob job = options.axis ? axis_ray_job(scene.rendering, layer, values, *options.axis)
                            : make_ray_job(scene, std::array{LayerInView{layer, values}},
                                           subject.engine.shown().space(scene), {width, height});
  RayParameters& rays = job.rays;
  check_image_size(rays.width, rays.height);
  RayLayer& seen_layer = job.layers[0];
  // A maximum is of all values, whatever the colours.
  seen_layer.look.floor = RayLook{}.floor;
  seen_layer.look.by_magnitude = false;
  seen_layer.skip = make_skip_grid(measure_bricks(subject.view(), unwatched), seen_layer, type);

  const bool wants_depths = mode == RayMode::iso && wants_npy(options);
  std::vector<std::uint32_t> pixels =
      subject.engine.chosen_textures().use([&](const Texture& texture) {
        Backend& backend = texture.backend();
        const Image seen = backend.make_image(rays.width, rays.height);
        const Image depths = wants_depths ? backend.make_image(rays.width, rays.height) : Image{};
        backend.render(std::array{&texture}, job, seen, depths, unwatched).wait();
        return backend.download(wants_depths ? depths : seen);
      });
  subject.view().storage->check_intact();

  std::string file;
  if (seen_layer.look.mode == RayMode::mip) {
    file = encode(real_values(pixels, rays.width, subject.view(), sampling), options, subject,
                  subject.view());
  } else if (wants_depths) {
    ValueImage depths{.width = rays.width, .height = rays.height};
    for (const std::uint32_t pixel : pixels) depths.values.push_back(float_of(pixel));
    file = depths.to_npy();
  } else {
    file = encode_colours(pixels, rays, wants_npy(options));
  }
  subject.write_output(options.output, file);
  return 0;
}

}  // namespace

void declare_slice(CommandSetup& add) {
  auto& options = add.runs<SliceOptions>(run_slice);
  declare_image(add, options);
  add.value("--index", "N", options.index, read_finite,
            "From 0, and may have a fraction; by default a scene's, or the middle");
  add.value("--zoom", "N", options.zoom, between(1, 256), "Pixels a voxel");
  add.setting(
      "--slab", "N", [](Scene& scene) -> auto& { return scene.view.slab_layers; },
      between(1, max_slab_layers), "Slices to combine");
  add.setting(
      "--slab-mode", choices_of<SlabMode>(),
      [](Scene& scene) -> auto& { return scene.view.slab_mode; }, read_name<SlabMode>,
      "How to combine them");
  add.choice<Interpolation>("--interpolation", add.volume.sampler.interpolation,
                            "cubic and exact are ours, not CUDA's");
}

void declare_render(CommandSetup& add) {
  auto& options = add.runs<RenderOptions>(run_render);
  declare_image(add, options);
  add.ray_options("A scene's, or else composite");
  add.value("--size", "W,H", options.size, read_pixels, "Of the image, without --axis");
}

}  // namespace voxscope
