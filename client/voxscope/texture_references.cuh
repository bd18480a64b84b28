// Texture and surface references, which CUDA 12 removed, for programs that still use them:
//
//   nvcc -include voxscope/texture_references.cuh program.cu
//
// A reference becomes a __constant__ variable that holds an object's handle. The words `texture`
// and `surface` become macros, so a program cannot also have a variable of either name. With
// -DVOXSCOPE_NO_SURFACE_REFERENCES, `surface` is left alone.
#pragma once

#include <cuda_runtime.h>

#if CUDART_VERSION >= 12000

#include <map>
#include <mutex>

// The host keeps a reference's settings in its own copy of the variable, which is what these warn
// of.
#pragma nv_diag_suppress 1835, 20091, 20092, 20094
#pragma GCC diagnostic ignored "-Wattributes"

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
struct textureReference;

namespace voxscope_references {

inline void rebind_holder_of(const void* setting);

/// The host's copy starts as zeros, which stand for `Default`. A change takes effect at once.
template <class T, int Default = 0>
struct Setting {
  T stored;

  operator T() const {
    return Default == 0 ? stored : static_cast<T>(static_cast<int>(stored) ^ Default);
  }
  T operator=(T value) {  // NOLINT(misc-unconventional-assign-operator): it chains as a T does.
    stored = Default == 0 ? value : static_cast<T>(static_cast<int>(value) ^ Default);
    rebind_holder_of(this);
    return value;
  }
};

}  // namespace voxscope_references

struct textureReference {
  cudaTextureObject_t object;  ///< Only the GPU's copy has it.
  voxscope_references::Setting<int> normalized;
  voxscope_references::Setting<cudaTextureFilterMode> filterMode;
  voxscope_references::Setting<cudaTextureAddressMode, cudaAddressModeClamp> addressMode[3];
  cudaChannelFormatDesc channelDesc;  ///< Zeros stand for that of its type.
  voxscope_references::Setting<int> sRGB;
  voxscope_references::Setting<unsigned> maxAnisotropy;
  voxscope_references::Setting<cudaTextureFilterMode> mipmapFilterMode;
  voxscope_references::Setting<float> mipmapLevelBias;
  voxscope_references::Setting<float> minMipmapLevelClamp;
  voxscope_references::Setting<float> maxMipmapLevelClamp;
};

namespace voxscope_references {

struct Binding {
  cudaResourceDesc resource;
  cudaTextureReadMode read_mode;
  cudaTextureObject_t object;
};

struct Bindings {
  std::recursive_mutex mutex;
  std::map<const textureReference*, Binding> of;
};

inline Bindings& bindings() {
  static Bindings all;
  return all;
}

inline cudaError_t unbind(const textureReference* reference) {
  const std::lock_guard<std::recursive_mutex> lock(bindings().mutex);
  const auto found = bindings().of.find(reference);
  if (found == bindings().of.end()) return cudaSuccess;
  const cudaTextureObject_t object = found->second.object;
  bindings().of.erase(found);
  // A kernel may still be using it.
  const cudaError_t result = cudaDeviceSynchronize();
  return result != cudaSuccess ? result : cudaDestroyTextureObject(object);
}

inline cudaError_t bind(const textureReference& reference, cudaTextureReadMode read_mode,
                        cudaResourceDesc resource) {
  const std::lock_guard<std::recursive_mutex> lock(bindings().mutex);
  cudaTextureDesc descriptor{};
  descriptor.readMode = read_mode;
  // A reference to linear memory ignored all the rest.
  if (resource.resType != cudaResourceTypeLinear) {
    for (int axis = 0; axis < 3; ++axis) descriptor.addressMode[axis] = reference.addressMode[axis];
    descriptor.normalizedCoords = reference.normalized;
    descriptor.filterMode = reference.filterMode;
    descriptor.sRGB = reference.sRGB;
    descriptor.maxAnisotropy = reference.maxAnisotropy;
    descriptor.mipmapFilterMode = reference.mipmapFilterMode;
    descriptor.mipmapLevelBias = reference.mipmapLevelBias;
    descriptor.minMipmapLevelClamp = reference.minMipmapLevelClamp;
    descriptor.maxMipmapLevelClamp = reference.maxMipmapLevelClamp;
  }
  textureReference on_gpu{};
  cudaError_t result = unbind(&reference);
  if (result == cudaSuccess)
    result = cudaCreateTextureObject(&on_gpu.object, &resource, &descriptor, nullptr);
  if (result != cudaSuccess) return result;
  bindings().of[&reference] = {resource, read_mode, on_gpu.object};
  result = cudaMemcpyToSymbol(static_cast<const void*>(&reference), &on_gpu, sizeof on_gpu);
  // That copy may still be on its way, and other streams do not wait for it.
  return result != cudaSuccess ? result : cudaStreamSynchronize(nullptr);
}

inline void rebind_holder_of(const void* setting) {
  const std::lock_guard<std::recursive_mutex> lock(bindings().mutex);
  auto above = bindings().of.upper_bound(static_cast<const textureReference*>(setting));
  if (above == bindings().of.begin() || setting >= (--above)->first + 1) return;
  // A failure is left for cudaGetLastError().
  bind(*above->first, above->second.read_mode, above->second.resource);
}

template <class T, cudaTextureReadMode Mode, unsigned Channels>
struct ResultOf {
  using Type = T;
};
template <class T>
struct ResultOf<T, cudaReadModeNormalizedFloat, 0> {
  using Type = float;
};
template <class T>
struct ResultOf<T, cudaReadModeNormalizedFloat, 1> {
  using Type = float1;
};
template <class T>
struct ResultOf<T, cudaReadModeNormalizedFloat, 2> {
  using Type = float2;
};
template <class T>
struct ResultOf<T, cudaReadModeNormalizedFloat, 4> {
  using Type = float4;
};

/// 0 for a plain number.
template <class T, class = int>
struct ChannelsOf {
  static constexpr unsigned count = 0;
};
template <class T>
struct ChannelsOf<T, decltype(T::x, 0)> {
  static constexpr unsigned count = sizeof(T) / sizeof(T::x);
};

template <class T, cudaTextureReadMode Mode>
using Result = typename ResultOf<T, Mode, ChannelsOf<T>::count>::Type;

inline cudaResourceDesc resource_of(cudaArray_const_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return resource;
}

/// A texture starts at an aligned address, and the program adds what is left to its coordinates.
inline void* aligned(const void* pointer, size_t* offset) {
  constexpr size_t alignment = 512;
  const size_t rest = offset == nullptr ? 0 : reinterpret_cast<size_t>(pointer) % alignment;
  if (offset != nullptr) *offset = rest;
  return const_cast<char*>(static_cast<const char*>(pointer)) - rest;
}

}  // namespace voxscope_references

