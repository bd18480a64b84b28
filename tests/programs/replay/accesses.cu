// Kernels whose accesses are wrong, and right ones that look much like them. An argument names the
// one to run.
#include <cooperative_groups.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "tests/programs/program.cuh"

constexpr int count = 1024;

__device__ int flat_index() { return thread_position().x; }

__global__ void smooth(const float* in, float* out) {
  const int i = flat_index();
  if (i > 0 && i < count - 1) out[i] = in[i - 1] * 0.25F + in[i + 1] * 0.5F;
}

__global__ void smooth_in_place(float* values) {
  const int i = flat_index();
  if (i > 0 && i < count - 1) values[i] = values[i - 1] * 0.25F + values[i + 1] * 0.5F;
}

__global__ void number_in_pairs(float* out) {
  out[flat_index() / 2] = static_cast<float>(flat_index());
}
__global__ void add_to_one(const float* in, float* sum) { *sum += in[flat_index()]; }
__global__ void fill(float* out, float value) { out[flat_index()] = value; }
__global__ void take_next(const float* in, float* out) { out[flat_index()] = in[flat_index() + 1]; }
__global__ void add_to_each(float* sums) { sums[flat_index()] += 0.25F; }
__global__ void count_values(const float* in, int* bins) {
  atomicAdd(bins + static_cast<int>(in[flat_index()]) % 16, 1);
}
__global__ void write_far(float* out, int stride) { out[std::size_t{threadIdx.x} * stride] = 1; }

__global__ void clear_and_count(int* total) {
  if (flat_index() == 0) *total = 0;
  atomicAdd(total, 1);
}

__global__ void raise_flag(const float* in, int* flag) {
  if (in[flat_index()] > 5) *flag = 1;
}

__global__ void reverse_in_blocks(float* values) {
  float* own = values + std::size_t{blockIdx.x} * blockDim.x;
  const float value = own[blockDim.x - 1 - threadIdx.x];
  if (__syncthreads_or(value < 0 ? 1 : 0) != 0) return;
  own[threadIdx.x] = value;
  __syncthreads();
  if (threadIdx.x == 0) own[0] += own[blockDim.x - 1];
}

__global__ void swap_in_warps(float* values) {
  const float value = values[flat_index() ^ 1];
  __syncwarp();
  values[flat_index()] = value;
}

__global__ void sum_in_last_block(const float* in, float* parts, unsigned* done) {
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = in[blockIdx.x];
  __threadfence();
  if (atomicInc(done, gridDim.x) != gridDim.x - 1) return;
  for (unsigned i = 1; i < gridDim.x; ++i) parts[0] += parts[i];
  *done = 0;
}

__global__ void largest_by_exchange(const float* in, int* largest) {
  const int own = __float_as_int(in[flat_index()]);
  for (int seen = *largest; seen < own;) seen = atomicCAS(largest, seen, own);
}

__global__ void shift_over_the_grid(float* values) {
  const float value = values[(flat_index() + 300) % count];
  cooperative_groups::this_grid().sync();
  values[flat_index()] = value;
}

__global__ void number_bytes(unsigned char* out) {
  out[flat_index()] = static_cast<unsigned char>(flat_index());
}

__global__ void clear_range(float* begin, const float* end) {
  for (float* next = begin + threadIdx.x; next < end; next += blockDim.x) *next = 0;
}

__global__ void use_the_heap(float* out) {
  auto* own = static_cast<volatile float*>(malloc(sizeof(float)));
  *own = 2;
  out[flat_index()] = *own;
  free(const_cast<float*>(own));
  if (flat_index() == 0) printf("%d\n", count);
}

__global__ void store_pointer(float** table, std::uintptr_t inverted) {
  *table = reinterpret_cast<float*>(~inverted);  // NOLINT(performance-no-int-to-ptr)
}  // NOLINT(*-int-to-ptr)
__global__ void clear_through(float* const* table) { (*table)[flat_index()] = 0; }

int main(int argc, char** argv) {
  float* in = upload(counting(count, 1));
  auto* fresh = allocate<float>(count);
  int* zeros = upload(std::vector<int>(16));
  const auto done = [](auto* buffer, std::size_t size = count) {
    print_sum(download(buffer, size));
  };
  const std::map<std::string, std::function<void()>> cases{
      {"in_place", [&] { smooth_in_place<<<4, 256>>>(in), done(in); }},
      {"shared_element", [&] { number_in_pairs<<<4, 256>>>(in), done(in); }},
      {"plain_sum",
       [&] { add_to_one<<<4, 256>>>(in, reinterpret_cast<float*>(zeros)), done(zeros, 1); }},
      {"late_clearing", [&] { clear_and_count<<<4, 256>>>(zeros), done(zeros, 1); }},
      {"past_the_end",
       [&] { fresh = allocate<float>(1000), fill<<<4, 256>>>(fresh, 1), done(fresh, 1000); }},
      {"into_the_next", [&] { take_next<<<4, 256>>>(in, fresh), done(fresh); }},
      {"far_out", [&] { write_far<<<1, 2>>>(in, 1 << 29), done(in); }},
      {"never_cleared", [&] { add_to_each<<<4, 256>>>(fresh), done(fresh); }},
      {"bins_never_cleared",
       [&] { zeros = allocate<int>(16), count_values<<<4, 256>>>(in, zeros), done(zeros, 16); }},
      {"second_buffer",
       [&] { fill<<<4, 256>>>(fresh, 0), smooth<<<4, 256>>>(in, fresh), done(fresh); }},
      {"own_element", [&] { add_to_each<<<4, 256>>>(in), done(in); }},
      {"atomics", [&] { count_values<<<4, 256>>>(in, zeros), done(zeros, 16); }},
      {"equal_values", [&] { raise_flag<<<4, 256>>>(in, zeros), done(zeros, 1); }},
      {"barriers", [&] { reverse_in_blocks<<<4, 256>>>(in), done(in); }},
      {"warp_barrier", [&] { swap_in_warps<<<4, 256>>>(in), done(in); }},
      {"fence",
       [&] {
         sum_in_last_block<<<64, 32>>>(in, fresh, reinterpret_cast<unsigned*>(zeros)),
             done(fresh, 1);
       }},
      {"exchange", [&] { largest_by_exchange<<<4, 256>>>(in, zeros), done(zeros, 1); }},
      {"bytes",
       [&] {
         number_bytes<<<16, 256>>>(reinterpret_cast<unsigned char*>(fresh)),
             done(reinterpret_cast<int*>(fresh));
       }},
      {"end_pointer", [&] { clear_range<<<1, 256>>>(in, in + count), done(in); }},
      {"heap", [&] { use_the_heap<<<1, 32>>>(fresh), done(fresh, 32); }},
      {"hidden_pointer",
       [&] {
         auto* table = allocate<float*>(1);
         store_pointer<<<1, 1>>>(table, ~reinterpret_cast<std::uintptr_t>(fresh)),
             clear_through<<<4, 256>>>(table), done(fresh);
       }},
      {"grid_barrier", [&] {
         void* argument = static_cast<void*>(&in);
         cudaLaunchCooperativeKernel(reinterpret_cast<void*>(shift_over_the_grid), 4, 256,
                                     &argument),
             done(in);
       }}};
  cases.at(argc > 1 ? argv[1] : "")();
}
