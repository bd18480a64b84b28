#include "capture/findings/checks.hpp"

namespace voxscope::capture {

void Examination::add(const std::string& cause, Finding finding) {
  const auto [entry, is_new] =
      by_cause_.try_emplace({finding.kind, finding.level, cause}, report.findings.size());
  if (is_new) {
    report.findings.push_back(std::move(finding));
  } else {
    ++report.findings[entry->second].count;
  }
}

void Examination::for_each_event(
    const std::function<void(std::size_t, const Event&)>& check) const {
  for (std::size_t index = 0; index < capture.events.size(); ++index) {
    progress_->report(index, capture.events.size());
    check(index, capture.events[index]);
  }
}

std::string Examination::origin_of(const Event& event) const {
  return fmt::format("{} {} {}", event.process, title_of(capture, event), place_of(capture, event));
}

std::string as_sentence(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

Report examine(const Capture& capture, Progress& progress) {
  Examination examination(capture, progress);
  for (const auto find :
       {find_refusals, find_faults, find_texture_mistakes, find_fetch_mistakes, find_bad_accesses,
        find_unwritten, find_unread, find_new_nans, find_missing_waits, blame_widths_in_elements})
    find(examination);
  Report& report = examination.report;
  std::ranges::stable_sort(report.findings, {},
                           [](const Finding& it) { return std::pair(it.level, it.event); });
  report.notices = notices_of(capture);
  return std::move(report);
}

}  // namespace voxscope::capture
