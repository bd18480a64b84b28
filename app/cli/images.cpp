// The commands that write an image.
#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/engine/value_export.hpp"
#include "app/scene/ray_setup.hpp"
#include "volume/text.hpp"

namespace voxscope {
namespace {

bool wants_npy(const Options& options) {
  return lower_case(options.output.extension().native()) == ".npy";
}

void check_image_size(std::int64_t width, std::int64_t height) {
  if (width * height > max_image_pixels || std::max(width, height) > INT32_MAX / 2) {
    refuse("an image of {}×{} is over the limit of {} pixels", width, height, max_image_pixels);
  }
}

std::string encode(const ValueImage& image, const Options& options, const Subject& subject) {
  if (wants_npy(options)) return image.to_npy();
  const std::optional<Range>& window = subject.scene.contrast.window;
  return encode_png(
      image.to_grey(window ? *window : Statistics::quick(subject.view).automatic_contrast()));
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

}  // namespace

int run_slice(const Options& options) {
  const Subject subject(options);
  const Int3& dims = subject.view.dims();
  const std::size_t axis = options.axis.value_or(2);
  const std::int64_t middle = dims[axis] / 2;
  const double index = options.index.value_or(middle);
  // Outside the volume there is something to see only for someone who asks about address modes.
  if (!options.address && (index < -0.5 || index >= static_cast<double>(dims[axis]) - 0.5)) {
    refuse(
        "{}: there is no slice {} along {}; they run from 0 to {}. Give --address to sample "
        "outside",
        subject.scene.source.path, index, axis_letters[axis], dims[axis] - 1);
  }
  const auto [across, down] = slice_axes(axis);
  check_image_size(dims[across] * options.zoom, dims[down] * options.zoom);
  SliceJob job = storage_slice(dims, axis, index, options.zoom);
  job.sampling = subject.strict_sampling();
  job.slab.layers = options.slab;
  job.slab.mode = options.slab_mode;

  // One slice is ready on the CPU long before CUDA has started, and is the same.
  Backends backends(options.backend == BackendChoice::cuda ? BackendChoice::cuda
                                                           : BackendChoice::cpu);
  Resident resident(subject.view, backends);
  resident.wait_for_gpu();
  if (options.block || options.grid)
    job.launch = subject.scene.slice_launch.over({job.width, job.height, 1});
  require_valid(job.launch, backends.best().limits());
  if (!job.covers_image()) {
    print_notice("note",
                 fmt::format("The launch writes {}×{} of {}×{} pixels; the rest are NaN.",
                             job.covered_width(), job.covered_height(), job.width, job.height));
  }
  subject.write_output(options, encode(sample_slice(resident, job), options, subject));
  return 0;
}

int run_render(const Options& options) {
  Subject subject(options);
  Scene& scene = subject.scene;
  scene.rendering.mode = options.mode;
  // Surfaces look as they do in the window, while a maximum stays that of the voxels.
  Sampler smooth = scene.sampler;
  smooth.filter = Filter::linear;
  const TexelType type = texel_type(subject.view);
  if (!options.filter && options.mode != RayMode::mip &&
      validate(type, requested_descriptor(smooth, type)) == texture_unit::Status::success) {
    scene.sampler = smooth;
  }
  const Descriptor descriptor = subject.strict_sampling().descriptor;

  Backends backends(options.backend);
  Progress unwatched;
  const Statistics statistics = Statistics::refined(subject.view, unwatched);
  const auto [width, height] = options.size.value_or(std::array{1024, 1024});
  RayJob job = options.axis ? axis_ray_job(scene, *options.axis, subject.view, statistics)
                            : make_ray_job(scene, Space(subject.volume, scene.view), subject.view,
                                           statistics, {width, height});
  RayParameters& rays = job.rays;
  check_image_size(rays.width, rays.height);
  rays.floor = RayParameters{}.floor;
  rays.wants_depth = options.mode == RayMode::iso && wants_npy(options);
  job.skip = make_skip_grid(measure_bricks(subject.view, unwatched), job, type);

  Resident resident(subject.view, backends);
  resident.wait_for_gpu();
  std::vector<std::uint32_t> pixels(static_cast<std::size_t>(rays.width) *
                                    static_cast<std::size_t>(rays.height));
  resident.use([&](Texture& texture) { return texture.render(job, {.host = pixels}, unwatched); });
  subject.view.storage->check_intact();

  std::string file;
  if (options.mode == RayMode::mip) {
    // A ray that met only NaN still has the floor that it started with.
    std::ranges::replace(pixels, bits_of(rays.floor * rays.sign), nan_pixel);
    file = encode(real_values(pixels, rays.width, subject.view, descriptor), options, subject);
  } else if (rays.wants_depth) {
    ValueImage depths{.width = rays.width, .height = rays.height};
    for (const std::uint32_t pixel : pixels) depths.values.push_back(float_of(pixel) * rays.step);
    file = depths.to_npy();
  } else {
    file = encode_colours(pixels, rays, wants_npy(options));
  }
  subject.write_output(options, file);
  return 0;
}

}  // namespace voxscope
