// Calls that the runtime refuses by itself. It checks launches, pitches and formats.
#include <cupti.h>

#include "capture/recorder/calls/calls.hpp"

namespace voxscope::capture {
namespace {

TexelFormat channel_format(const cudaChannelFormatDesc* given) {
  if (given == nullptr || given->f > cudaChannelFormatKindFloat) return {};
  const auto bits = {given->x, given->y, given->z, given->w};
  const std::optional<DType> dtype = dtype_of("iuf"[given->f], given->x / 8);
  if (!dtype || is_too_wide(*dtype)) return {};
  return {.type = texel_type(*dtype), .channels = std::ranges::count(bits, given->x)};
}

Side side_at(Resources& resources, const void* pointer, std::size_t pitch, std::size_t rows = 0) {
  Side side = resources.side_at(Side::Place::anywhere, address_from(pointer));
  side.pitch = size_from(pitch);
  side.rows = size_from(rows);
  return side;
}

void take_launch(Recorder& recorder, ApiCall& call, dim3 grid, dim3 block, std::size_t shared,
                 void** arguments) {
  call.event.details = KernelLaunch{.grid = {grid.x, grid.y, grid.z},
                                    .block = {block.x, block.y, block.z},
                                    .shared_bytes = size_from(shared)};
  recorder.describe_launch(call, recorder.kernels.from_name(call.symbol), arguments, nullptr);
}

Copy copy_of(const cudaMemcpy3DParms& given, Resources& resources) {
  // Along x, all that concerns an array counts its texels.
  const auto in_bytes = [&](std::size_t count, cudaArray_t array) {
    const LiveMemory* live = resources.array_with(array);
    return std::min(size_from(count), largest_size / 16) *
           (live != nullptr ? live->memory.format.size() : 1);
  };
  const auto side = [&](cudaArray_t array, const cudaPos& at, const cudaPitchedPtr& pointer) {
    Side it = array != nullptr ? resources.side_in(array)
                               : side_at(resources, pointer.ptr, pointer.pitch, pointer.ysize);
    it.origin = {in_bytes(at.x, array), size_from(at.y), size_from(at.z)};
    return it;
  };
  cudaArray_t array = given.srcArray != nullptr ? given.srcArray : given.dstArray;
  return {.from = side(given.srcArray, given.srcPos, given.srcPtr),
          .to = side(given.dstArray, given.dstPos, given.dstPtr),
          .extent = {in_bytes(given.extent.width, array), size_from(given.extent.height),
                     size_from(given.extent.depth)}};
}

template <class Parameters>
Copy copy_of_rows(const ApiCall& call, Resources& resources) {
  const auto& given = parameters_of<Parameters>(call);
  Copy copy{.extent = {size_from(given.width), size_from(given.height), 1}};
  const auto in_array = [&](const void* array) {
    Side side = resources.side_in(array);
    if constexpr (requires { given.wOffset; })
      side.origin = {size_from(given.wOffset), size_from(given.hOffset), 0};
    return side;
  };
  copy.from = in_array(given.src);
  copy.to = in_array(given.dst);
  if constexpr (requires { given.spitch; }) copy.from = side_at(resources, given.src, given.spitch);
  if constexpr (requires { given.dpitch; }) copy.to = side_at(resources, given.dst, given.dpitch);
  return copy;
}

void take_texture(Recorder& recorder, ApiCall& call) {
  const auto& given = parameters_of<cudaCreateTextureObject_v5000_params>(call);
  if (given.pResDesc == nullptr || given.pTexDesc == nullptr) return;
  const auto& resource = given.pResDesc->res;
  TextureObject texture{
      .backing = static_cast<Backing>(given.pResDesc->resType & 3),
      .descriptor = {.filter = static_cast<Filter>(given.pTexDesc->filterMode & 1),
                     .normalized = given.pTexDesc->normalizedCoords != 0,
                     .read_mode = static_cast<ReadMode>(given.pTexDesc->readMode & 1)}};
  for (std::size_t axis = 0; axis < 3; ++axis)
    texture.descriptor.address[axis] = static_cast<Address>(given.pTexDesc->addressMode[axis] & 3);
  if (texture.backing == Backing::array || texture.backing == Backing::mipmapped_array) {
    bind_to_array(texture, recorder.resources, resource.array.array);
  } else {
    // Both kinds of linear memory begin with these two members.
    texture.format = channel_format(&resource.linear.desc);
    const Side side = side_at(recorder.resources, resource.linear.devPtr, 0);
    texture.memory = side.memory;
    texture.offset = side.offset;
  }
  call.event.details = TextureCreation{recorder.resources.add(texture)};
}

}  // namespace

void describe_refused_runtime_call(std::string_view name, Recorder& recorder, ApiCall& call) {
  Resources& resources = recorder.resources;
  auto& details = call.event.details;
  // The asynchronous forms only add a last parameter.
  if (name.ends_with("Async")) name.remove_suffix(5);
  if (name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel") {
    const auto& given = parameters_of<cudaLaunchKernel_v7000_params>(call);
    take_launch(recorder, call, given.gridDim, given.blockDim, given.sharedMem, given.args);
  } else if (name == "cudaLaunchKernelExC") {
    const auto& given = parameters_of<cudaLaunchKernelExC_v11060_params>(call);
    if (const cudaLaunchConfig_t* shape = given.config)
      take_launch(recorder, call, shape->gridDim, shape->blockDim, shape->dynamicSmemBytes,
                  given.args);
  } else if (name == "cudaMemcpy3D") {
    if (const auto* given = parameters_of<cudaMemcpy3D_v3020_params>(call).p)
      details = copy_of(*given, resources);
  } else if (name == "cudaMemcpy2D") {
    details = copy_of_rows<cudaMemcpy2D_v3020_params>(call, resources);
  } else if (name == "cudaMemcpy2DToArray") {
    details = copy_of_rows<cudaMemcpy2DToArray_v3020_params>(call, resources);
  } else if (name == "cudaMemcpy2DFromArray") {
    details = copy_of_rows<cudaMemcpy2DFromArray_v3020_params>(call, resources);
  } else if (name == "cudaMalloc3DArray") {
    const auto& given = parameters_of<cudaMalloc3DArray_v3020_params>(call);
    const cudaExtent& extent = given.extent;
    recorder.add_memory(call, {.kind = MemoryKind::array,
                               .extent = {size_from(extent.width), size_from(extent.height),
                                          size_from(extent.depth)},
                               .format = channel_format(given.desc),
                               .is_layered = (given.flags & cudaArrayLayered) != 0});
  } else if (name == "cudaMallocArray") {
    const auto& given = parameters_of<cudaMallocArray_v3020_params>(call);
    recorder.add_memory(call, {.kind = MemoryKind::array,
                               .extent = {size_from(given.width), size_from(given.height), 0},
                               .format = channel_format(given.desc)});
  } else if (name == "cudaCreateTextureObject") {
    take_texture(recorder, call);
  }
}

Failure runtime_failure(int code) {
  // The program's own runtime, which could name it, is usually linked in and out of reach.
  constexpr auto names = std::to_array<std::pair<std::string_view, int>>({
#include "runtime_errors.inc"
  });
  const auto found = std::ranges::find(names, code, &std::pair<std::string_view, int>::second);
  return {code, found != names.end() ? std::string(found->first) : "error " + std::to_string(code)};
}

}  // namespace voxscope::capture
