// Launches a small kernel as often as its first argument says, and prints what a launch took in the
// second half, and how much the process grew there. A second argument is a signal to end with.
#include <sys/resource.h>

#include <chrono>
#include <csignal>
#include <string>

#include "tests/programs/program.cuh"

__global__ void advance(float* values, int step) {
  values[threadIdx.x] += static_cast<float>(step % 2);
}

long peak_kilobytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char** argv) {
  const int half = argc > 1 ? std::stoi(argv[1]) / 2 : 1;
  float* values = upload(counting(32, 0));
  const auto run_half = [&] {
    for (int step = 0; step < half; ++step) advance<<<1, 32>>>(values, step);
    cudaDeviceSynchronize();
  };
  run_half();
  const long kilobytes = peak_kilobytes();
  const auto start = std::chrono::steady_clock::now();
  run_half();
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  std::printf("%.2f us a launch, %ld kB more\n", taken.count() / half,
              peak_kilobytes() - kilobytes);
  if (argc > 2) return std::raise(std::stoi(argv[2]));
  print_sum(download(values, 32));
}
