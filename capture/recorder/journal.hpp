#pragma once

#include <filesystem>

#include "capture/file/records.hpp"
#include "capture/recording/journal_format.hpp"

namespace voxscope::capture {

/// This process's file of records. They are copied into a mapping, which costs no system call and
/// survives a crash. It keeps no file open, since the program may close any.
class Journal {
 public:
  /// Throws std::system_error.
  explicit Journal(const std::filesystem::path& folder);

  /// One of Record's alternatives, which is left as it was. After the disk has filled, nothing more
  /// is written.
  template <class T>
  void write(T& value) {
    Record record(std::move(value));
    write(record);
    value = get<T>(std::move(record));
  }
  void write(Record& record) {
    wire_.clear();
    append(wire_(record).bytes());
  }
  /// Each gap is written once.
  void note(Gap::Kind kind, std::string detail = "");
  void count_unlisted_event() { ++header().unlisted_events; }
  [[nodiscard]] Id new_id() { return number_ << 32 | ++ids_; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(char* address) const;
  };
  using Mapping = std::unique_ptr<char, Unmap>;

  [[nodiscard]] JournalHeader& header() { return *reinterpret_cast<JournalHeader*>(first_.get()); }
  [[nodiscard]] Mapping map(std::uint64_t start, std::size_t size) const;
  void append(std::string_view bytes);

  std::filesystem::path path_;
  std::uint64_t number_ = 0;
  std::uint64_t ids_ = 0;
  Mapping first_;
  Mapping window_;  ///< It moves along, so that the pages behind it leave the process.
  std::uint64_t window_start_ = 0;
  Wire<true> wire_;
  std::vector<std::pair<Gap::Kind, std::string>> noted_;
};

}  // namespace voxscope::capture
