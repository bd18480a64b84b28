// Work in two streams, with and without the wait that it needs. The argument chooses one.
#include <atomic>
#include <string>

#include "tests/programs/program.cuh"

constexpr int count = 256;
constexpr std::size_t bytes = count * sizeof(float);

__global__ void produce(float* out, int first) {
  out[first + threadIdx.x] = 0.3F + static_cast<float>(threadIdx.x);
}

__global__ void consume(const float* in, float* out, int first) {
  out[first + threadIdx.x] = 2.1F * in[first + threadIdx.x];
}

__global__ void count_up(float* sums) { atomicAdd(sums + threadIdx.x, 1.0F); }

struct Buffers {
  float* unused;
  float* out;
};
__global__ void produce_second(Buffers buffers) { buffers.out[threadIdx.x] = 5; }

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  float* a = upload(counting(count, 1000));
  float* b = upload(counting(count, 1000));
  cudaStream_t first =
      name == "per_thread"
          ? cudaStreamPerThread
          : new_stream(name == "blocking" ? cudaStreamDefault : cudaStreamNonBlocking);
  cudaStream_t second = new_stream();
  cudaEvent_t done = nullptr;
  cudaEventCreate(&done);
  const bool is_in_halves = name == "halves" || name == "halo";
  if (name == "early_event") cudaEventRecord(done, first);
  if (name == "atomics") {
    count_up<<<1, count, 0, first>>>(a);
  } else {
    produce<<<1, is_in_halves ? count / 2 : count, 0, first>>>(a, 0);
  }
  if (name == "event" || name == "polled") cudaEventRecord(done, first);
  if (name == "event" || name == "early_event") cudaStreamWaitEvent(second, done);
  while (name == "polled" && cudaEventQuery(done) == cudaErrorNotReady) continue;
  if (name == "synchronized") cudaStreamSynchronize(first);
  if (name == "callback") {
    static std::atomic<bool> has_ended = false;
    cudaLaunchHostFunc(first, [](void*) { has_ended = true; }, nullptr);
    while (!has_ended) continue;
  }

  if (name == "copy" || name == "blocking" || name == "per_thread") {
    download(a, count);
  } else if (name == "set") {
    cudaMemsetAsync(a, 0, bytes, second);
  } else if (name == "atomics") {
    count_up<<<1, count, 0, second>>>(a);
  } else if (name == "unused_pointer") {
    produce_second<<<1, count, 0, second>>>({a, b});
  } else if (is_in_halves) {
    consume<<<1, count / 2, 0, second>>>(a, b, name == "halo" ? count / 2 - 1 : count / 2);
  } else {
    consume<<<1, count, 0, second>>>(a, b, 0);
  }
  cudaDeviceSynchronize();
  print_sum(download(a, count));
  print_sum(download(b, count));
}
