#pragma once

#include <map>

#include "capture/file/capture_file.hpp"
#include "capture/reading/signature.hpp"

namespace voxscope::capture {

/// The one that comes with voxscope.
inline constexpr std::string_view example_path = "builtin:capture";

bool is_capture_path(const Path& path);

/// What a kernel's name says. Such a name can have thousands of letters, so it is read only once.
struct Signature {
  std::string title;
  std::vector<ParameterType> parameters;
};

/// What a program did with CUDA. It never changes, so any thread may use it.
class Capture {
 public:
  /// Throws InputError for a damaged one.
  explicit Capture(std::shared_ptr<const Storage> file);

  /// An id that is 0 or unknown gives an empty one.
  [[nodiscard]] const Memory& memory(Id id) const;
  [[nodiscard]] const TextureObject& texture(Id id) const;
  [[nodiscard]] const Kernel& kernel(Id id) const;
  [[nodiscard]] const Signature& signature(Id kernel) const;
  [[nodiscard]] const Site& site(Id id) const;
  /// "buffer 1", "buffer 1+512", "array 2", "tensor 3" or "texture 1", for memory, a texture or a
  /// surface.
  [[nodiscard]] std::string label(Id id, std::int64_t offset = 0) const;
  /// The events that have a use of some memory, in order.
  [[nodiscard]] std::span<const std::size_t> events_using(Id memory) const;
  /// The event that freed some memory or destroyed a texture.
  [[nodiscard]] std::optional<std::size_t> end_of(Id id) const;
  /// Whether the program asked for the error of an event, or for that error's text.
  [[nodiscard]] bool was_checked(std::size_t event) const { return checked_.contains(event); }
  [[nodiscard]] bool has_gap(Gap::Kind kind) const;

  /// These two throw InputError.
  [[nodiscard]] const Content& content(Hash hash) const;
  [[nodiscard]] std::string piece(Hash hash) const { return file_->piece(hash); }

  ProgramRun run;
  std::vector<Event> events;  ///< Process by process.
  std::vector<Gap> gaps;
  std::vector<BadAccess> bad_accesses;
  /// Each with the number of events that came before it.
  std::vector<std::pair<std::size_t, Ordering>> orderings;
  std::map<std::size_t, NanReplay> nan_replays;  ///< By the event.
  std::vector<TouchReplay> touch_replays;

 private:
  void add(ProgramRun given) { run = std::move(given); }
  void add(Memory memory);
  void add(const TextureObject& texture);
  void add(Kernel kernel);
  void add(Site site) { sites_.insert({site.id, std::move(site)}); }
  void add(const MemoryPiece& /*piece*/) { throw GarbledBytes(); }
  void add(Content content) { contents_.insert({content.hash, std::move(content)}); }
  void add(Event event);
  void add(ErrorCheck check);
  void add(Gap gap) { gaps.push_back(std::move(gap)); }
  void add(BadAccess access);
  void add(const Ordering& ordering) { orderings.emplace_back(events.size(), ordering); }
  void add(const NanReplay& replay);
  void add(const TouchReplay& replay) { touch_replays.push_back(replay); }
  void give_label(Id id, const std::string& noun);

  std::map<Id, Memory> memories_;
  std::map<Id, TextureObject> textures_;
  std::map<Id, Kernel> kernels_;
  std::map<Id, Signature> signatures_;
  std::map<Id, Site> sites_;
  std::map<Hash, Content> contents_;
  std::map<Id, std::string> labels_;
  /// A part of which nothing else is known goes by its pool and its offset there.
  std::map<Id, std::pair<Id, std::int64_t>> pool_places_;
  std::map<std::string, int> label_counts_;
  std::map<Id, std::vector<std::size_t>> users_;
  std::map<Id, std::size_t> ends_;
  std::map<int, std::size_t> last_failures_;  ///< By their codes.
  std::unordered_set<std::size_t> checked_;
  std::optional<FileReader> file_;
};

/// While a capture is open and its file is unchanged, this returns the same one. Throws InputError,
/// with the path in front of the cause.
std::shared_ptr<const Capture> open_capture(const std::string& path);

}  // namespace voxscope::capture
