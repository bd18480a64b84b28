// Copies, fills and launches, and the loading of their code.
#include <cupti.h>

#include "capture/recorder/calls/calls.hpp"

namespace voxscope::capture {
namespace {

using Place = Side::Place;

void end_work(Recorder& recorder, ApiCall& call, bool succeeded) {
  recorder.end_work(call, succeeded);
}

template <class Parameters>
void begin_transfer(Recorder& recorder, ApiCall& call, const Parameters& given) {
  if constexpr (requires { given.hStream; }) {
    call.set_stream(given.hStream);
  } else {
    call.set_stream(nullptr);
    call.wait = ApiCall::Wait::stream;
  }
  recorder.begin_transfer(call);
}

template <class Parameters>
void begin_flat_copy(Recorder& recorder, ApiCall& call) {
  const auto& given = parameters_of<Parameters>(call);
  Resources& resources = recorder.resources;
  Copy copy{.extent = {size_from(given.ByteCount), 1, 1}};
  if constexpr (requires { given.src; }) {
    copy.from = resources.side_at(Place::anywhere, given.src);
    copy.to = resources.side_at(Place::anywhere, given.dst);
  }
  if constexpr (requires { given.srcHost; })
    copy.from = resources.side_at(Place::host, address_from(given.srcHost));
  if constexpr (requires { given.dstHost; })
    copy.to = resources.side_at(Place::host, address_from(given.dstHost));
  if constexpr (requires { given.srcDevice; })
    copy.from = resources.side_at(Place::device, given.srcDevice);
  if constexpr (requires { given.dstDevice; })
    copy.to = resources.side_at(Place::device, given.dstDevice);
  if constexpr (requires { given.srcArray; }) {
    copy.from = resources.side_in(given.srcArray);
    copy.from.origin[0] = size_from(given.srcOffset);
  }
  if constexpr (requires { given.dstArray; }) {
    copy.to = resources.side_in(given.dstArray);
    copy.to.origin[0] = size_from(given.dstOffset);
  }
  call.event.details = copy;
  begin_transfer(recorder, call, given);
}

Side side_of(Resources& resources, CUmemorytype type, const void* host, CUdeviceptr device,
             CUarray array, std::size_t pitch) {
  if (type == CU_MEMORYTYPE_ARRAY) return resources.side_in(array);
  Side side = type == CU_MEMORYTYPE_HOST
                  ? resources.side_at(Place::host, address_from(host))
                  : resources.side_at(
                        type == CU_MEMORYTYPE_DEVICE ? Place::device : Place::anywhere, device);
  side.pitch = size_from(pitch);
  return side;
}

template <class Parameters>
void begin_box_copy(Recorder& recorder, ApiCall& call) {
  const auto& given = parameters_of<Parameters>(call);
  Copy copy;
  if (given.pCopy != nullptr) {
    const auto& box = *given.pCopy;
    copy = {.from = side_of(recorder.resources, box.srcMemoryType, box.srcHost, box.srcDevice,
                            box.srcArray, box.srcPitch),
            .to = side_of(recorder.resources, box.dstMemoryType, box.dstHost, box.dstDevice,
                          box.dstArray, box.dstPitch),
            .extent = {size_from(box.WidthInBytes), size_from(box.Height), 1}};
    copy.from.origin = {size_from(box.srcXInBytes), size_from(box.srcY), 0};
    copy.to.origin = {size_from(box.dstXInBytes), size_from(box.dstY), 0};
    if constexpr (requires { box.Depth; }) {
      copy.extent[2] = size_from(box.Depth);
      copy.from.origin[2] = size_from(box.srcZ);
      copy.to.origin[2] = size_from(box.dstZ);
      // The driver takes a pitch or a height of 0 to mean that of the extent.
      copy.from.rows = size_from(box.srcHeight != 0 ? box.srcHeight : box.Height);
      copy.to.rows = size_from(box.dstHeight != 0 ? box.dstHeight : box.Height);
    }
    for (Side* side : {&copy.from, &copy.to}) {
      if (side->pitch == 0 && side->place != Place::array) side->pitch = copy.extent[0];
    }
  }
  call.event.details = copy;
  begin_transfer(recorder, call, given);
}

template <class Parameters>
void begin_fill(Recorder& recorder, ApiCall& call) {
  const auto& given = parameters_of<Parameters>(call);
  const auto value = [&] {
    if constexpr (requires { given.uc; }) return given.uc;
    if constexpr (requires { given.us; }) return given.us;
    if constexpr (requires { given.ui; }) return given.ui;
  }();
  Fill fill{.to = recorder.resources.side_at(Place::device, given.dstDevice), .value = value};
  if constexpr (requires { given.N; }) {
    fill.extent[0] = size_from(given.N);
  } else {
    fill.extent = {size_from(given.Width), size_from(given.Height), 1};
    fill.to.pitch = size_from(given.dstPitch);
  }
  fill.extent[0] = std::min(fill.extent[0] * std::int64_t{sizeof value}, largest_size);
  call.event.details = fill;
  begin_transfer(recorder, call, given);
}

void take_attributes(KernelLaunch& launch, std::span<const CUlaunchAttribute> attributes) {
  for (const CUlaunchAttribute& attribute : attributes) {
    const auto& cluster = attribute.value.clusterDim;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      launch.is_cooperative = attribute.value.cooperative != 0;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      launch.cluster = {cluster.x, cluster.y, cluster.z};
  }
}

template <class Parameters>
void begin_launch(Recorder& recorder, ApiCall& call) {
  const auto& given = parameters_of<Parameters>(call);
  const auto take_shape = [&](const auto& shape) {
    call.set_stream(shape.hStream);
    call.event.details = KernelLaunch{.grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                                      .block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                                      .shared_bytes = shape.sharedMemBytes};
  };
  if constexpr (requires { given.config; }) {
    take_shape(given.config != nullptr ? *given.config : CUlaunchConfig{});
    if (given.config != nullptr && given.config->attrs != nullptr)
      take_attributes(get<KernelLaunch>(call.event.details),
                      {given.config->attrs, given.config->numAttrs});
  } else {
    take_shape(given);
    get<KernelLaunch>(call.event.details).is_cooperative = !requires { given.extra; };
  }
  void** extra = nullptr;
  if constexpr (requires { given.extra; }) extra = given.extra;
  recorder.begin_launch(call, given.f, given.kernelParams, extra);
}

template <class Parameters>
constexpr CallDecoder flat_copy{begin_flat_copy<Parameters>, end_work};
template <class Parameters>
constexpr CallDecoder box_copy{begin_box_copy<Parameters>, end_work};
template <class Parameters>
constexpr CallDecoder fill{begin_fill<Parameters>, end_work};
template <class Parameters>
constexpr CallDecoder launch{begin_launch<Parameters>, end_work, true};
template <class Parameters>
constexpr CallDecoder loading{.end = [](Recorder& recorder, ApiCall& call, bool succeeded) {
  call.is_listed = false;
  if (succeeded) recorder.modules.name_last(*parameters_of<Parameters>(call).module);
}};
template <class Parameters>
constexpr CallDecoder unloading{
    [](Recorder& recorder, ApiCall& /*call*/) { recorder.finish_watching(); },
    [](Recorder& recorder, ApiCall& call, bool /*succeeded*/) {
      call.is_listed = false;
      recorder.kernels.forget_handles();
    }};

constexpr CallDecoder unfollowed{
    .end = [](Recorder& /*recorder*/, ApiCall& call, bool /*succeeded*/) {
      call.event.details = UnfollowedCall{};
      // It may be one that waits.
      call.wait = ApiCall::Wait::all_work;
    }};

constexpr std::array known_work_calls{VOXSCOPE_DECODE(cuLaunchKernel, launch),
                                      VOXSCOPE_DECODE(cuLaunchKernelEx, launch),
                                      VOXSCOPE_DECODE(cuLaunchCooperativeKernel, launch),
                                      VOXSCOPE_DECODE(cuMemcpy, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyAsync, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyPeer, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyPeerAsync, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyHtoD_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyHtoDAsync_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyDtoH_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyDtoHAsync_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyDtoD_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyDtoDAsync_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyHtoA_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyHtoAAsync_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyAtoH_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyAtoHAsync_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyDtoA_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyAtoD_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpyAtoA_v2, flat_copy),
                                      VOXSCOPE_DECODE(cuMemcpy2D_v2, box_copy),
                                      VOXSCOPE_DECODE(cuMemcpy2DUnaligned_v2, box_copy),
                                      VOXSCOPE_DECODE(cuMemcpy2DAsync_v2, box_copy),
                                      VOXSCOPE_DECODE(cuMemcpy3D_v2, box_copy),
                                      VOXSCOPE_DECODE(cuMemcpy3DAsync_v2, box_copy),
                                      VOXSCOPE_DECODE(cuMemcpy3DPeer, box_copy),
                                      VOXSCOPE_DECODE(cuMemcpy3DPeerAsync, box_copy),
                                      VOXSCOPE_DECODE(cuMemsetD8_v2, fill),
                                      VOXSCOPE_DECODE(cuMemsetD16_v2, fill),
                                      VOXSCOPE_DECODE(cuMemsetD32_v2, fill),
                                      VOXSCOPE_DECODE(cuMemsetD8Async, fill),
                                      VOXSCOPE_DECODE(cuMemsetD16Async, fill),
                                      VOXSCOPE_DECODE(cuMemsetD32Async, fill),
                                      VOXSCOPE_DECODE(cuMemsetD2D8_v2, fill),
                                      VOXSCOPE_DECODE(cuMemsetD2D16_v2, fill),
                                      VOXSCOPE_DECODE(cuMemsetD2D32_v2, fill),
                                      VOXSCOPE_DECODE(cuMemsetD2D8Async, fill),
                                      VOXSCOPE_DECODE(cuMemsetD2D16Async, fill),
                                      VOXSCOPE_DECODE(cuMemsetD2D32Async, fill),
                                      VOXSCOPE_DECODE(cuModuleLoad, loading),
                                      VOXSCOPE_DECODE(cuModuleLoadData, loading),
                                      VOXSCOPE_DECODE(cuModuleLoadDataEx, loading),
                                      VOXSCOPE_DECODE(cuModuleLoadFatBinary, loading),
                                      VOXSCOPE_DECODE(cuModuleUnload, unloading),
                                      VOXSCOPE_DECODE(cuLibraryUnload, unloading)};

}  // namespace

CallDecoder driver_decoder(std::string_view name) {
  for (const CallDecoder& decoder :
       {decoder_in(known_work_calls, name), memory_decoder(name), texture_decoder(name),
        graph_decoder(name), order_decoder(name)}) {
    if (decoder.end != nullptr) return decoder;
  }
  const bool moves_data =
      name.starts_with("cuMemcpy") || name.starts_with("cuMemset") || name.starts_with("cuLaunch");
  return moves_data ? unfollowed : CallDecoder{};
}

}  // namespace voxscope::capture
