#include "replay/process/address_space.hpp"

namespace voxscope::replay {
namespace {

constexpr std::uint64_t page = 2 << 20;
// The driver takes addresses from the system in blocks of this size.
constexpr std::uint64_t address_block = 32 << 20;

}  // namespace

AddressSpace::Range::Range(CUdeviceptr wanted, std::size_t bytes) : size(bytes) {
  CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
  check(cuCtxGetDevice(&properties.location.id));
  if (cuMemAddressReserve(&address, size, 0, wanted, 0) != CUDA_SUCCESS)
    check(cuMemAddressReserve(&address, size, 0, 0, 0));
  reserved = {&address, Free{size}};
  CUmemGenericAllocationHandle handle = 0;
  check(cuMemCreate(&handle, size, &properties, 0));
  memory = decltype(memory)(handle);
  check(cuMemMap(address, size, 0, handle, 0));
  mapped = {&address, Unmap{size}};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check(cuMemSetAccess(address, size, &access, 1));
}

AddressSpace::AddressSpace(const StageRequest& request) : addresses_(request.memories.size()) {
  std::vector<std::size_t> buffers;
  for (std::size_t i = 0; i < request.memories.size(); ++i) {
    const StagedMemory& staged = request.memories[i];
    if (!staged.is_in_module && staged.memory.kind != capture::MemoryKind::array)
      buffers.push_back(i);
  }
  const auto memory = [&](std::size_t index) -> auto& { return request.memories[index].memory; };
  std::ranges::sort(buffers, {}, [&](std::size_t index) { return memory(index).address; });
  const std::uint64_t step = request.is_spaced ? page : address_block;
  const auto begin_of = [&](std::size_t index) {
    return (std::max(memory(index).address, stray_reach) - stray_reach) / step * step;
  };
  const auto end_of = [&](std::size_t index) {
    return (memory(index).address + as_size(memory(index).size) + stray_reach + step - 1) / step *
           step;
  };
  for (auto first = buffers.begin(); first != buffers.end();) {
    const std::uint64_t begin = begin_of(*first);
    std::uint64_t end = end_of(*first);
    auto next = first + 1;
    for (; !request.is_spaced && next != buffers.end() && begin_of(*next) < end; ++next)
      end = std::max(end, end_of(*next));
    const Range& range = ranges_.emplace_back(request.is_spaced ? 0 : begin, end - begin);
    for (; first != next; ++first)
      addresses_[*first] = range.address + (memory(*first).address - begin);
  }
}

void AddressSpace::clear() const {
  for (const Range& range : ranges_) check(cuMemsetD8(range.address, 0, range.size));
}

}  // namespace voxscope::replay
