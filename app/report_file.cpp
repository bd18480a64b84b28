#include "app/report_file.hpp"

#include "app/ui/controls.hpp"
#include "base/error.hpp"

namespace voxscope {
namespace {

std::string last_line(bool is_settled) {
  return fmt::format("\nsettled\t0\t0\t0\t0\t{}\n", is_settled ? "yes" : "no");
}

bool may_be_replaced(const Path& path) try {
  std::error_code absent;
  if (!exists(path, absent) || file_size(path, absent) == 0) return true;
  const auto file = map_file(path);
  return file->text().ends_with(last_line(true)) || file->text().ends_with(last_line(false));
} catch (const InputError&) {
  return false;
}

}  // namespace

ReportFile::ReportFile(Path path) : path_(std::move(path)) {
  if (may_be_replaced(path_)) return;
  refuse_file(
      path_,
      "--report would replace this, and it is not an earlier report. Name a new file for the "
      "report");
}

void ReportFile::write(std::int64_t frames, int marks, bool is_settled) const {
  write_file(path_,
             fmt::format("{}frames\t0\t0\t0\t0\t{}\nmarks\t0\t0\t0\t0\t{}{}", ui::control_report(),
                         frames, marks, last_line(is_settled)),
             {}, Durability::cached);
}

}  // namespace voxscope
