// Turns the parameters of CUDA's functions into events. What succeeds is read from the driver's
// calls, which are the same under every runtime and language. The runtime's are read only when it
// refuses one without asking the driver.
#pragma once

#include "capture/recorder/recorder.hpp"

namespace voxscope::capture {

struct CallDecoder {
  void (*begin)(Recorder&, ApiCall&) = nullptr;
  void (*end)(Recorder&, ApiCall&, bool succeeded) = nullptr;
  bool is_launch = false;
};

/// The end of a call that is no event.
inline void unlisted(Recorder& /*recorder*/, ApiCall& call, bool /*succeeded*/) {
  call.is_listed = false;
}

/// For a name without _ptsz or _ptds. Both are null for a function that is of no interest.
CallDecoder driver_decoder(std::string_view name);
CallDecoder graph_decoder(std::string_view name);
CallDecoder order_decoder(std::string_view name);
CallDecoder memory_decoder(std::string_view name);
CallDecoder texture_decoder(std::string_view name);

/// For a name without its version either. It leaves other calls as they are.
void describe_refused_runtime_call(std::string_view name, Recorder& recorder, ApiCall& call);

/// Of the three ways to describe an array's texels, this is the driver's.
TexelFormat format_of(CUarray_format format, unsigned channels);
/// Gives a texture the format and extent of its array.
void bind_to_array(TextureObject& texture, Resources& resources, const void* array);

template <class Parameters>
const Parameters& parameters_of(const ApiCall& call) {
  return *static_cast<const Parameters*>(call.parameters);
}

constexpr std::int64_t size_from(std::uint64_t given) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(given, largest_size));
}

template <class T>
std::uint64_t address_from(T pointer) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::uint64_t>(pointer);
  } else {
    return pointer;
  }
}

/// One row of a table of decoders.
struct NamedDecoder {
  std::string_view name;
  CallDecoder decoder;
};

inline CallDecoder decoder_in(std::span<const NamedDecoder> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &NamedDecoder::name);
  return found == table.end() ? CallDecoder{} : found->decoder;
}

}  // namespace voxscope::capture

/// A row for a function, whose decoder is a template over its parameters.
// NOLINTBEGIN(bugprone-macro-parentheses): it is the name of a template.
#define VOXSCOPE_DECODE(function, decoder) \
  NamedDecoder { #function, decoder<function##_params> }
// NOLINTEND(bugprone-macro-parentheses)
