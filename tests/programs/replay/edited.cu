// One launch with a texture, a surface, pitched memory, a struct with a pointer, constants and
// dynamic shared memory. Its arguments make the edits that a replay can: OUT.raw [NAME VALUE]...
#include <cstdlib>

#include "tests/programs/program.cuh"

struct Offsets {
  int count;
  const float* values;
};

__constant__ float weights[2];  // NOLINT(*-c-arrays)

__global__ void resample(cudaTextureObject_t volume, cudaPitchedPtr out, Offsets offsets,
                         cudaSurfaceObject_t copy, float gain, int rounds) {
  extern __shared__ float staged[];  // NOLINT(*-c-arrays)
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) {
    for (int i = 0; i < offsets.count; ++i) staged[i] = offsets.values[i];
  }
  __syncthreads();
  const int3 at = thread_position();
  if (at.x >= 24 || at.y >= 16 || at.z >= 8) return;
  float value = gain * tex3D<float>(volume, static_cast<float>(at.x) * weights[0] - 1,
                                    static_cast<float>(at.y) * weights[1],
                                    static_cast<float>(at.z) + staged[at.x % offsets.count]);
  for (int round = 0; round != rounds; round += 2) value = __sinf(value);
  reinterpret_cast<float*>(static_cast<char*>(out.ptr) +
                           out.pitch * static_cast<std::size_t>(at.z * 16 + at.y))[at.x] = value;
  surf3Dwrite(value, copy, 4 * at.x, at.y, at.z);
}

int main(int argc, char** argv) {
  const auto given = [&](const char* name, double usual) {
    for (int i = 2; i + 1 < argc; i += 2)
      if (std::strcmp(argv[i], name) == 0) return std::strtod(argv[i + 1], nullptr);
    return usual;
  };
  const auto whole = [&](const char* name, int usual) {
    return static_cast<unsigned>(given(name, usual));
  };
  cudaTextureDesc descriptor = clamping(static_cast<cudaTextureFilterMode>(whole("filter", 0)));
  for (cudaTextureAddressMode& mode : descriptor.addressMode)
    mode = static_cast<cudaTextureAddressMode>(whole("address", 1));
  descriptor.normalizedCoords = static_cast<int>(whole("normalized", 0));
  descriptor.borderColor[0] = static_cast<float>(given("border", 0));
  const std::vector<float> factors{0.41F, 0.37F};
  cudaMemcpyToSymbol(weights, factors.data(), sizeof weights);

  cudaResourceDesc painted{.resType = cudaResourceTypeArray};
  painted.res.array.array =
      array_of(std::vector<float>(3072), {24, 16, 8}, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t copy = 0;
  cudaCreateSurfaceObject(&copy, &painted);
  cudaPitchedPtr out{};
  cudaMalloc3D(&out, {24 * sizeof(float), 16, 8});
  cudaMemset3D(out, 0, {24 * sizeof(float), 16, 8});
  resample<<<dim3(whole("grid", 3), 2, 2), dim3(whole("block", 8), 8, 4), 3 * sizeof(float)>>>(
      texture_of(array_of(counting(240, 1), {8, 6, 5}), descriptor), out,
      {3, upload<float>({0.1F, 0.6F, -0.8F})}, copy, static_cast<float>(given("gain", 1)), 0);

  std::vector<float> values(3072);
  cudaMemcpy2D(values.data(), 24 * sizeof(float), out.ptr, out.pitch, 24 * sizeof(float), 128,
               cudaMemcpyDeviceToHost);
  std::FILE* file = std::fopen(argv[1], "wb");
  if (file == nullptr) return 1;
  const bool is_written =
      std::fwrite(values.data(), sizeof(float), values.size(), file) == values.size();
  return std::fclose(file) == 0 && is_written ? 0 : 1;
}
