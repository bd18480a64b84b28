#include "capture/recording/source_lines.hpp"

#include <cpptrace/basic.hpp>

#include <fstream>

#include "base/text.hpp"
#include "capture/reading/signature.hpp"

namespace voxscope::capture {
namespace {

constexpr std::size_t longest_text = 240;

/// Reading the symbols of these takes seconds, and they have no lines.
bool is_library(const Site::Frame& frame) {
  return frame.module.empty() ||
         holds_any(frame.module, {"/libvoxscope_recorder", "/libcuda", "/libcupti", "/libcublas",
                                  "/libcudnn", "/libcufft", "/libtorch", "/libc.so", "-packages/"});
}

bool is_from_toolkit(const cpptrace::stacktrace_frame& frame) {
  return holds_any(frame.filename, {"/cuda_runtime", "/crt/", ".stub.c", "/thrust/", "/cub/",
                                    "/cccl/", "/include/c++/", "/include/cuda/"});
}

void find_line(Site& site) {
  cpptrace::object_trace trace;
  for (const Site::Frame& frame : site.frames) {
    if (!is_library(frame)) trace.frames.push_back({frame.address, frame.address, frame.module});
  }
  // nvcc launches through a stub, and gives the function that calls it the kernel's name and line.
  std::string stub;
  for (const cpptrace::stacktrace_frame& frame : trace.resolve()) {
    const std::string name = short_name(frame.symbol);
    if (holds_any(frame.symbol, {"__device_stub_"})) {
      stub += frame.symbol;
    } else if (!holds_any(std::exchange(stub, {}), {fmt::format("{}{}", name.size(), name)}) &&
               frame.line.value_or(0) > 0 && !is_from_toolkit(frame)) {
      site.file = frame.filename;
      site.line = frame.line.value();
      return;
    }
  }
}

Site with_source_line(Site site) {
  if (site.file.empty()) find_line(site);
  site.frames.clear();
  std::error_code absent;
  // Captures get passed around, and need not say where the user's folder is.
  const Path relative = Path(site.file).lexically_relative(std::filesystem::current_path(absent));
  site.file =
      relative.empty() || *relative.begin() == ".." ? Path(site.file).lexically_normal() : relative;
  if (!std::filesystem::is_regular_file(site.file, absent)) return site;
  std::ifstream source(site.file);
  std::string line;
  for (std::int64_t number = 0; number < site.line && std::getline(source, line);) ++number;
  if (source) site.text = trimmed(line).substr(0, longest_text);
  return site;
}

}  // namespace

extern "C" const SourceLines voxscope_source_lines{with_source_line};

}  // namespace voxscope::capture
