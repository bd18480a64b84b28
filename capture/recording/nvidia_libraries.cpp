#include "capture/recording/nvidia_libraries.hpp"

#include <array>

#include "base/os/files.hpp"
#include "base/os/system.hpp"

namespace voxscope::capture {

std::vector<std::string> places_of(NvidiaLibrary library) {
  struct Names {
    std::vector<const char*> files;
    const char* wheel;  ///< The folder of NVIDIA's Python package for CUDA 12.
  };
  const std::array<Names, 3> all{
      {{{"libcupti.so", "libcupti.so.12", "libcupti.so.13"}, "cuda_cupti"},
       {{"libsanitizer-public.so"}, "cuda_sanitizer_api"},
       {{"libnvrtc.so.12", "libnvrtc.so.13"}, "cuda_nvrtc"}}};
  const Names& names = all.at(static_cast<std::size_t>(library));
  const Path wheels = own_folder() / "../../nvidia";
  std::vector<Path> folders{own_folder() / "../lib/voxscope", wheels / names.wheel / "lib",
                            wheels / "cu13/lib"};
  if (const Path chosen = environment_variable("VOXSCOPE_NVIDIA_LIBRARIES"); !chosen.empty())
    folders.insert(folders.begin(), chosen);
  for (const Path toolkit :
       {std::string(VOXSCOPE_TOOLKIT), environment_variable("CUDA_HOME"),
        environment_variable("CONDA_PREFIX"), std::string("/usr/local/cuda")}) {
    for (const char* inner : {"lib", "lib64", "extras/CUPTI/lib64", "compute-sanitizer"})
      if (toolkit.is_absolute()) folders.push_back(toolkit / inner);
  }
  std::vector<std::string> places;
  std::error_code absent;
  for (const Path& folder : folders) {
    for (const char* file : names.files)
      if (exists(folder / file, absent)) places.push_back(folder / file);
  }
  places.insert(places.end(), names.files.begin(), names.files.end());
  return places;
}

}  // namespace voxscope::capture
