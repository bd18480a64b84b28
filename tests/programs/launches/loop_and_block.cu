// The kernel loops over z, and the block has a depth too, so each value is written 8 times.
#include "tests/programs/program.cuh"

__global__ void count_writes(int* writes, int size) {
  const int3 at = thread_position();
  for (int z = 0; z < size; ++z) atomicAdd(&writes[(z * size + at.y) * size + at.x], 1);
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  int* writes = upload(std::vector<int>(512));
  count_writes<<<1, dim3(8, 8, is_mended ? 1 : 8)>>>(writes, 8);
  print_sum(download(writes, 512));
}
