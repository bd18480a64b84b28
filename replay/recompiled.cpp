#include "replay/recompiled.hpp"

#include <cxxabi.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "capture/reading/signature.hpp"
#include "replay/device_source.hpp"

namespace voxscope::replay {
namespace {

using capture::Cubin;

constexpr std::int64_t largest_source = 16 << 20;

std::string plain_name(std::string_view symbol) {
  const std::string name(symbol);
  const std::unique_ptr<char, void (*)(void*)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return capture::short_name(plain ? plain.get() : name);
}

/// "blur<float>" from "void blur<float>(float*)". Only a template's name has a return type.
std::string instance_in(std::string_view name) {
  const std::size_t end = name.rfind(">(");
  return name.starts_with("void ") && end != std::string_view::npos
             ? std::string(name.substr(5, end - 4))
             : "";
}

std::string symbol_to_run(const Cubin& cubin, const capture::Kernel& kernel, const Path& source) {
  std::vector<std::string> names;
  std::vector<std::string_view> all;
  std::vector<std::string_view> namesakes;
  for (const Cubin::Function& function : cubin.functions) {
    if (!function.is_kernel) continue;
    if (function.name == kernel.symbol) return kernel.symbol;
    all.push_back(function.name);
    if (names.emplace_back(plain_name(function.name)) == capture::short_name(kernel.name))
      namesakes.push_back(function.name);
  }
  if (namesakes.size() == 1 || all.size() == 1)
    return std::string(namesakes.size() == 1 ? namesakes[0] : all[0]);
  if (all.empty()) refuse_file(source, "it has no __global__ function");
  refuse_file(source, "it has the kernels {}. Exactly one must be called {}",
              fmt::join(names, ", "), capture::short_name(kernel.name));
}

std::function<void(std::byte*)> reader_of(const std::shared_ptr<const KernelCode>& code,
                                          const Cubin::Variable& variable) {
  return [code, variable](std::byte* out) {
    std::fill_n(out, variable.size, std::byte{0});
    std::ranges::copy(std::as_bytes(std::span(variable.initial)), out);
  };
}

bool was_set_by_program(const SavedMemory& saved, const std::shared_ptr<const KernelCode>& code) {
  std::vector<std::byte> then(static_cast<std::size_t>(saved.memory.size));
  std::vector<std::byte> initial = then;
  saved.read(then.data());
  reader_of(code, *std::ranges::find(code->cubin.variables, saved.memory.name,
                                     &Cubin::Variable::name))(initial.data());
  return then != initial;
}

/// A variable keeps what the program put there, and otherwise starts as the new source says.
void take_variables(SavedLaunch& launch, const std::shared_ptr<const KernelCode>& old_code) {
  std::vector<Cubin::Variable> unmatched = launch.code->cubin.variables;
  for (SavedMemory& saved : launch.memories) {
    if (!saved.is_in_module) continue;
    const auto same = std::ranges::find_if(unmatched, [&](const Cubin::Variable& it) {
      return it.name == saved.memory.name && it.size == saved.memory.size;
    });
    saved.is_in_module = same != unmatched.end();
    if (!saved.is_in_module) continue;
    if (!was_set_by_program(saved, old_code)) saved.read = reader_of(launch.code, *same);
    unmatched.erase(same);
  }
  // One that has gone stays as plain memory only if an argument leads to it.
  for (std::size_t i = launch.memories.size(); i-- > 0;) {
    if (launch.memories[i].is_in_module || launch.memories[i].memory.id != 0) continue;
    launch.memories.erase(launch.memories.begin() + static_cast<std::ptrdiff_t>(i));
    std::erase_if(launch.call.handles, [&](const HandlePlace& it) { return it.memory == i; });
    for (HandlePlace& place : launch.call.handles)
      if (place.memory && *place.memory > i) --*place.memory;
  }
  for (const Cubin::Variable& variable : unmatched) {
    const std::string name(variable.name);
    launch.memories.push_back(
        {.memory = {.kind = capture::MemoryKind::variable, .size = variable.size, .name = name},
         .label = "variable " + name,
         .read = reader_of(launch.code, variable),
         .is_in_module = true});
  }
}

}  // namespace

SavedLaunch recompiled(SavedLaunch launch, const Path& source, Replayer& replayer,
                       const Progress& progress) {
  if (stamp_of(source).size > largest_source)
    refuse_file(source, "a kernel's source may have at most {} MiB", largest_source >> 20);
  CompileRequest request{.path = source, .instance = instance_in(launch.kernel.name)};
  try {
    request.source = device_source(map_file(source)->text());
  } catch (InputError& error) {
    error.blame(source);
    throw;
  }
  CompileAnswer answer = replayer.compile(request, progress);
  if (answer.code.empty() && !request.instance.empty()) {
    // The file may have a plain kernel in the template's place.
    request.instance.clear();
    CompileAnswer plain = replayer.compile(request, progress);
    if (!Cubin(plain.code).functions.empty()) answer = std::move(plain);
  }
  if (answer.code.empty()) refuse("{}", trimmed(answer.log));
  const auto bytes = std::make_shared<const std::string>(std::move(answer.code));
  launch.kernel.symbol = symbol_to_run(Cubin(*bytes), launch.kernel, source);
  take_variables(launch, std::exchange(launch.code,
                                       std::make_shared<KernelCode>(bytes, launch.kernel.symbol)));
  return launch;
}

}  // namespace voxscope::replay
