#include "capture/recording/recording.hpp"

#include <fmt/ranges.h>

#include <map>

#include "base/embedded_file.hpp"
#include "base/error.hpp"
#include "base/os/plugin.hpp"
#include "capture/file/capture_file.hpp"
#include "capture/recording/journal_format.hpp"
#include "capture/recording/nvidia_libraries.hpp"
#include "capture/recording/source_lines.hpp"

namespace voxscope {
std::span<const EmbeddedFile> embedded_recorder();
}

namespace voxscope::capture {
namespace {

/// Puts the recorder into the folder, with a list of places where it may find CUPTI.
Path unpack_recorder([[maybe_unused]] const Path& folder) {
#ifdef VOXSCOPE_HAS_CUPTI
  if (!may_run_programs_from(folder))
    refuse_file(
        folder.parent_path(),
        "the recorder cannot be loaded from a file system with noexec. Give -o another folder");
  write_file(folder / cupti_list_file,
             fmt::format("{}", fmt::join(places_of(NvidiaLibrary::cupti), "\n")), {},
             Durability::cached);
  const EmbeddedFile& recorder = embedded_recorder()[0];
  write_file(folder / recorder.name, recorder.content, {}, Durability::cached);
  return folder / recorder.name;
#else
  refuse(
      "this voxscope was built without CUDA's CUPTI, so it opens captures but cannot record them");
#endif
}

/// Those that come after an event with their number or a higher one.
std::map<std::int64_t, std::optional<Event>> rewritten_events(std::string_view records) {
  std::map<std::int64_t, std::optional<Event>> events;
  std::int64_t highest = 0;
  try {
    for (Wire<false> wire(records); !wire.is_at_end();) {
      Record record;
      wire(record);
      const Event* event = std::get_if<Event>(&record);
      if (event == nullptr || event->number == 0) continue;
      if (event->number <= highest) events[event->number] = *event;
      highest = std::max(highest, event->number);
    }
  } catch (const GarbledBytes&) {
    return events;  // The caller comes to the same place.
  }
  return events;
}

void add_journal(FileWriter& file, const Storage& journal) {
  JournalHeader header;
  if (journal.text().copy(reinterpret_cast<char*>(&header), sizeof header) < sizeof header ||
      header.version != JournalHeader{}.version)
    return file.add(Gap{Gap::Kind::disk_full});
  const std::string_view records = journal.text().substr(0, header.end).substr(sizeof header);
  std::map<std::int64_t, std::optional<Event>> rewritten = rewritten_events(records);
  try {
    for (Wire<false> wire(records); !wire.is_at_end();) {
      Record record;
      wire(record);
      if (const Event* event = std::get_if<Event>(&record);
          event && rewritten.contains(event->number)) {
        std::optional<Event> latest = std::exchange(rewritten.at(event->number), std::nullopt);
        if (latest) file.add(std::move(*latest));
        continue;
      }
      if (Site* site = std::get_if<Site>(&record))
        *site = plugin<SourceLines>("source_lines").with_source_line(*site);
      file.add(std::move(record));
    }
  } catch (const GarbledBytes&) {
    file.add(Gap{Gap::Kind::recorder_failed, "the program wrote over its records"});
  }
  if (header.unlisted_events > 0)
    file.add(Gap{Gap::Kind::too_many_events, std::to_string(header.unlisted_events)});
  if (header.is_out_of_room != 0) file.add(Gap{Gap::Kind::disk_full});
}

}  // namespace

std::string capture_from_journals(const Path& folder, const ProgramRun& run) {
  FileWriter file;
  file.add(run);
  for (int number = 1;; ++number) {
    const Path journal = folder / fmt::format("{}{}", journal_prefix, number);
    if (!exists(journal)) return std::move(file).finish();
    if (file_size(journal) == 0) {
      file.add(Gap{Gap::Kind::disk_full});
      continue;
    }
    add_journal(file, MappedFile(journal));
    // The capture may need its room on the disk.
    remove(journal);
  }
}

ProgramEnd record(SignalRelay& signals, const std::vector<std::string>& command,
                  const Settings& settings, const Path& output) {
  std::error_code absent;
  if (exists(output, absent) && !is_regular_file(output, absent))
    refuse_file(output, "cannot write it: it is not a regular file");
  // Beside the output, since /tmp is often small, or in memory.
  const TemporaryFolder folder(output.has_parent_path() ? output.parent_path() : ".");
  ProgramRun run{.command = command, .settings = settings};
  write_file(folder.path() / settings_file, Wire<true>()(run.settings).bytes(), {},
             Durability::cached);
  const ProgramEnd end =
      signals.run({.command = command,
                   .variables = {{"CUDA_INJECTION64_PATH", unpack_recorder(folder.path())},
                                 {folder_variable, folder.path()}}});
  // It counts as checked only once that has been done.
  run.settings.checks = false;
  run.status = end.status;
  run.signal = end.signal;
  write_file(output, capture_from_journals(folder.path(), run));
  return end;
}

}  // namespace voxscope::capture
