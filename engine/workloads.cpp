#include "engine/workloads.hpp"

#include <glm/geometric.hpp>

#include <algorithm>

#include "base/parallel.hpp"
#include "scene/ray_setup.hpp"
#include "scene/shading.hpp"

namespace voxscope {
namespace {

template <class T>
Volume filled(std::int64_t side, DType dtype, const auto& value_at) {
  Volume volume{.name = "workload", .layout = packed_layout({side, side, side}, dtype)};
  const auto storage = allocate(span_bytes(volume.layout));
  auto* values = reinterpret_cast<T*>(storage->data());
  parallel_for(side, [&](std::int64_t z) {
    for (std::int64_t i = z * side * side; i < (z + 1) * side * side; ++i)
      values[i] = static_cast<T>(value_at(i));
  });
  volume.storage = storage;
  return volume;
}

std::uint32_t scrambled(std::int64_t index) {
  auto bits = static_cast<std::uint64_t>(index) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
  return static_cast<std::uint32_t>(bits >> 32);
}

struct Vessel {
  dvec3 at;
  dvec3 heading;
  double radius;
};

void stamp_ball(std::vector<std::uint8_t>& voxels, const Int3& dims, const Vessel& vessel) {
  const auto reach = static_cast<std::int64_t>(vessel.radius) + 2;
  const Int3 box{2 * reach + 1, 2 * reach + 1, 2 * reach + 1};
  for (std::int64_t i = 0; i < voxel_count(box); ++i) {
    const Int3 at = voxel_of(vessel.at + to_vec(voxel_at(box, i)) - static_cast<double>(reach));
    if (!contains(dims, at)) continue;
    const double cover =
        std::clamp((vessel.radius - length(to_vec(at) + 0.5 - vessel.at)) / 2 + 0.5, 0.0, 1.0);
    std::uint8_t& voxel = voxels[static_cast<std::size_t>(linear_index(dims, at))];
    voxel = std::max(voxel, static_cast<std::uint8_t>(230 * cover));
  }
}

}  // namespace

Volume noise_volume(std::int64_t side, DType dtype) {
  if (dtype == DType::uint16)
    return filled<std::uint16_t>(side, dtype, [](std::int64_t i) { return scrambled(i) >> 16; });
  return filled<float>(
      side, dtype, [](std::int64_t i) { return static_cast<float>(scrambled(i) >> 8) * 0x1p-24F; });
}

Volume vessel_volume(std::int64_t side) {
  const Int3 dims{side, side, side};
  const auto size = static_cast<double>(side);
  std::vector<std::uint8_t> voxels(static_cast<std::size_t>(voxel_count(dims)));
  std::int64_t draws = 0;
  const auto wobble = [&] {
    const auto next = [&] { return scrambled(++draws) * 0x1p-31 - 1; };
    return dvec3{next(), next(), next()};
  };
  std::vector<Vessel> growing;
  growing.reserve(64);
  for (int trunk = 0; trunk < 6; ++trunk)
    growing.push_back({dvec3(size / 2) + wobble() * (size / 10), normalize(wobble()), size / 70});
  while (!growing.empty()) {
    Vessel vessel = growing.back();
    growing.pop_back();
    for (std::int64_t step = 0; step < side / 10; ++step) {
      stamp_ball(voxels, dims, vessel);
      vessel.heading = normalize(vessel.heading + wobble() * 0.15);
      vessel.at += vessel.heading;
    }
    for (int branch = 0; branch < 2 && vessel.radius > size / 330; ++branch) {
      growing.push_back({vessel.at, normalize(vessel.heading + wobble()), vessel.radius * 0.76});
    }
  }
  return volume_of_bytes(dims, DType::uint8, std::as_bytes(std::span(voxels)));
}

Volume fog_volume(std::int64_t side) {
  return filled<std::uint8_t>(side, DType::uint8,
                              [](std::int64_t i) { return 42 + (scrambled(i) >> 28); });
}

Volume dense_volume(std::int64_t side, int number) {
  std::vector<double> wave(static_cast<std::size_t>(side));
  for (double turn = number; double& height : wave)
    height = std::sin(turn += (40.0 + 7 * number) / static_cast<double>(side));
  return filled<std::uint8_t>(side, DType::uint8, [&](std::int64_t i) {
    double sum = 0;
    for (const std::int64_t at : voxel_at({side, side, side}, i))
      sum += wave[static_cast<std::size_t>(at)];
    return 120 + 38 * sum + (scrambled(i) >> 28);
  });
}

std::vector<Volume> three_layers(std::int64_t side) {
  const auto wave = [](const Int3& dims, std::int64_t index) {
    const dvec3 at = to_vec(voxel_at(dims, index)) * (14.0 / static_cast<double>(dims[0]));
    return std::sin(at.x) + std::sin(1.3 * at.y) + std::sin(0.8 * at.z);
  };
  const std::int64_t coarse = side / 3;
  const std::int64_t fine = side * 3 / 2;
  const auto radius = [](std::int64_t length, std::int64_t index) {
    return glm::length((to_vec(voxel_at({length, length, length}, index)) + 0.5) /
                           static_cast<double>(length) -
                       0.5);
  };
  std::vector<Volume> volumes{
      filled<std::uint16_t>(side, DType::uint16,
                            [&](std::int64_t i) {
                              return (radius(side, i) < 0.47 ? 20000 : 0) + (scrambled(i) >> 19);
                            }),
      filled<float>(coarse, DType::float32,
                    [&](std::int64_t i) {
                      return radius(coarse, i) < 0.4 ? 2 * wave({coarse, coarse, coarse}, i) : 0;
                    }),
      filled<std::uint8_t>(fine, DType::uint8, [&](std::int64_t i) {
        const auto [x, y, z] = voxel_at({fine, fine, fine}, i);
        return radius(fine, i) < 0.4
                   ? 1 + linear_index({6, 6, 6}, {6 * x / fine, 6 * y / fine, 6 * z / fine})
                   : 0;
      })};
  for (Volume& volume : volumes) {
    const double spacing = static_cast<double>(side) / static_cast<double>(volume.layout.dims[0]);
    volume.geometry = Geometry::of_spacing({spacing, spacing, spacing});
    volume.geometry.kind = Geometry::Kind::placed;
    volume.geometry.set_column(3, {spacing / 2, spacing / 2, spacing / 2});
  }
  return volumes;
}

PictureJob moving_layers(std::span<const Volume> volumes, std::span<const Textures> textures,
                         int frame) {
  const std::array<BlendLayer, 3> looks{
      {{.shading = shading_of({}, {0, 0.5})},
       {.opacity = 230,
        .shading = shading_of({.map = ColourMap::cold_hot, .threshold = 3}, {-6, 6})},
       {.content = BlendLayer::Content::labels, .opacity = 100, .outline_opacity = 100}}};
  const SliceJob first = moving_slice(volumes[0].view(), true, 1920, 1080, frame);
  PictureJob job{.blend = {.settings = {.width = first.width, .height = first.height}}};
  for (std::size_t i = 0; i < looks.size(); ++i) {
    const VoxelView view = volumes[i].view();
    const float scale = static_cast<float>(view.dims()[0]) / first.sampling.extent.x;
    SliceJob slice = first;
    slice.plane = {first.plane.origin * scale, first.plane.right * scale, first.plane.down * scale};
    slice.keeps_integers = looks[i].content == BlendLayer::Content::labels;
    slice.sampling =
        resolve({.filter = slice.keeps_integers ? Filter::point : Filter::linear}, view);
    job.parts.push_back({.view = view, .textures = textures[i], .job = slice});
    job.blend.layers.emplace_back(looks[i]).cut = {slice.plane, slice.sampling.extent};
  }
  return job;
}

SliceJob moving_slice(const VoxelView& view, bool oblique, int width, int height, int frame) {
  const dvec3 right = oblique ? dvec3(0.866, 0, 0.5) : dvec3(1, 0, 0);
  const dvec3 down = oblique ? dvec3(0.171, 0.94, -0.296) : dvec3(0, 1, 0);
  const double pixel = 0.22 * static_cast<double>(view.dims()[0]) / 512 * 1920 / width;
  const dvec3 centre = to_vec(view.dims()) / 2.0 + cross(right, down) * (1.37 * (frame % 41 - 20));
  return {.width = width,
          .height = height,
          .plane = {.origin = to_float3(centre - (right * (width - 1.0) + down * (height - 1.0)) *
                                                     (pixel / 2)),
                    .right = to_float3(right * pixel),
                    .down = to_float3(down * pixel)},
          .sampling = resolve({.filter = Filter::linear}, view),
          .launch = LaunchSettings{}.over({width, height, 1})};
}

RayJob orbiting_rays(const Volume& volume, const Statistics& statistics, bool shaded, int frame) {
  const Scene scene{.rendering = {.camera = {.yaw = 28.0 + 7 * frame, .zoom = 1.3},
                                  .shaded = shaded,
                                  .shadows = false}};
  const Layer layer{.sampler = {.filter = Filter::linear},
                    .material = {.transfer = TransferFunction{{40, 0, {0.7F, 0.1F, 0.1F}},
                                                              {60, 0.004, {0.8F, 0.3F, 0.2F}},
                                                              {230, 0.8, {1, 0.9F, 0.8F}}}}};
  const LayerValues values{.view = volume.view(),
                           .statistics = std::make_shared<Statistics>(statistics)};
  return make_ray_job(scene, std::array{LayerInView{layer, values}},
                      Space(grid_of(volume), scene.view), {1920, 1080});
}

}  // namespace voxscope
