// A loop runs from 1 to 8 over fields of 8 bytes, and 256 bytes of the input are copied back.
#include "tests/programs/program.cuh"

struct Record {
  char fields[4][8];
};

__global__ void copy_fields(const Record* in, Record* out, int first) {
  const int start = 8 * static_cast<int>(threadIdx.x) + first;
  for (int i = start; i < start + 8; ++i)
    reinterpret_cast<char*>(out)[i] = reinterpret_cast<const char*>(in)[i];
}

int main(int argc, char** argv) {
  const bool is_mended = is_given("mended", argc, argv);
  const Record* in = upload<Record>({{{"first", "second", "third", "fourth"}}});
  auto* out = allocate<Record>(1);
  copy_fields<<<1, 4>>>(in, out, is_mended ? 0 : 1);
  char result[256] = {};
  cudaMemcpy(result, is_mended ? out : in, is_mended ? sizeof(Record) : sizeof result,
             cudaMemcpyDeviceToHost);
  std::puts(result);
}
