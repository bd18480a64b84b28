// A right program whose kernels reach their memory in roundabout ways.
#include "tests/programs/program.cuh"

struct Image {
  int width;
  int height;
  float* values;
  cudaTextureObject_t texture;
};

struct Padded {
  int number;
  double value;
};

__constant__ Image constant_image;
__device__ float total;

__global__ void by_struct(Image image) {
  const auto [x, y, z] = thread_position();
  image.values[y * image.width + x] = tex2D<float>(image.texture, x, y);
}

__global__ void by_table(float* const* rows) { rows[1][threadIdx.x] = rows[0][threadIdx.x] + 1; }

__global__ void by_constant() { atomicAdd(&total, constant_image.values[threadIdx.x]); }

/// Its size is the handle of a texture whose array is gone.
__global__ void fill_padded(Padded* out, std::size_t count) {
  if (threadIdx.x >= count) return;
  out[threadIdx.x].number = 1;
  out[threadIdx.x].value = 2;
}

__global__ void largest_ints(int* out) { out[threadIdx.x] = 0x7FFFFFFF; }

int main() {
  cudaArray_t array = array_of(counting(24, 1), {6, 4, 0});
  const Image image{6, 4, allocate<float>(24), texture_of(array, clamping(cudaFilterModePoint))};
  by_struct<<<1, dim3(6, 4)>>>(image);
  auto* copied = allocate<float>(24);
  float* const* rows = upload<float*>({image.values, copied});
  by_table<<<1, 24>>>(rows);
  print_sum(download(copied, 24));
  cudaFreeArray(array);

  auto* padded = allocate<Padded>(1);
  fill_padded<<<1, 1>>>(padded, 1);
  std::printf("%g\n", download(padded, 1)[0].value);
  int* managed = nullptr;
  cudaMallocManaged(&managed, 4 * sizeof(int));
  largest_ints<<<1, 4>>>(managed);
  cudaDeviceSynchronize();
  std::printf("%d\n", managed[3]);

  const Image other{6, 4, copied, 0};
  cudaMemcpyToSymbol(constant_image, &other, sizeof other);
  by_constant<<<1, 24>>>();
  float sum = 0;
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  std::printf("%g\n", sum);
}