template <class T, int Kind = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct voxscope_texture : textureReference {};

#define VOXSCOPE_FOR_REFERENCE template <class T, int Kind, cudaTextureReadMode Mode>
#define VOXSCOPE_REFERENCE const voxscope_texture<T, Kind, Mode>

VOXSCOPE_FOR_REFERENCE cudaError_t
cudaBindTextureToArray(VOXSCOPE_REFERENCE& reference, cudaArray_const_t array,
                       const cudaChannelFormatDesc& /*format*/ = {}) {
  return voxscope_references::bind(reference, Mode, voxscope_references::resource_of(array));
}

VOXSCOPE_FOR_REFERENCE cudaError_t
cudaBindTextureToMipmappedArray(VOXSCOPE_REFERENCE& reference, cudaMipmappedArray_const_t array,
                                const cudaChannelFormatDesc& /*format*/ = {}) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeMipmappedArray;
  resource.res.mipmap.mipmap = const_cast<cudaMipmappedArray_t>(array);
  return voxscope_references::bind(reference, Mode, resource);
}

VOXSCOPE_FOR_REFERENCE cudaError_t cudaBindTexture(size_t* offset, VOXSCOPE_REFERENCE& reference,
                                                   const void* pointer,
                                                   cudaChannelFormatDesc format,
                                                   size_t size = ~0U) {
  if (format.x == 0) format = cudaCreateChannelDesc<T>();
  // With no size, it reaches as far as a texture can, as it did.
  constexpr size_t most_texels = size_t{1} << 27;
  const size_t largest =
      most_texels * static_cast<size_t>(format.x + format.y + format.z + format.w) / 8;
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear.devPtr = voxscope_references::aligned(pointer, offset);
  resource.res.linear.desc = format;
  resource.res.linear.sizeInBytes =
      size == ~0U ? largest : size + (offset == nullptr ? 0 : *offset);
  return voxscope_references::bind(reference, Mode, resource);
}

VOXSCOPE_FOR_REFERENCE cudaError_t cudaBindTexture2D(size_t* offset, VOXSCOPE_REFERENCE& reference,
                                                     const void* pointer,
                                                     const cudaChannelFormatDesc& format,
                                                     size_t width, size_t height, size_t pitch) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {voxscope_references::aligned(pointer, offset),
                          format.x == 0 ? cudaCreateChannelDesc<T>() : format, width, height,
                          pitch};
  if (offset != nullptr) resource.res.pitch2D.width += *offset / sizeof(T);
  return voxscope_references::bind(reference, Mode, resource);
}

