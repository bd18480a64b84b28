#include "base/os/piped_program.hpp"

#include "base/error.hpp"
#include "base/os/storage.hpp"
#include "base/text.hpp"

namespace voxscope {
namespace {

std::string all_written_to(const FileDescriptor& file) {
  if (stamp_of(file).size == 0) return "";
  return std::string(Storage::map_file(fmt::format("/proc/self/fd/{}", file.get()))->text());
}

}  // namespace

PipedProgram::PipedProgram(const std::vector<std::string>& command)
    : name_(command[0]),
      input_(connected_sockets()),
      output_(make_memory_file()),
      errors_(make_memory_file()),
      child_(command, {input_.second.get(), output_.get(), errors_.get()}) {
  input_.second = {};
}

void PipedProgram::feed(std::string_view bytes) {
  if (send_all(input_.first.get(), bytes)) return;
  finish();
  refuse("{} ended before it had read everything", name_);
}

std::string PipedProgram::finish() {
  input_.first = {};
  if (child_.ends_well()) return all_written_to(output_);
  const std::string errors = all_written_to(errors_);
  std::string_view lines = trimmed(errors);
  refuse("{} failed: {}", name_, lines.empty() ? "it gave no reason" : take_line(lines));
}

}  // namespace voxscope
