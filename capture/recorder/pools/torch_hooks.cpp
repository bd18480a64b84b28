// PyTorch has no hook for new tensors that is quick and has a stable binary form. So the recorder
// stands between its libraries, by their tables of imported functions. A mangled name holds the
// parameters' types, so a release that changes them is simply not hooked.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/handles.hpp"
#include "capture/reading/boxes.hpp"
#include "capture/recorder/pools/frameworks.hpp"
#include "capture/recorder/recorder.hpp"

namespace voxscope::capture {
namespace {

using Word = std::uint64_t;
using Library = Owned<void, dlclose>;

// Its allocator rounds sizes up to this.
constexpr std::int64_t block_step = 512;

/// As at::TensorBase, which is returned through memory since it has a destructor.
struct Tensor {
  ~Tensor() {}  // NOLINT(modernize-use-equals-default): a trivial one would travel in a register.
  void* implementation;
};

/// From its stable C interface.
struct TensorQuestions {
  int (*address)(const Tensor*, void**);
  int (*rank)(const Tensor*, std::int64_t*);
  int (*lengths)(const Tensor*, std::int64_t**);
  int (*strides)(const Tensor*, std::int64_t**);
  int (*type)(const Tensor*, std::int32_t*);
} ask{};

thread_local void* last_block = nullptr;

std::string_view code_of(std::int32_t scalar_type) {
  constexpr auto codes = name_list("u1", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "c4", "c8",
                                   "c16", "b1", "i1", "u1", "i4", "B2");
  constexpr auto later_codes = name_list("u1", "u1", "u1", "u1", "u2", "u4", "u8");  // With float8.
  const auto index = static_cast<std::size_t>(scalar_type);
  if (index < codes.size()) return codes[index];
  return index - 23 < later_codes.size() ? later_codes[index - 23] : "";
}

void tell_of(const Tensor& tensor, bool is_new) {
  void* address = nullptr;
  std::int64_t rank = 0;
  std::int64_t* lengths = nullptr;
  std::int64_t* strides = nullptr;
  std::int32_t type = 0;
  if (ask.address(&tensor, &address) != 0 || address == nullptr ||
      (!is_new && address != last_block) || ask.rank(&tensor, &rank) != 0 ||
      ask.lengths(&tensor, &lengths) != 0 || ask.strides(&tensor, &strides) != 0 ||
      ask.type(&tensor, &type) != 0)
    return;
  const std::optional<ElementType> element = value_type_coded(code_of(type));
  if (!element) return;
  with_recorder([&](Recorder& recorder) {
    ArrayLayout layout{
        std::string(code_of(type)), {lengths, lengths + rank}, {strides, strides + rank}};
    for (std::int64_t& stride : layout.strides) stride *= element->size();
    const std::int64_t size = divide_up(spanned_size(layout), block_step) * block_step;
    recorder.add_pool_array({reinterpret_cast<Word>(address), size, std::move(layout)}, is_new);
  });
}

void (*report_memory)(void*, std::int64_t, Word, Word, Word) = nullptr;
Tensor (*make_empty)(Word, Word, Word, Word, Word, Word) = nullptr;
Tensor (*make_strided)(Word, Word, Word, Word, Word, Word, Word) = nullptr;
const Tensor* (*resize)(const Tensor*, Word, Word, Word) = nullptr;
void (*resize_storage)(Word, Word) = nullptr;

thread_local std::int64_t last_block_size = 0;

void tell_of_block(std::string_view type) {
  with_recorder([&](Recorder& recorder) {
    recorder.add_pool_array(
        {reinterpret_cast<Word>(last_block), last_block_size, {std::string(type)}}, false);
  });
}

/// A block that becomes no tensor is a library's scratch space.
void on_report_memory(void* block, std::int64_t size, Word allocated, Word reserved, Word device) {
  if (size > 0) {
    last_block = block;
    last_block_size = size;
    tell_of_block(scratch_type);
  }
  report_memory(block, size, allocated, reserved, device);
}

template <auto& Make, class... Words>
Tensor on_make(Words... words) {
  const Tensor made = Make(words...);
  tell_of(made, true);
  return made;
}

const Tensor* on_resize(const Tensor* tensor, Word lengths, Word rank, Word format) {
  last_block = nullptr;
  const Tensor* resized = resize(tensor, lengths, rank, format);
  if (last_block != nullptr) tell_of(*resized, false);
  return resized;
}

void on_resize_storage(Word storage, Word size) {
  last_block = nullptr;
  resize_storage(storage, size);
  if (last_block != nullptr) tell_of_block("");
}

template <class T>
const T* table_of(const link_map& library, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == tag) return std::bit_cast<const T*>(entry->d_un.d_ptr);
  return nullptr;
}

/// Makes the library's calls of a function go to `hook`, which goes on to `original`.
template <class Function>
void redirect(const Library& library, const char* name, Function& original,
              std::type_identity_t<Function> hook) {
  const link_map* map = nullptr;
  original = reinterpret_cast<Function>(dlsym(library.get(), name));
  if (original == nullptr || dlinfo(library.get(), RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0)
    return;
  const auto* symbols = table_of<ElfW(Sym)>(*map, DT_SYMTAB);
  const char* names = table_of<char>(*map, DT_STRTAB);
  const auto count = reinterpret_cast<Word>(table_of<void>(*map, DT_PLTRELSZ)) / sizeof(ElfW(Rela));
  for (const ElfW(Rela) & import : std::span(table_of<ElfW(Rela)>(*map, DT_JMPREL), count)) {
    if (std::string_view(names + symbols[ELF64_R_SYM(import.r_info)].st_name) != name) continue;
    const Word slot = map->l_addr + import.r_offset;
    const auto page = static_cast<Word>(getpagesize());
    if (mprotect(std::bit_cast<void*>(slot / page * page), page, PROT_READ | PROT_WRITE) == 0)
      *std::bit_cast<Function*>(slot) = hook;
  }
}

}  // namespace

void hook_torch() {
  if (report_memory != nullptr) return;
  const Library allocator(dlopen("libc10_cuda.so", RTLD_LAZY | RTLD_NOLOAD));
  const Library operations(dlopen("libtorch_cuda.so", RTLD_LAZY | RTLD_NOLOAD));
  if (!allocator || !operations) return;
  const auto find = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(
        dlsym(operations.get(), name));
    return function != nullptr;
  };
  if (!find(ask.address, "aoti_torch_get_data_ptr") || !find(ask.rank, "aoti_torch_get_dim") ||
      !find(ask.lengths, "aoti_torch_get_sizes") || !find(ask.strides, "aoti_torch_get_strides") ||
      !find(ask.type, "aoti_torch_get_dtype"))
    return;
  redirect(
      operations,
      "_ZN2at6detail13empty_genericEN3c108ArrayRefIlEEPNS1_9AllocatorENS1_14DispatchKeySetENS1_"
      "10ScalarTypeESt8optionalINS1_12MemoryFormatEE",
      make_empty, on_make<make_empty>);
  redirect(operations,
           "_ZN2at6detail21empty_strided_genericEN3c108ArrayRefIlEES3_PNS1_9AllocatorENS1_"
           "14DispatchKeySetENS1_10ScalarTypeE",
           make_strided, on_make<make_strided>);
  // Without those two, every tensor would pass for scratch space.
  if (make_empty == nullptr || make_strided == nullptr) return;
  redirect(operations,
           "_ZN2at6native12resize_cuda_ERKNS_6TensorEN3c108ArrayRefIlEESt8optionalINS4_"
           "12MemoryFormatEE",
           resize, on_resize);
  redirect(operations, "_ZN2at6native17resize_bytes_cudaEPN3c1011StorageImplEm", resize_storage,
           on_resize_storage);
  redirect(allocator, "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE", report_memory,
           on_report_memory);
}

}  // namespace voxscope::capture
