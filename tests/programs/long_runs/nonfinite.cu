// Loops in which a NaN or an overflow comes at step 30, or at the step that a second argument
// gives, and right ones that write those on purpose. The first argument chooses one.
#undef NDEBUG
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include <cassert>
#include <climits>
#include <string>

#include "tests/programs/program.cuh"

constexpr int count = 64;
constexpr int bad_place = 21;

__constant__ float sign_at_bad_place;

/// In place: it has only the one array.
template <class T>
__global__ void root(T* values) {
  const float value = static_cast<float>(values[threadIdx.x]);
  values[threadIdx.x] =
      static_cast<T>(sqrtf(value * (threadIdx.x == bad_place ? sign_at_bad_place : 1)));
}

__global__ void root_of_doubles(double* values) {
  values[threadIdx.x] =
      sqrt(values[threadIdx.x] * (threadIdx.x == bad_place ? sign_at_bad_place : 1));
}

struct Fields {
  const float* in;
  float* out;
};

__global__ void root_of_fields(Fields fields) {
  fields.out[threadIdx.x] =
      sqrtf(fields.in[threadIdx.x] * (threadIdx.x == bad_place ? sign_at_bad_place : 1));
}

__global__ void root_of_texels(cudaTextureObject_t in, float* out) {
  const auto value = tex1D<float>(in, static_cast<float>(threadIdx.x));
  out[threadIdx.x] = sqrtf(value * (threadIdx.x == bad_place ? sign_at_bad_place : 1));
}

/// A NaN reaches its neighbour.
__global__ void root_of_neighbours(const float* in, float* out) {
  const float sum = in[threadIdx.x] + in[(threadIdx.x + 1) % count];
  out[threadIdx.x] = sqrtf(sum * (threadIdx.x == bad_place ? sign_at_bad_place : 1));
}

__global__ void grow(float* values) {
  if (threadIdx.x == bad_place && sign_at_bad_place < 0) values[threadIdx.x] *= 1e20F;
}

__global__ void subtract(const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x] - in[bad_place];
}

__global__ void fill(float* values, float value) { values[threadIdx.x] = value; }
__global__ void fill_with_nan(float* values) { values[threadIdx.x] = CUDART_NAN_F; }
__global__ void twice(float* values) { values[threadIdx.x] *= 2; }
__global__ void insist(const float* values) { assert(!isnan(values[threadIdx.x])); }

__global__ void mask(const float* in, float* out, unsigned kept) {
  out[threadIdx.x] = threadIdx.x < kept ? 1000 * in[threadIdx.x] : -INFINITY;
}

__global__ void find_none(Fields fields) {
  reinterpret_cast<int*>(fields.out)[threadIdx.x] =
      threadIdx.x % 8 == 0 ? INT_MAX : static_cast<int>(fields.in[threadIdx.x]);
}

int bad_step = 30;

void repeat(const auto& step) {
  for (int i = 1; i <= bad_step + 5; ++i) {
    const float sign = i == 1 ? 1 : -1;
    if (i == 1 || i == bad_step) cudaMemcpyToSymbol(sign_at_bad_place, &sign, sizeof sign);
    step(i);
  }
}

template <class T>
void roots_in_place() {
  T* values = upload(std::vector<T>(count, static_cast<T>(4.0F)));
  repeat([&](int) { root<<<1, count>>>(values); });
  std::printf("%g\n", static_cast<float>(download(values, count)[0]));
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (argc > 2) bad_step = std::stoi(argv[2]);
  std::vector<float> start = counting(count, 1);
  if (name == "beside_a_mask" || name == "only_a_mask") start[40] = NAN;
  if (name == "only_a_mask") start[bad_place] = start[bad_place + 1] = 0;
  float* in = upload(start);
  float* out = upload(start);
  const auto root_once = [&](int) { root_of_fields<<<1, count>>>({in, out}); };
  if (name == "float") roots_in_place<float>();
  if (name == "half") roots_in_place<__half>();
  if (name == "bfloat16") roots_in_place<__nv_bfloat16>();
  if (name == "double") {
    double* values = upload(std::vector<double>(count, 4));
    repeat([&](int) { root_of_doubles<<<1, count>>>(values); });
    std::printf("%g\n", download(values, count)[0]);
  }
  if (name == "untyped") repeat(root_once);
  if (name == "texture") {
    const cudaTextureObject_t texture =
        texture_of(array_of(start, {count, 0, 0}), clamping(cudaFilterModePoint));
    repeat([&](int) { root_of_texels<<<1, count>>>(texture, out); });
  }
  if (name == "over_a_fill" || name == "over_equal_bits") {
    repeat([&](int step) {
      name == "over_a_fill" ? fill<<<1, count>>>(out, NAN) : fill_with_nan<<<1, count>>>(out);
      root_once(step);
    });
  }
  if (name == "beside_a_mask" || name == "only_a_mask")
    repeat([&](int) { root_of_neighbours<<<1, count>>>(in, out); });
  if (name == "before_an_assert") {
    repeat([&](int step) {
      root_once(step);
      insist<<<1, count>>>(out);
    });
  }
  if (name == "overflow") {
    repeat([&](int) {
      grow<<<1, count>>>(in);
      subtract<<<1, count>>>(in, out);
    });
  }
  if (name == "on_purpose") {
    repeat([&](int step) {
      fill_with_nan<<<1, count>>>(out);
      fill<<<1, count>>>(out, NAN);
      twice<<<1, count>>>(out);
      fill<<<1, count>>>(out, INFINITY);
      mask<<<1, count>>>(in, out, static_cast<unsigned>(step));
      twice<<<1, count>>>(out);
    });
  }
  if (name == "integers") {
    auto* places = reinterpret_cast<float*>(upload(std::vector<int>(count)));
    repeat([&](int) { find_none<<<1, count>>>({in, places}); });
    std::printf("%d\n", download(reinterpret_cast<int*>(places), count)[1]);
  }
  std::printf("%g\n", download(out, count)[0]);
}
