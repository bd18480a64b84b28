#pragma once

#include <cuda.h>
#include <vector_types.h>

#include <functional>
#include <map>
#include <string_view>

#include "voxscope/texture_unit/resource.hpp"

struct CUarray_st {  // NOLINT(readability-identifier-naming): the driver's header names it.
  voxscope::texture_unit::Extent extent;
  std::vector<float> texels;
};

namespace voxscope::simulated {

struct Texture {
  CUarray array;
  texture_unit::Descriptor descriptor;
};

struct Kernel {
  std::vector<std::size_t> parameter_sizes;
  std::function<void(void**)> run_thread;
};

std::map<CUtexObject, Texture>& textures();
bool is_mapped(CUdeviceptr address);

Kernel kernel_named(std::string_view symbol);
void* variable_named(std::string_view name);
/// Returns false if it faults.
bool run(const Kernel& kernel, const CUlaunchConfig& config, void** arguments);

}  // namespace voxscope::simulated
