// Lets `voxscope capture` record a sample of a program's texture fetches. It needs no edit:
//
//   nvcc -include voxscope/trace.cuh program.cu
//
// Outside a capture, each fetch costs one more read and a branch. The header includes nothing, so
// that NVRTC can take it too.
#pragma once

#ifdef texture
#error "voxscope/trace.cuh must come before voxscope/texture_references.cuh"
#endif

namespace voxscope_trace {

/// The recorder looks for this name in a kernel's module. Its number is the version of the log.
#define VOXSCOPE_TRACE_LOG voxscope_trace_log_1

/// These numbers belong to the version of the log.
enum Function : unsigned char {
  of_1d,
  of_2d,
  of_3d,
  of_linear,
  of_layered_1d = 5,
  of_layered_2d,
  of_gather,
  of_mipmapped_2d,
  of_mipmapped_3d
};

struct Fetch {
  unsigned long long texture;
  double arguments[4];  ///< Those after the texture. A double holds any float or int.
  unsigned block[3];
  unsigned thread[3];
  unsigned char result[16];
  unsigned char result_size;
  unsigned char value_size;
  Function function;
};

/// Its first part is for one thread in `one_in`, all over the grid. The second is for the first
/// fetches of any others, in case few of the threads fetch at all.
struct Log {
  static constexpr unsigned capacity = 1024;

  unsigned long long one_in;
  unsigned counts[2];
  Fetch fetches[2][capacity];
};

/// A thread is in the first part if `one_in` divides this. Its number is 1024 for each block before
/// its own, plus its flat index. It is scrambled, or the chosen threads would lie in a few columns.
#ifdef __CUDACC__
__host__ __device__
#endif
    inline unsigned long long lot_of(unsigned long long thread) {
  const unsigned long long scrambled = thread * 0x9E3779B97F4A7C15ULL;
  return (scrambled ^ scrambled >> 29) * 0xBF58476D1CE4E5B9ULL >> 16;
}

}  // namespace voxscope_trace

#ifdef __CUDACC__

// Each module has a variable of its own, and separately compiled files share one module. Before
// C++17 those cannot share a variable, so they are not traced.
#if defined(__CUDACC_RDC__) && __cplusplus >= 201703L
inline
#elif defined(__CUDACC_RDC__)
static
#endif
    __device__ voxscope_trace::Log* VOXSCOPE_TRACE_LOG;  // NOLINT(misc-definitions-in-headers)

namespace voxscope_trace {

template <class T>
__device__ double as_number(T value) {
  return static_cast<double>(value);
}
template <class T>
__device__ double as_number(T* /*is_resident*/) {
  return 0;
}

template <class T>
__device__ auto value_size(const T& vector, int /*preferred*/) -> decltype(sizeof vector.x) {
  return sizeof vector.x;
}
template <class T>
__device__ unsigned value_size(const T& number, long /*otherwise*/) {
  return sizeof number;
}

/// Null if this fetch is not among those that are kept.
__device__ inline Fetch* claim(Log& log) {
  using Index = unsigned long long;
  const Index block = (Index{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const Index thread =
      block * 1024 + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int part = lot_of(thread) % log.one_in == 0 ? 0 : 1;
  if (*static_cast<volatile unsigned*>(&log.counts[part]) >= Log::capacity) return nullptr;
  const unsigned place = atomicAdd(&log.counts[part], 1U);
  return place < Log::capacity ? &log.fetches[part][place] : nullptr;
}

template <class T, class... Arguments>
__device__ __noinline__ void record(Log& log, Function function, unsigned long long texture,
                                    T result, Arguments... arguments) {
  Fetch* fetch = claim(log);
  if (fetch == nullptr) return;
  const double numbers[5] = {as_number(arguments)...};
  *fetch = {texture,
            {numbers[0], numbers[1], numbers[2], numbers[3]},
            {blockIdx.x, blockIdx.y, blockIdx.z},
            {threadIdx.x, threadIdx.y, threadIdx.z},
            {},
            sizeof result,
            static_cast<unsigned char>(value_size(result, 0)),
            function};
  memcpy(fetch->result, &result, sizeof result);
}

}  // namespace voxscope_trace

// Both forms of a function: the one that returns its result, and the one that stores it.
#define VOXSCOPE_TRACE(name, function)                                                          \
  template <class T, class... Arguments>                                                        \
  __device__ __forceinline__ T voxscope_traced_##name(unsigned long long texture,               \
                                                      Arguments... arguments) {                 \
    const T result = name<T>(texture, arguments...);                                            \
    if (voxscope_trace::Log* log = VOXSCOPE_TRACE_LOG)                                          \
      voxscope_trace::record(*log, voxscope_trace::function, texture, result, arguments...);    \
    return result;                                                                              \
  }                                                                                             \
  template <class T, class... Arguments>                                                        \
  __device__ __forceinline__ void voxscope_traced_##name(T* result, unsigned long long texture, \
                                                         Arguments... arguments) {              \
    *result = voxscope_traced_##name<T>(texture, arguments...);                                 \
  }

VOXSCOPE_TRACE(tex1D, of_1d)
VOXSCOPE_TRACE(tex2D, of_2d)
VOXSCOPE_TRACE(tex3D, of_3d)
VOXSCOPE_TRACE(tex1Dfetch, of_linear)
VOXSCOPE_TRACE(tex1DLayered, of_layered_1d)
VOXSCOPE_TRACE(tex2DLayered, of_layered_2d)
VOXSCOPE_TRACE(tex2Dgather, of_gather)
VOXSCOPE_TRACE(tex2DLod, of_mipmapped_2d)
VOXSCOPE_TRACE(tex3DLod, of_mipmapped_3d)
#undef VOXSCOPE_TRACE

#define tex1D voxscope_traced_tex1D
#define tex2D voxscope_traced_tex2D
#define tex3D voxscope_traced_tex3D
#define tex1Dfetch voxscope_traced_tex1Dfetch
#define tex1DLayered voxscope_traced_tex1DLayered
#define tex2DLayered voxscope_traced_tex2DLayered
#define tex2Dgather voxscope_traced_tex2Dgather
#define tex2DLod voxscope_traced_tex2DLod
#define tex3DLod voxscope_traced_tex3DLod

#endif
