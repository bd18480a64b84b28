// As much of libcuda as a replay uses, in the host's memory, so that all but the GPU's own part is
// tested anywhere. It has 3D arrays of floats, and the kernels of kernels.cuh.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <deque>

#include "tests/replay/simulated/threads.hpp"

namespace voxscope::simulated {
namespace {

std::map<CUdeviceptr, std::size_t> mappings;
std::deque<Kernel> kernels;
bool has_faulted = false;
// As on an H100, the driver has taken the first few, and one that is freed does not come back.
CUtexObject last_handle = 8;

void* pointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

CUresult copy(void* to, const void* from, std::size_t size) {
  std::memcpy(to, from, size);
  return CUDA_SUCCESS;
}

template <class T>
CUresult give(T* place, T value) {
  *place = value;
  return CUDA_SUCCESS;
}

}  // namespace

std::map<CUtexObject, Texture>& textures() {
  static std::map<CUtexObject, Texture> all;
  return all;
}

bool is_mapped(CUdeviceptr address) {
  const auto above = mappings.upper_bound(address);
  return above != mappings.begin() && address - std::prev(above)->first < std::prev(above)->second;
}

}  // namespace voxscope::simulated

using namespace voxscope::simulated;
namespace model = voxscope::texture_unit;

// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
// NVRTC asks for this if it finds a driver.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuDeviceGet(CUdevice* device, int) { return give(device, 0); }
CUresult cuCtxGetDevice(CUdevice* device) { return give(device, 0); }
CUresult cuDeviceGetName(char* name, int, CUdevice) { return copy(name, "simulated GPU", 14); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  return give(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { return has_faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult error, const char** name) {
  return error == CUDA_ERROR_ILLEGAL_ADDRESS ? give(name, +"CUDA_ERROR_ILLEGAL_ADDRESS")
                                             : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void** place, size_t size, unsigned) {
  return give(place, std::malloc(size));
}
CUresult cuMemFreeHost(void* place) {
  std::free(place);
  return CUDA_SUCCESS;
}
CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return give(address, reinterpret_cast<CUdeviceptr>(std::malloc(size)));
}
CUresult cuMemFree(CUdeviceptr address) { return cuMemFreeHost(pointer(address)); }
CUresult cuMemHostRegister(void*, size_t, unsigned) { return CUDA_SUCCESS; }
CUresult cuMemHostUnregister(void*) { return CUDA_SUCCESS; }
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t, CUdeviceptr wanted,
                             unsigned long long) {
  return give(address,
              reinterpret_cast<CUdeviceptr>(mmap(pointer(wanted), size, PROT_READ | PROT_WRITE,
                                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
}
CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  return munmap(pointer(address), size) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemCreate(CUmemGenericAllocationHandle*, size_t, const CUmemAllocationProp*,
                     unsigned long long) {
  return CUDA_SUCCESS;
}
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult cuMemMap(CUdeviceptr address, size_t size, size_t, CUmemGenericAllocationHandle,
                  unsigned long long) {
  return give(&mappings[address], size);
}
CUresult cuMemUnmap(CUdeviceptr address, size_t) {
  return mappings.erase(address) == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc*, size_t) {
  return CUDA_SUCCESS;
}
CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t size) {
  std::memset(pointer(address), value, size);
  return CUDA_SUCCESS;
}
CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
  return copy(pointer(to), pointer(from), size);
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  return copy(pointer(to), from, size);
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  return copy(to, pointer(from), size);
}
CUresult cuMemcpy3D(const CUDA_MEMCPY3D* box) {
  return copy(box->dstArray != nullptr ? box->dstArray->texels.data() : pointer(box->dstDevice),
              box->srcArray != nullptr ? box->srcArray->texels.data() : pointer(box->srcDevice),
              box->WidthInBytes * box->Height * box->Depth);
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  if (shape->Format != CU_AD_FORMAT_FLOAT || shape->NumChannels != 1 || shape->Depth == 0)
    return CUDA_ERROR_NOT_SUPPORTED;
  const auto length = [](std::size_t size) { return static_cast<std::int64_t>(size); };
  return give(array,
              new CUarray_st{{length(shape->Width), length(shape->Height), length(shape->Depth)},
                             std::vector<float>(shape->Width * shape->Height * shape->Depth)});
}
CUresult cuArrayDestroy(CUarray array) {
  delete array;
  return CUDA_SUCCESS;
}
CUresult cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* given, const CUDA_RESOURCE_VIEW_DESC*) {
  *handle = ++last_handle;
  const auto mode = [&](int axis) { return static_cast<model::Address>(given->addressMode[axis]); };
  return give(&textures()[*handle],
              Texture{resource->res.array.hArray,
                      {.filter = static_cast<model::Filter>(given->filterMode),
                       .address = {mode(0), mode(1), mode(2)},
                       .normalized = (given->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
                       .border = given->borderColor[0]}});
}
CUresult cuTexObjectDestroy(CUtexObject handle) {
  return textures().erase(handle) == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuSurfObjectCreate(CUsurfObject*, const CUDA_RESOURCE_DESC*) {
  return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult cuSurfObjectDestroy(CUsurfObject) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuMipmappedArrayCreate(CUmipmappedArray*, const CUDA_ARRAY3D_DESCRIPTOR*, unsigned) {
  return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult cuMipmappedArrayGetLevel(CUarray*, CUmipmappedArray, unsigned) {
  return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult cuMipmappedArrayDestroy(CUmipmappedArray) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuModuleLoadData(CUmodule* module, const void*) {
  return give(module, reinterpret_cast<CUmodule>(&kernels));
}
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  return give(function, reinterpret_cast<CUfunction>(&kernels.emplace_back(kernel_named(name))));
}
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t*, CUmodule, const char* name) {
  const void* variable = variable_named(name);
  return variable != nullptr ? give(address, reinterpret_cast<CUdeviceptr>(variable))
                             : CUDA_ERROR_NOT_FOUND;
}
CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t*, size_t* size) {
  const std::vector<std::size_t>& sizes =
      reinterpret_cast<const Kernel*>(function)->parameter_sizes;
  return index < sizes.size() ? give(size, sizes[index]) : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void**) {
  return give(&has_faulted, !run(*reinterpret_cast<const Kernel*>(function), *config, arguments));
}
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
