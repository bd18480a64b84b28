// Right programs that are hard to record. The argument chooses one.
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "tests/programs/program.cuh"

constexpr int count = 1000;
constexpr std::size_t bytes = count * sizeof(float);

__global__ void add(const float* in, float* out, int size, float step) {
  const int x = thread_position().x;
  if (x < size) out[x] = in[x] + step;
}

__global__ void wait_for(const volatile int* flag, float* out) {
  while (*flag == 0) continue;
  *out = 7;
}

__global__ void speak() { printf("from the GPU\n"); }

double add_up(cudaStream_t stream, float step) {
  std::vector<float> values = counting(count, 0);
  float* in = nullptr;
  float* out = nullptr;
  cudaMallocAsync(&in, bytes, stream);
  cudaMallocAsync(&out, bytes, stream);
  cudaMemcpyAsync(in, values.data(), bytes, cudaMemcpyHostToDevice, stream);
  for (int i = 0; i < 5; ++i, std::swap(in, out)) add<<<4, 256, 0, stream>>>(in, out, count, step);
  cudaMemcpyAsync(values.data(), in, bytes, cudaMemcpyDeviceToHost, stream);
  cudaFreeAsync(in, stream);
  cudaFreeAsync(out, stream);
  cudaStreamSynchronize(stream);
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double replay_graph(cudaStream_t stream) {
  float* values = upload(counting(count, 0));
  auto* out = allocate<float>(count);
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  float* scratch = nullptr;
  cudaMallocAsync(&scratch, bytes, stream);
  add<<<4, 256, 0, stream>>>(values, scratch, count, 1);
  add<<<4, 256, 0, stream>>>(scratch, values, count, 2);
  cudaFreeAsync(scratch, stream);
  cudaMemcpyAsync(out, values, bytes, cudaMemcpyDeviceToDevice, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t runnable = nullptr;
  cudaGraphInstantiate(&runnable, graph);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(runnable, stream);
  cudaStreamSynchronize(stream);
  const std::vector<float> result = download(out, count);
  return std::accumulate(result.begin(), result.end(), 0.0);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void threads() {
  std::vector<double> sums(5);
  {
    std::vector<std::jthread> workers;
    workers.reserve(sums.size());
    for (int i = 0; i < 4; ++i) {
      workers.emplace_back([&sums, i] {
        for (int repeat = 0; repeat < 3; ++repeat)
          sums[i] += add_up(cudaStreamPerThread, static_cast<float>(i));
      });
    }
    workers.emplace_back([&sums] { sums[4] = replay_graph(new_stream()); });
  }
  print_sum(sums);
}

void streams() {
  float* pinned = nullptr;
  cudaMallocHost(&pinned, 2 * bytes);
  std::iota(pinned, pinned + 2 * count, 0.0F);
  auto* buffer = allocate<float>(2 * count);
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  cudaEvent_t done = nullptr;
  cudaEventCreate(&done);
  for (const int start : {0, count}) {
    cudaMemcpyAsync(buffer + start, pinned + start, bytes, cudaMemcpyHostToDevice, first);
    add<<<4, 256, 0, first>>>(buffer + start, buffer + start, count, 1);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    cudaMemcpyAsync(pinned + start, buffer + start, bytes, cudaMemcpyDeviceToHost, second);
  }
  while (cudaStreamQuery(second) == cudaErrorNotReady) continue;
  print_sum(std::vector(pinned, pinned + 2 * count));
}

/// The kernel cannot end until the host has gone on.
void handshake() {
  int* flag = nullptr;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 0;
  auto* out = allocate<float>(1);
  wait_for<<<1, 1>>>(flag, out);
  *static_cast<volatile int*>(flag) = 1;
  print_sum(download(out, 1));
}

void children() {
  for (int child = 0; child < 3; ++child) {
    if (fork() == 0) _exit(add_up(nullptr, 1) == 504500 ? 0 : 1);
  }
  const double sum = add_up(nullptr, 2);
  // A child of a process that has used CUDA cannot.
  if (fork() == 0) _exit(allocate<float>(1) == nullptr ? 0 : 1);
  for (int status = 0; wait(&status) > 0;) std::printf("%d\n", status);
  std::printf("%.9g\n", sum);
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "threads") threads();
  if (name == "streams") streams();
  if (name == "handshake") handshake();
  if (name == "children") children();
  if (name == "graph") std::printf("%.9g\n", replay_graph(new_stream()));
  for (int i = 0; name == "reset" && i < 2; ++i) {
    texture_of(array_of(counting(4, 1), {4, 0, 0}), clamping(cudaFilterModePoint));
    std::printf("%.9g\n", add_up(nullptr, 1));
    cudaDeviceReset();
  }
  if (name == "printing") {
    speak<<<1, 1>>>();
    std::puts("from the host");
    cudaDeviceSynchronize();
  }
  std::puts(cudaGetErrorName(cudaGetLastError()));
}
