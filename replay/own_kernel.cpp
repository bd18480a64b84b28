#include "replay/own_kernel.hpp"

#include "base/error.hpp"
#include "sampling/texture_data.hpp"

namespace voxscope::replay {
namespace {

// Any will do, as nothing holds it but the arguments, which move with the memory.
constexpr std::uint64_t output_address = std::uint64_t{0x7000} << 32;

constexpr std::uint32_t read_as_integer = 1;  // CU_TRSF_READ_AS_INTEGER

struct KernelArguments {
  std::uint64_t texture = 1;
  std::uint64_t out = output_address;
  std::array<std::int32_t, 3> size{};
  std::array<float, 3> scale{};
};

}  // namespace

std::string kernel_template(TexelType type) {
  const bool gives_floats = is_float(type) || can_normalize(type);
  return fmt::format(
      R"(// voxscope runs this at each save, with the sampler and the launch of its Kernel tab.
// `out` has a float for each voxel. `scale` is 1, or 1 / size with normalized coordinates.
__global__ void kernel(cudaTextureObject_t volume, float* out, int3 size, float3 scale) {{
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= size.x || y >= size.y || z >= size.z) return;
  out[(size_t(z) * size.y + y) * size.x + x] =
      tex3D<{}>(volume, (x + 0.5f) * scale.x, (y + 0.5f) * scale.y, (z + 0.5f) * scale.z);
}}
)",
      gives_floats ? "float" : (is_signed_integer(type) ? "int" : "unsigned"));
}

SavedLaunch launch_on(const VoxelView& view) {
  if (view.storage->is_in_chunks()) refuse("a kernel needs all of the volume in memory");
  const Int3& dims = view.dims();
  if (const auto problem = resource_problem({.extent = dims}))
    refuse("CUDA refuses this texture: {}", *problem);
  const capture::TexelFormat format{texel_type(view)};
  const std::int64_t row_size = dims[0] * format.size();
  const std::int64_t output_size = voxel_count(dims) * 4;
  const capture::Memory array{.id = volume_texture,
                              .kind = capture::MemoryKind::array,
                              .size = voxel_count(dims) * format.size(),
                              .extent = dims,
                              .format = format};
  return {.kernel = {.name = "kernel", .parameters = {{0, 8}, {8, 8}, {16, 12}, {28, 12}}},
          .call = {.handles = {HandlePlace{}}},
          .memories = {{array, "the volume",
                        [view, row_size](std::byte* out) {
                          const auto [width, height, depth] = view.dims();
                          for (std::int64_t row = 0; row < height * depth; ++row)
                            pack_texels(view, {0, row % height, row / height}, width,
                                        out + row * row_size);
                        }},
                       {{.id = volume_output, .address = output_address, .size = output_size},
                        "out",
                        [output_size](std::byte* out) {
                          std::fill_n(out, output_size, std::byte{0});
                        }}},
          .textures = {{.id = volume_texture,
                        .handle = KernelArguments{}.texture,
                        .memory = volume_texture,
                        .format = format,
                        .extent = dims,
                        .descriptor = {.read_mode = can_normalize(texel_type(view))
                                                        ? ReadMode::normalized_float
                                                        : ReadMode::element},
                        .flags = is_float(texel_type(view)) || can_normalize(texel_type(view))
                                     ? 0U
                                     : read_as_integer}}};
}

std::string arguments_for(const Int3& dims, bool is_normalized) {
  KernelArguments arguments;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    arguments.size[axis] = static_cast<std::int32_t>(dims[axis]);
    arguments.scale[axis] = is_normalized ? 1 / static_cast<float>(dims[axis]) : 1;
  }
  return {reinterpret_cast<const char*>(&arguments), sizeof arguments};
}

}  // namespace voxscope::replay
