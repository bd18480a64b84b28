// Voxels that stay on the GPU must give what their copy on the host gives.
#include <random>

#include "tests/support/support.hpp"
#include "volume/analysis/remote_voxels.hpp"

#ifdef VOXSCOPE_HAS_CUDA
#include <cuda_runtime_api.h>

#include "sampling/texture_source.hpp"
#include "voxscope/show/driver.hpp"

namespace voxscope::test {
namespace {

std::shared_ptr<const Storage> on_gpu(const Storage& bytes, bool is_bfloat16 = false) {
  EXPECT_EQ(cudaSetDevice(0), cudaSuccess);
  const live::SharedGpuMemory memory(0, bytes.size());
  EXPECT_EQ(cudaMemcpy(std::bit_cast<void*>(memory.address()), bytes.data(), bytes.bytes().size(),
                       cudaMemcpyHostToDevice),
            cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  return gpu()
      ->import_memory(memory.file().get(), memory.size())
      ->copy_on_gpu(bytes.size(), is_bfloat16);
}

std::shared_ptr<Storage> random_bytes(std::int64_t size) {
  const auto storage = allocate(size);
  std::mt19937 random(5);
  // Many bytes of ones make many NaNs.
  std::generate_n(storage->data(), size,
                  [&] { return static_cast<std::byte>(random() % 4 == 0 ? 0xFF : random()); });
  return storage;
}

std::vector<Results> all_texels(const Volume& volume, const Sampler& sampler, int exponent = 0) {
  TextureData data = texture_data(sampler, {.volume = &volume, .voxel = {0, 2, 3}});
  for (VoxelView& channel : data.levels[0]) channel.texel_exponent = exponent;
  std::vector<Arguments> calls;
  for (std::int64_t i = 0; i < voxel_count(volume.layout.dims); ++i) {
    const auto [x, y, z] = to_float3(voxel_at(volume.layout.dims, i));
    calls.push_back({x + 0.5F, y + 0.5F, z + 0.5F, static_cast<std::int32_t>(i)});
  }
  Progress unwatched;
  return gpu()->sample(*gpu()->upload(data, unwatched), {}, calls);
}

TEST(RemoteVoxels, EveryTypeAndLayoutGivesTheHostsTexelsAndStatistics) {
  NEEDS_GPU();
  const Int3 dims{300, 7, 5};
  const std::shared_ptr<const Storage> host = random_bytes(voxel_count(dims) * 3 * 8 + 8);
  const std::shared_ptr<const Storage> remote = on_gpu(*host);
  for (const DType dtype : all_values<DType>()) {
    if (dtype == DType::float128) continue;
    const std::int64_t size = size_of(dtype);
    std::vector layouts{packed_layout(dims, dtype), packed_layout(dims, dtype, 1, 3),
                        planar_layout(dims, dtype, 1, 2)};
    layouts.insert(layouts.end(), 3, layouts[0]);
    layouts[3].stride = {35 * size, size, 7 * size};
    layouts[4].offset = 1;
    layouts[5].byte_order = ByteOrder::big;
    for (const Layout& layout : layouts) {
      SCOPED_TRACE(fmt::format("{}, layout {}", name_of(dtype), &layout - layouts.data()));
      const Volume ours{.storage = remote, .layout = layout};
      const Volume expected{.storage = host, .layout = layout};
      for (const TextureKind kind : {TextureKind::array_3d, TextureKind::array_1d,
                                     TextureKind::linear, TextureKind::pitch_2d}) {
        for (const int channels : {1, 4}) {
          const Sampler sampler{.kind = kind, .channels = channels};
          ASSERT_EQ(all_texels(ours, sampler), all_texels(expected, sampler));
        }
      }
      for (const int exponent : {-512, 512}) {
        if (dtype == DType::float64)
          ASSERT_EQ(all_texels(ours, {}, exponent), all_texels(expected, {}, exponent));
      }
      const Statistics a = Statistics::quick(ours.view());
      const Statistics b = Statistics::quick(expected.view());
      const auto counts = [](const Summary& it) {
        return std::tuple(it.min, it.max, it.nan_count, it.inf_count);
      };
      EXPECT_EQ(counts(a.summary()), counts(b.summary()));
      EXPECT_NEAR(a.summary().mean, b.summary().mean, 1e-12 * b.summary().max);
      EXPECT_EQ(a.histogram(b.full_range(), 64), b.histogram(b.full_range(), 64));
    }
  }
}

TEST(RemoteVoxels, Bfloat16IsWidened) {
  NEEDS_GPU();
  const std::shared_ptr<const Storage> halves = random_bytes(2 * 1001);
  std::string expected;
  for (std::size_t i = 0; i < halves->text().size(); i += 2)
    expected += std::string(2, '\0') + std::string(halves->text().substr(i, 2));
  EXPECT_EQ(on_gpu(*halves, true)->text(), expected);
}

}  // namespace
}  // namespace voxscope::test
#endif
