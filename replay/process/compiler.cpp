#include "replay/process/compiler.hpp"

#include <nvrtc.h>

#include "base/os/files.hpp"
#include "replay/process/driver.hpp"

namespace voxscope::replay {
namespace {

/// Those of the toolkit or the wheel that the library belongs to, for headers such as cuda_fp16.h.
std::vector<std::string> include_options(void* library) {
  Dl_info info{};
  if (dladdr(dlsym(library, "nvrtcVersion"), &info) == 0) return {};
  const Path home = std::filesystem::canonical(info.dli_fname).parent_path().parent_path();
  std::vector<std::string> options;
  for (const char* folder : {"include", "include/cccl", "../cuda_runtime/include"})
    options.push_back("-I" + (home / folder).string());
  return options;
}

}  // namespace

CompileAnswer compile(const CompileRequest& request, const std::vector<std::string>& compilers,
                      int architecture) {
  void* library = open_first(compilers);
  if (library == nullptr) refuse("{}", no_compiler_text);
  const auto require = [&](nvrtcResult result) {
    if (result != NVRTC_SUCCESS)
      refuse("NVRTC answered {}", VOXSCOPE_FROM(library, nvrtcGetErrorString)(result));
  };
  nvrtcProgram program = nullptr;
  require(VOXSCOPE_FROM(library, nvrtcCreateProgram)(&program, request.source.c_str(),
                                                     request.path.c_str(), 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, VOXSCOPE_FROM(library, nvrtcDestroyProgram));
  if (!request.instance.empty())
    require(VOXSCOPE_FROM(library, nvrtcAddNameExpression)(program, request.instance.c_str()));

  std::vector<std::string> options = include_options(library);
  options.insert(options.end(),
                 {fmt::format("-arch=sm_{}", architecture), "-std=c++20", "-lineinfo",
                  "-default-device", "-I" + absolute(Path(request.path)).parent_path().string()});
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), [](const std::string& it) { return it.c_str(); });
  const nvrtcResult result = VOXSCOPE_FROM(library, nvrtcCompileProgram)(
      program, static_cast<int>(words.size()), words.data());

  const auto fetch = [&](auto* size_of_it, auto* get_it) {
    std::size_t size = 0;
    require(size_of_it(program, &size));
    std::string bytes(size, 0);
    require(get_it(program, bytes.data()));
    return bytes;
  };
  CompileAnswer answer{.log = fetch(VOXSCOPE_FROM(library, nvrtcGetProgramLogSize),
                                    VOXSCOPE_FROM(library, nvrtcGetProgramLog))};
  std::erase(answer.log, '\0');
  if (result == NVRTC_SUCCESS)
    answer.code =
        fetch(VOXSCOPE_FROM(library, nvrtcGetCUBINSize), VOXSCOPE_FROM(library, nvrtcGetCUBIN));
  return answer;
}

}  // namespace voxscope::replay
