// The ways in which kernels read a texture. Each is a Fetch for the code that both back ends
// share.
#pragma once

#include "cuda/kernels.hpp"

namespace voxscope::cuda {

template <class T>
__device__ std::uint32_t result_bits(T result) {
  if constexpr (std::is_same_v<T, float>) {
    return bits_of(result);
  } else {
    return static_cast<std::uint32_t>(result);
  }
}

__device__ inline float result_as_float(std::uint32_t bits, ResultType type) {
  if (type == ResultType::float32) return float_of(bits);
  return type == ResultType::int32 ? static_cast<float>(static_cast<int>(bits))
                                   : static_cast<float>(bits);
}

/// Gives a Fetch its calls for a whole batch.
template <class Single>
struct Batched : Single {
  using Single::bits;
  using Single::operator();

  __device__ Batch<float> operator()(const Batch<Float3>& coordinates) const {
    Batch<float> values;
    for (unsigned k = 0; k < batch_size; ++k) values[k] = (*this)(coordinates[k]);
    return values;
  }

  __device__ Batch<std::uint32_t> bits(const Batch<Float3>& coordinates) const {
    Batch<std::uint32_t> results;
    for (unsigned k = 0; k < batch_size; ++k) results[k] = bits(coordinates[k]);
    return results;
  }
};

/// tex3D of one channel, with nothing around it. T is the type that the texture returns.
template <class T>
struct PlainFetch {
  cudaTextureObject_t texture;

  __device__ float operator()(Float3 at) const {
    return static_cast<float>(tex3D<T>(texture, at.x, at.y, at.z));
  }
  __device__ std::uint32_t bits(Float3 at) const {
    return result_bits(tex3D<T>(texture, at.x, at.y, at.z));
  }
};

/// The texture unit gives four values whatever the channels; tex2D<float> only drops three.
template <class Four>
__device__ uint4 call_function(const BoundTexture& texture, const Arguments& arguments) {
  const cudaTextureObject_t object = texture.object;
  const auto [x, y, z, index, lod] = arguments;
  Four all{};
  switch (texture.kind) {
    case TextureKind::array_1d: all = tex1D<Four>(object, x); break;
    case TextureKind::array_2d:
    case TextureKind::pitch_2d: all = tex2D<Four>(object, x, y); break;
    case TextureKind::array_3d: all = tex3D<Four>(object, x, y, z); break;
    case TextureKind::linear: all = tex1Dfetch<Four>(object, index); break;
    case TextureKind::layered_1d: all = tex1DLayered<Four>(object, x, index); break;
    case TextureKind::layered_2d: all = tex2DLayered<Four>(object, x, y, index); break;
    case TextureKind::gather: all = tex2Dgather<Four>(object, x, y, texture.channel); break;
    case TextureKind::mipmapped_2d: all = tex2DLod<Four>(object, x, y, lod); break;
    case TextureKind::mipmapped_3d: all = tex3DLod<Four>(object, x, y, z, lod); break;
  }
  return {result_bits(all.x), result_bits(all.y), result_bits(all.z), result_bits(all.w)};
}

/// Not inlined, or every fetch of a ray would hold a copy of all thirty calls.
__device__ __noinline__ inline uint4 fetch_any(BoundTexture texture, Arguments arguments) {
  if (texture.result_type == ResultType::float32) return call_function<float4>(texture, arguments);
  if (texture.result_type == ResultType::int32) return call_function<int4>(texture, arguments);
  return call_function<uint4>(texture, arguments);
}

/// Any kind, with any channels.
struct AnyFetch : TextureCall {
  __device__ float operator()(Float3 at) const {
    return result_as_float(bits(at), texture.result_type);
  }
  __device__ std::uint32_t bits(Float3 at) const {
    const uint4 all = fetch_any(texture, call(at));
    const int shown = texture.kind == TextureKind::gather ? call.gathered : texture.channel;
    if (shown < 2) return shown == 0 ? all.x : all.y;
    return shown == 2 ? all.z : all.w;
  }
};

/// tex3D of one channel of any type. The texture unit's instruction is the same for all three, and
/// gives the bits that the descriptor calls for.
struct UntypedFetch {
  cudaTextureObject_t texture;
  ResultType type;

  __device__ Batch<std::uint32_t> bits(const Batch<Float3>& at) const {
    return Batched<PlainFetch<unsigned>>{{texture}}.bits(at);
  }
  __device__ Batch<float> operator()(const Batch<Float3>& at) const {
    const Batch<std::uint32_t> results = bits(at);
    Batch<float> values;
    for (unsigned k = 0; k < batch_size; ++k) values[k] = float_of(results[k]);
    if (type == ResultType::float32) return values;
    for (unsigned k = 0; k < batch_size; ++k) values[k] = result_as_float(results[k], type);
    return values;
  }
};

/// Calls `function(fetch)`, and returns what cudaGetLastError says then.
template <class Function>
cudaError_t with_fetch(const BoundTexture& texture, const Call& call, const Function& function) {
  if (!texture.is_plain()) {
    function(Batched<AnyFetch>{{{texture, call}}});
  } else if (texture.result_type == ResultType::float32) {
    function(Batched<PlainFetch<float>>{{texture.object}});
  } else if (texture.result_type == ResultType::int32) {
    function(Batched<PlainFetch<int>>{{texture.object}});
  } else {
    function(Batched<PlainFetch<unsigned>>{{texture.object}});
  }
  return cudaGetLastError();
}

}  // namespace voxscope::cuda
