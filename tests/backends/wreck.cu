namespace voxscope::test {
namespace {

__global__ void trap_kernel() { __trap(); }

}  // namespace

void wreck_the_gpu_context() {
  trap_kernel<<<1, 1>>>();
  // The error is the point, and is left for the next caller to find.
  static_cast<void>(cudaDeviceSynchronize());
}

}  // namespace voxscope::test
