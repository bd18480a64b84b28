// Calls that make or destroy texture and surface objects.
#include <cupti.h>

#include "capture/reading/boxes.hpp"
#include "capture/recorder/calls/calls.hpp"

namespace voxscope::capture {
namespace {

TextureObject bound_to(const CUDA_RESOURCE_DESC& resource, Resources& resources) {
  TextureObject texture{.backing = static_cast<Backing>(resource.resType & 3)};
  const auto take_linear = [&](const auto& given) {
    const Side side = resources.side_at(Side::Place::device, given.devPtr);
    texture.memory = side.memory;
    texture.offset = side.offset;
    texture.format = format_of(given.format, given.numChannels);
  };
  if (texture.backing == Backing::array) {
    bind_to_array(texture, resources, resource.res.array.hArray);
  } else if (texture.backing == Backing::mipmapped_array) {
    bind_to_array(texture, resources, resource.res.mipmap.hMipmappedArray);
  } else if (texture.backing == Backing::linear) {
    take_linear(resource.res.linear);
    texture.extent[0] = size_from(resource.res.linear.sizeInBytes) /
                        std::max<std::int64_t>(texture.format.size(), 1);
  } else {
    const auto& given = resource.res.pitch2D;
    take_linear(given);
    texture.extent = {size_from(given.width), size_from(given.height), 1};
    texture.pitch = size_from(given.pitchInBytes);
  }
  return texture;
}

void take_descriptor(TextureObject& texture, const CUDA_TEXTURE_DESC& given) {
  const bool is_normalized_integer = texture.format.type && can_normalize(*texture.format.type) &&
                                     (given.flags & CU_TRSF_READ_AS_INTEGER) == 0;
  const auto address = [&](int axis) { return static_cast<Address>(given.addressMode[axis] & 3); };
  texture.descriptor = {
      .filter = static_cast<Filter>(given.filterMode & 1),
      .address = {address(0), address(1), address(2)},
      .normalized = (given.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
      .read_mode = is_normalized_integer ? ReadMode::normalized_float : ReadMode::element,
      .border = given.borderColor[0],
      .other_borders = {given.borderColor[1], given.borderColor[2], given.borderColor[3]},
      .mip_filter = static_cast<Filter>(given.mipmapFilterMode & 1),
      .mip_bias = given.mipmapLevelBias,
      .min_level = given.minMipmapLevelClamp,
      .max_level = given.maxMipmapLevelClamp};
  texture.flags = given.flags;
  texture.max_anisotropy = given.maxAnisotropy;
  const bool changes_mipmaps =
      given.maxAnisotropy > 1 || (given.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0;
  texture.is_modelled &= (given.flags & CU_TRSF_SRGB) == 0 &&
                         !(changes_mipmaps && texture.backing == Backing::mipmapped_array);
}

void end_texture(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<cuTexObjectCreate_params>(call);
  if (given.pResDesc == nullptr || given.pTexDesc == nullptr) return;
  TextureObject texture = bound_to(*given.pResDesc, recorder.resources);
  texture.handle = succeeded ? *given.pTexObject : 0;
  texture.is_modelled &= given.pResViewDesc == nullptr;
  if (given.pResViewDesc != nullptr)
    texture.view.assign(reinterpret_cast<const char*>(given.pResViewDesc),
                        sizeof *given.pResViewDesc);
  take_descriptor(texture, *given.pTexDesc);
  call.event.details = TextureCreation{recorder.resources.add(texture)};
}

void end_surface(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<cuSurfObjectCreate_params>(call);
  if (given.pResDesc == nullptr) return;
  TextureObject surface = bound_to(*given.pResDesc, recorder.resources);
  surface.handle = succeeded ? *given.pSurfObject : 0;
  surface.is_surface = true;
  call.event.details = TextureCreation{recorder.resources.add(surface)};
}

/// Before the call, after which another thread may be given the same handle.
template <bool IsSurface>
void begin_destruction(Recorder& recorder, ApiCall& call) {
  static_assert(sizeof(cuTexObjectDestroy_params) == sizeof(cuSurfObjectDestroy_params));
  const Id id = recorder.resources.remove_texture(parameters_of<CUtexObject>(call), IsSurface);
  call.event.details = TextureDestruction{id};
  call.is_listed = id != 0;
}

void end_destruction(Recorder& /*recorder*/, ApiCall& /*call*/, bool /*succeeded*/) {}

constexpr std::array known_texture_calls{
    NamedDecoder{"cuTexObjectCreate", {.end = end_texture}},
    NamedDecoder{"cuSurfObjectCreate", {.end = end_surface}},
    NamedDecoder{"cuTexObjectDestroy", {begin_destruction<false>, end_destruction}},
    NamedDecoder{"cuSurfObjectDestroy", {begin_destruction<true>, end_destruction}}};

}  // namespace

void bind_to_array(TextureObject& texture, Resources& resources, const void* array) {
  const LiveMemory* live = resources.array_with(array, &texture.level);
  if (live == nullptr) return;
  const Memory& memory = live->memory;
  texture.memory = memory.id;
  texture.format = memory.format;
  texture.extent = texels_in(memory, texture.level);
  texture.is_modelled = !memory.is_cube_map && (texture.backing != Backing::mipmapped_array ||
                                                (!memory.is_layered && memory.extent[1] > 0));
}

CallDecoder texture_decoder(std::string_view name) { return decoder_in(known_texture_calls, name); }

}  // namespace voxscope::capture
