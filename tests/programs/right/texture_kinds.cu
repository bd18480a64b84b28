// A right program that samples a texture of every kind, and writes a surface.
#include "tests/programs/program.cuh"

struct Textures {
  cudaTextureObject_t line, image, volume, linear, pitched, rows, layers, gathered, mip_2d, mip_3d;
};

__global__ void sample(Textures all, float* out) {
  const int i = thread_position().x;
  const float x = 0.37F * static_cast<float>(i) - 1.1F;
  const float y = 3.3F - 0.21F * static_cast<float>(i);
  float4 colour;
  tex2D(&colour, all.image, x / 6, y / 4);
  out[i] = tex1D<float>(all.line, x) + colour.z + tex3D<float2>(all.volume, x, y, x - y).y +
           static_cast<float>(tex1Dfetch<short>(all.linear, i * 31)) +
           tex2D<float>(all.pitched, x, y) + tex1DLayered<float>(all.rows, x, i % 3) +
           tex2DLayered<float>(all.layers, x, y, i % 2) +
           tex2Dgather<float4>(all.gathered, x, y, 1).w +
           tex2DLod<float>(all.mip_2d, x / 5, y / 5, x / 2) +
           tex3DLod<float>(all.mip_3d, x / 5, y / 5, 0.4F, y / 2);
}

__global__ void paint(cudaSurfaceObject_t surface) {
  const auto [x, y, z] = thread_position();
  surf2DLayeredwrite(static_cast<float>(x * y + z), surface, 4 * x, y, z);
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource,
                               const cudaTextureDesc& descriptor) {
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &descriptor, nullptr);
  return texture;
}

cudaTextureObject_t mipmapped(std::size_t depth) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{.resType = cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {8, 8, depth}, 3);
  for (unsigned level = 0; level < 3; ++level) {
    const std::size_t side = 8 >> level;
    std::vector<float> texels = counting(512, 1000.0F * static_cast<float>(level));
    cudaMemcpy3DParms copy{.srcPtr = {texels.data(), 4 * side, side, side},
                           .extent = {side, side, depth > 0 ? side : 1},
                           .kind = cudaMemcpyHostToDevice};
    cudaGetMipmappedArrayLevel(&copy.dstArray, resource.res.mipmap.mipmap, level);
    cudaMemcpy3D(&copy);
  }
  cudaTextureDesc descriptor = clamping(cudaFilterModeLinear);
  descriptor.normalizedCoords = 1;
  descriptor.mipmapFilterMode = cudaFilterModeLinear;
  descriptor.maxMipmapLevelClamp = 2;
  return texture_of(resource, descriptor);
}

int main() {
  const cudaTextureDesc linear = clamping(cudaFilterModeLinear);
  std::vector<uchar4> colours;
  std::vector<float2> pairs;
  std::vector<short> shorts;
  for (int i = 0; i < 600; ++i) {
    colours.push_back(make_uchar4(i * 7, i * 11, i * 13, 255));
    pairs.push_back({static_cast<float>(i), static_cast<float>(i * i)});
    shorts.push_back(static_cast<short>(300 - 3 * i));
  }
  cudaTextureDesc mirrored = linear;
  mirrored.addressMode[0] = cudaAddressModeMirror;
  mirrored.normalizedCoords = 1;
  mirrored.readMode = cudaReadModeNormalizedFloat;
  cudaTextureDesc bordered = linear;
  bordered.addressMode[0] = cudaAddressModeBorder;
  bordered.borderColor[1] = 5;

  cudaResourceDesc flat{.resType = cudaResourceTypeLinear};
  flat.res.linear = {upload(shorts), cudaCreateChannelDesc<short>(), 1200};
  cudaResourceDesc pitched{.resType = cudaResourceTypePitch2D};
  auto& rows = pitched.res.pitch2D = {nullptr, cudaCreateChannelDesc<float>(), 5, 4, 0};
  cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, 20, 4);
  cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, counting(20, 3).data(), 20, 20, 4,
               cudaMemcpyHostToDevice);

  cudaResourceDesc painted{.resType = cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMalloc3DArray(&painted.res.array.array, &format, {5, 4, 2},
                    cudaArrayLayered | cudaArraySurfaceLoadStore);
  const Textures all{texture_of(array_of(counting(5, 1), {5, 0, 0}), linear),
                     texture_of(array_of(colours, {6, 4, 0}), mirrored),
                     texture_of(array_of(pairs, {5, 4, 3}), bordered),
                     texture_of(flat, cudaTextureDesc{}),
                     texture_of(pitched, linear),
                     texture_of(array_of(counting(15, 1), {5, 0, 3}, cudaArrayLayered), linear),
                     texture_of(painted, linear),
                     texture_of(array_of(pairs, {5, 4, 0}, cudaArrayTextureGather), linear),
                     mipmapped(0),
                     mipmapped(8)};
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &painted);
  paint<<<1, dim3(5, 4, 2)>>>(surface);
  auto* out = allocate<float>(16);
  sample<<<1, 16>>>(all, out);
  print_sum(download(out, 16));
  std::puts(cudaGetErrorName(cudaGetLastError()));
}
