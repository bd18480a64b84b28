// Calls that make or free memory and arrays.
#include <cupti.h>

#include "capture/reading/boxes.hpp"
#include "capture/recorder/calls/calls.hpp"

namespace voxscope::capture {
namespace {

/// The watch for NaN must not take memory that the program needs.
void make_room(Recorder& recorder, std::size_t bytes) {
  if (bytes >= 1 << 20 && recorder.capturing_streams.empty()) recorder.watch.make_room(bytes);
}

template <class Parameters>
void begin_allocation(Recorder& recorder, ApiCall& call) {
  const auto& given = parameters_of<Parameters>(call);
  if constexpr (requires { given.bytesize; }) make_room(recorder, given.bytesize);
  if constexpr (requires { given.prop; }) make_room(recorder, given.size);
  if constexpr (requires { given.pPitch; }) make_room(recorder, given.WidthInBytes * given.Height);
}

template <MemoryKind Kind, class Parameters>
void end_allocation(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<Parameters>(call);
  Memory memory{.kind = Kind, .size = size_from(given.bytesize)};
  if (succeeded) {
    if constexpr (requires { given.dptr; }) memory.address = *given.dptr;
    if constexpr (requires { given.pp; }) memory.address = address_from(*given.pp);
    if constexpr (requires { given.p; }) memory.address = address_from(given.p);
  }
  constexpr bool is_in_stream = requires { given.hStream; };
  if constexpr (is_in_stream) call.set_stream(given.hStream);
  recorder.add_memory(call, memory, {}, is_in_stream);
}

void end_pitched_allocation(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<cuMemAllocPitch_v2_params>(call);
  Memory memory{.extent = {size_from(given.WidthInBytes), size_from(given.Height), 1}};
  if (succeeded) {
    memory.address = *given.dptr;
    memory.pitch = size_from(*given.pPitch);
    memory.size = memory.pitch * memory.extent[1];
  }
  // The driver is only told the number of all rows.
  if (call.outer_name == "cudaMalloc3D") {
    const cudaExtent& extent =
        static_cast<const cudaMalloc3D_v3020_params*>(call.outer_parameters)->extent;
    memory.extent = {memory.extent[0], size_from(extent.height), size_from(extent.depth)};
  }
  recorder.add_memory(call, memory);
}

Memory array_like(const CUDA_ARRAY3D_DESCRIPTOR* given) {
  if (given == nullptr) return {.kind = MemoryKind::array};
  const bool has_no_memory =
      (given->Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) != 0;
  return {.kind = MemoryKind::array,
          .extent = {size_from(given->Width), size_from(given->Height), size_from(given->Depth)},
          .format = has_no_memory ? TexelFormat{} : format_of(given->Format, given->NumChannels),
          .is_layered = (given->Flags & CUDA_ARRAY3D_LAYERED) != 0,
          .is_cube_map = (given->Flags & CUDA_ARRAY3D_CUBEMAP) != 0,
          .array_flags = given->Flags};
}

void add_array(Recorder& recorder, ApiCall& call, Memory memory, const void* handle,
               std::vector<CUarray> levels) {
  memory.address = address_from(handle);
  if (!levels.empty()) memory.size = level_box(memory, std::ssize(levels) - 1).end();
  recorder.add_memory(call, std::move(memory), std::move(levels));
}

template <class Parameters>
void end_array(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<Parameters>(call);
  CUDA_ARRAY3D_DESCRIPTOR shape{.Format = CU_AD_FORMAT_UNSIGNED_INT8};
  if (const auto* asked = given.pAllocateArray) {
    shape = {asked->Width, asked->Height, 0, asked->Format, asked->NumChannels, 0};
    if constexpr (requires { asked->Depth; }) shape = *asked;
  }
  if (!succeeded) return add_array(recorder, call, array_like(&shape), nullptr, {});
  add_array(recorder, call, array_like(&shape), *given.pHandle, {*given.pHandle});
}

void end_mipmapped_array(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<cuMipmappedArrayCreate_params>(call);
  Memory memory = array_like(given.pMipmappedArrayDesc);
  std::vector<CUarray> levels;
  for (CUarray level = nullptr;
       succeeded && cuMipmappedArrayGetLevel(&level, *given.pHandle,
                                             static_cast<unsigned>(levels.size())) == CUDA_SUCCESS;)
    levels.push_back(level);
  memory.levels = std::max<std::int64_t>(std::ssize(levels), 1);
  add_array(recorder, call, memory, succeeded ? *given.pHandle : nullptr, levels);
}

void end_mapping(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<cuMemMap_params>(call);
  Memory memory{.kind = MemoryKind::mapped,
                .address = succeeded ? given.ptr : 0,
                .size = size_from(given.size)};
  if (!succeeded) return recorder.add_memory(call, memory);
  recorder.pools.forget(memory.address, memory.size);
  // An array may reach over several pieces.
  for (const std::uint64_t edge : {given.ptr, given.ptr + given.size}) {
    const LiveMemory* beside = recorder.resources.holding(edge == given.ptr ? edge - 1 : edge);
    if (beside == nullptr || beside->memory.kind != MemoryKind::mapped ||
        recorder.reservation_starts.contains(edge))
      continue;
    memory.address = std::min(memory.address, beside->memory.address);
    memory.size += beside->memory.size;
  }
  recorder.add_memory(call, memory);
}

void end_reservation(Recorder& recorder, ApiCall& call, bool succeeded) {
  call.is_listed = false;
  const auto& given = parameters_of<cuMemAddressReserve_params>(call);
  if (!succeeded) return;
  std::set<std::uint64_t>& starts = recorder.reservation_starts;
  starts.erase(starts.lower_bound(*given.ptr), starts.lower_bound(*given.ptr + given.size));
  // A program that asks for an address is making its last reservation longer.
  if (given.addr != *given.ptr) starts.insert(*given.ptr);
}

void end_import(Recorder& recorder, ApiCall& call, bool succeeded) {
  CUdeviceptr start = 0;
  std::size_t size = 0;
  if (succeeded &&
      cuMemGetAddressRange(
          &start, &size, *parameters_of<cuIpcOpenMemHandle_v2_params>(call).pdptr) == CUDA_SUCCESS)
    recorder.add_memory(call,
                        {.kind = MemoryKind::mapped, .address = start, .size = size_from(size)});
}

void end_export(Recorder& recorder, ApiCall& call, bool succeeded) {
  call.is_listed = false;
  if (succeeded) recorder.journal.note(Gap::Kind::reached_otherwise);
}

template <class Parameters>
void end_lookup(Recorder& recorder, ApiCall& call, bool succeeded) {
  call.is_listed = false;
  const auto& given = parameters_of<Parameters>(call);
  if (!succeeded || given.dptr == nullptr || given.bytes == nullptr) return;
  const LiveMemory* known = recorder.resources.holding(*given.dptr);
  if (known != nullptr && known->memory.name == given.name) return;
  recorder.resources.add({.kind = MemoryKind::variable,
                          .address = *given.dptr,
                          .size = size_from(*given.bytes),
                          .name = given.name});
}

/// It can only be freed from its start. Unmapping may take several pieces at once.
template <class Parameters>
std::vector<LiveMemory*> freed_by(Resources& resources, const ApiCall& call) {
  const auto& given = parameters_of<Parameters>(call);
  std::vector<LiveMemory*> freed;
  if constexpr (requires { given.hArray; }) freed = {resources.array_with(given.hArray)};
  if constexpr (requires { given.hMipmappedArray; })
    freed = {resources.array_with(given.hMipmappedArray)};
  if constexpr (requires { given.dptr; }) freed = {resources.holding(given.dptr)};
  if constexpr (requires { given.p; }) freed = {resources.holding(address_from(given.p))};
  if constexpr (requires { given.ptr; }) {
    for (std::uint64_t at = given.ptr; at - given.ptr < given.size;) {
      if (freed.emplace_back(resources.holding(at)) == nullptr) break;
      at = freed.back()->memory.address + static_cast<std::uint64_t>(freed.back()->memory.size);
    }
  }
  std::erase(freed, nullptr);
  return freed;
}

template <class Parameters>
void begin_release(Recorder& recorder, ApiCall& call) {
  call.event.details = Release{};
  if (recorder.can_watch()) recorder.watch.take_memory_early();
  // These wait for the GPU, or free what the watch may still be reading.
  if constexpr (!requires(Parameters it) { it.hStream; }) call.wait = ApiCall::Wait::all_work;
  for (LiveMemory* live : freed_by<Parameters>(recorder.resources, call)) {
    live->is_being_freed = true;
    call.freed.push_back(live->memory.id);
  }
}

/// By their ids, since another thread may already have been given the same address.
void end_release(Recorder& recorder, ApiCall& call, bool succeeded) {
  call.event.details = Release{call.freed.empty() ? 0 : call.freed[0]};
  call.is_listed = !call.freed.empty();
  for (const Id id : call.freed) {
    if (LiveMemory* live = recorder.resources.find(id)) live->is_being_freed = false;
    if (succeeded) recorder.resources.remove(id);
  }
}

/// What lies before and after the unmapped part stays.
void end_unmapping(Recorder& recorder, ApiCall& call, bool succeeded) {
  const auto& given = parameters_of<cuMemUnmap_params>(call);
  std::vector<Memory> left;
  for (const Id id : call.freed) {
    const LiveMemory* live = succeeded ? recorder.resources.find(id) : nullptr;
    if (live == nullptr) continue;
    const Memory& whole = live->memory;
    const auto offset = static_cast<std::int64_t>(given.ptr - whole.address);
    left.push_back({.kind = whole.kind, .address = whole.address, .size = offset});
    left.push_back({.kind = whole.kind,
                    .address = given.ptr + given.size,
                    .size = whole.size - offset - size_from(given.size)});
  }
  end_release(recorder, call, succeeded);
  for (const Memory& part : left)
    if (part.size > 0) recorder.resources.add(part);
}

template <class Parameters>
constexpr CallDecoder on_device{begin_allocation<Parameters>,
                                end_allocation<MemoryKind::device, Parameters>};
template <class Parameters>
constexpr CallDecoder managed{.end = end_allocation<MemoryKind::managed, Parameters>};
template <class Parameters>
constexpr CallDecoder pinned{.end = end_allocation<MemoryKind::pinned, Parameters>};
template <class Parameters>
constexpr CallDecoder array{.end = end_array<Parameters>};
template <class Parameters>
constexpr CallDecoder lookup{.end = end_lookup<Parameters>};
template <class Parameters>
constexpr CallDecoder release{begin_release<Parameters>, end_release};

constexpr std::array known_memory_calls{
    VOXSCOPE_DECODE(cuMemAlloc_v2, on_device),
    VOXSCOPE_DECODE(cuMemAllocAsync, on_device),
    VOXSCOPE_DECODE(cuMemAllocFromPoolAsync, on_device),
    VOXSCOPE_DECODE(cuMemAllocManaged, managed),
    VOXSCOPE_DECODE(cuMemAllocHost_v2, pinned),
    VOXSCOPE_DECODE(cuMemHostAlloc, pinned),
    VOXSCOPE_DECODE(cuMemHostRegister_v2, pinned),
    VOXSCOPE_DECODE(cuArrayCreate_v2, array),
    VOXSCOPE_DECODE(cuArray3DCreate_v2, array),
    VOXSCOPE_DECODE(cuModuleGetGlobal_v2, lookup),
    VOXSCOPE_DECODE(cuLibraryGetGlobal, lookup),
    VOXSCOPE_DECODE(cuMemFree_v2, release),
    VOXSCOPE_DECODE(cuMemFreeAsync, release),
    VOXSCOPE_DECODE(cuMemFreeHost, release),
    VOXSCOPE_DECODE(cuMemHostUnregister, release),
    VOXSCOPE_DECODE(cuIpcCloseMemHandle, release),
    VOXSCOPE_DECODE(cuArrayDestroy, release),
    VOXSCOPE_DECODE(cuMipmappedArrayDestroy, release),
    NamedDecoder{"cuMemAllocPitch_v2",
                 {begin_allocation<cuMemAllocPitch_v2_params>, end_pitched_allocation}},
    NamedDecoder{"cuMipmappedArrayCreate", {.end = end_mipmapped_array}},
    NamedDecoder{"cuMemCreate", {begin_allocation<cuMemCreate_params>, unlisted}},
    NamedDecoder{"cuMemAddressReserve", {.end = end_reservation}},
    NamedDecoder{"cuMemUnmap", {begin_release<cuMemUnmap_params>, end_unmapping}},
    NamedDecoder{"cuMemMap", {.end = end_mapping}},
    NamedDecoder{"cuIpcOpenMemHandle_v2", {.end = end_import}},
    NamedDecoder{"cuIpcGetMemHandle", {.end = end_export}},
    NamedDecoder{"cuMemPoolExportPointer", {.end = end_export}}};

}  // namespace

TexelFormat format_of(CUarray_format format, unsigned channels) {
  constexpr std::array formats{CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_SIGNED_INT8,
                               CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16,
                               CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32,
                               CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
  const auto found = std::ranges::find(formats, format);
  if (found == formats.end() || channels < 1 || channels > 4) return {};
  return {.type = static_cast<TexelType>(found - formats.begin()), .channels = channels};
}

CallDecoder memory_decoder(std::string_view name) { return decoder_in(known_memory_calls, name); }

}  // namespace voxscope::capture