VOXSCOPE_FOR_REFERENCE cudaError_t cudaBindTexture(size_t* offset, VOXSCOPE_REFERENCE& reference,
                                                   const void* pointer, size_t size = ~0U) {
  return cudaBindTexture(offset, reference, pointer, cudaCreateChannelDesc<T>(), size);
}
VOXSCOPE_FOR_REFERENCE cudaError_t cudaBindTexture2D(size_t* offset, VOXSCOPE_REFERENCE& reference,
                                                     const void* pointer, size_t width,
                                                     size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, reference, pointer, cudaCreateChannelDesc<T>(), width, height,
                           pitch);
}
inline cudaError_t cudaUnbindTexture(const textureReference& reference) {
  return voxscope_references::unbind(&reference);
}

// The forms of the C interface.
VOXSCOPE_FOR_REFERENCE cudaError_t cudaBindTextureToArray(VOXSCOPE_REFERENCE* reference,
                                                          cudaArray_const_t array,
                                                          const cudaChannelFormatDesc* /*format*/) {
  return cudaBindTextureToArray(*reference, array);
}
VOXSCOPE_FOR_REFERENCE cudaError_t
cudaBindTextureToMipmappedArray(VOXSCOPE_REFERENCE* reference, cudaMipmappedArray_const_t array,
                                const cudaChannelFormatDesc* /*format*/) {
  return cudaBindTextureToMipmappedArray(*reference, array);
}
VOXSCOPE_FOR_REFERENCE cudaError_t cudaBindTexture(size_t* offset, VOXSCOPE_REFERENCE* reference,
                                                   const void* pointer,
                                                   const cudaChannelFormatDesc* format,
                                                   size_t size = ~0U) {
  return cudaBindTexture(offset, *reference, pointer, *format, size);
}
VOXSCOPE_FOR_REFERENCE cudaError_t cudaBindTexture2D(size_t* offset, VOXSCOPE_REFERENCE* reference,
                                                     const void* pointer,
                                                     const cudaChannelFormatDesc* format,
                                                     size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, *reference, pointer, *format, width, height, pitch);
}
inline cudaError_t cudaUnbindTexture(const textureReference* reference) {
  return voxscope_references::unbind(reference);
}

#define VOXSCOPE_FETCH(name, Returned)                                       \
  template <class T, int Kind, cudaTextureReadMode Mode, class... Arguments> \
  __device__ __forceinline__ Returned name(VOXSCOPE_REFERENCE& reference,    \
                                           Arguments... arguments) {         \
    return name<Returned>(reference.object, arguments...);                   \
  }
#define VOXSCOPE_RESULT voxscope_references::Result<T, Mode>

VOXSCOPE_FETCH(tex1Dfetch, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex1D, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex2D, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex3D, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex1DLayered, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex2DLayered, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(texCubemap, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(texCubemapLayered, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex1DLod, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex2DLod, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex3DLod, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex2DLayeredLod, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex1DGrad, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex2DGrad, VOXSCOPE_RESULT)
VOXSCOPE_FETCH(tex3DGrad, VOXSCOPE_RESULT)
#undef VOXSCOPE_RESULT
#undef VOXSCOPE_FETCH
#undef VOXSCOPE_REFERENCE
#undef VOXSCOPE_FOR_REFERENCE

#define texture __constant__ voxscope_texture

#ifndef VOXSCOPE_NO_SURFACE_REFERENCES

/// surf2Dwrite() and its like take it as the object that it holds.
template <class T, int Kind = 1>
struct voxscope_surface {
  cudaSurfaceObject_t object;

  __device__ operator cudaSurfaceObject_t() const { return object; }
};

template <class T, int Kind>
cudaError_t cudaBindSurfaceToArray(const voxscope_surface<T, Kind>& reference,
                                   cudaArray_const_t array,
                                   const cudaChannelFormatDesc& /*format*/ = {}) {
  const std::lock_guard<std::recursive_mutex> lock(voxscope_references::bindings().mutex);
  static std::map<const void*, cudaSurfaceObject_t> bound;
  cudaSurfaceObject_t& object = bound[&reference];
  const cudaResourceDesc resource = voxscope_references::resource_of(array);
  cudaError_t result = cudaDeviceSynchronize();
  if (result == cudaSuccess && object != 0) result = cudaDestroySurfaceObject(object);
  object = 0;
  if (result == cudaSuccess) result = cudaCreateSurfaceObject(&object, &resource);
  if (result == cudaSuccess)
    result = cudaMemcpyToSymbol(static_cast<const void*>(&reference), &object, sizeof object);
  return result != cudaSuccess ? result : cudaStreamSynchronize(nullptr);
}

#define surface __constant__ voxscope_surface

#endif
// NOLINTEND(readability-identifier-naming)

#endif
