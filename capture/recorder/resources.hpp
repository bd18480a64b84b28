#pragma once

#include <map>
#include <set>

#include "capture/reading/number_formats.hpp"
#include "capture/recorder/driver.hpp"
#include "capture/recorder/journal.hpp"

namespace voxscope::capture {

struct LiveMemory {
  Memory memory;
  CUcontext context = nullptr;
  std::vector<CUarray> arrays;  ///< One for each level.
  /// The pointers and handles that were copied into it.
  std::set<std::uint64_t> stored;
  std::set<std::uint64_t> handle_addresses;  ///< Where those handles lie.
  std::int64_t awaited_copies = 0;
  bool is_being_freed = false;
  /// The driver has mapped it but takes it for free, so only a kernel may touch it.
  bool is_of_graph = false;
  bool is_in_journal = false;
  Numbers numbers = Numbers::unknown;  ///< As the latest launch with types took it.
  bool is_pool = false;                ///< A framework has told of an array in it.
  std::uint64_t handed_out_until = 0;
  std::uint64_t newest_block = 0;  ///< If no array has been put there yet.
};

/// The memory, textures and surfaces that the program has at present. Each goes into the journal
/// when an event first refers to it.
class Resources {
 public:
  explicit Resources(Journal& journal) : journal_(&journal) {}

  /// An array is known by its handle, in `address`. One that CUDA refused has none.
  LiveMemory& add(Memory memory, std::vector<CUarray> arrays = {});
  Id add(TextureObject texture);
  void remove(Id memory);
  /// Returns its id, or 0.
  Id remove_texture(std::uint64_t handle, bool is_surface);
  void remove_all_of(CUcontext context);

  /// Null where there is none.
  LiveMemory* find(Id id);
  /// Without putting it into the journal.
  LiveMemory* peek(Id id);
  [[nodiscard]] bool is_surface(Id texture) const;
  LiveMemory* holding(std::uint64_t address);
  /// For an array, a mipmapped one, or one of its levels.
  LiveMemory* array_with(const void* handle, std::int64_t* level = nullptr);
  Side side_at(Side::Place place, std::uint64_t address);
  Side side_in(const void* array);

  /// Adds a use for each 8-byte word that is a pointer into memory, or a texture's handle.
  void find_uses(std::string_view bytes, Use use, std::vector<Use>& uses);
  /// And one for each that has been stored in that memory, or in a variable.
  /// Returns the addresses of the stored handles.
  std::vector<std::uint64_t> add_stored_uses(std::vector<Use>& uses);
  /// The bytes have been copied to this offset.
  void note_stored(LiveMemory& holder, std::int64_t offset, std::string_view bytes);

  /// What these refer to, and the journal lacks because the list is full.
  std::vector<Record> unwritten_records(std::span<const Use> uses);

  /// Once the list of events is full, nothing more goes into the journal.
  void stop_writing() { is_writing_ = false; }

 private:
  /// Handles are unique only within a context.
  using TextureKey = std::tuple<std::uint64_t, bool, CUcontext>;  // The bool: it is a surface.

  [[nodiscard]] const TextureObject* texture_with(Id id) const;

  LiveMemory* written(LiveMemory* live);
  void add_uses_of(std::uint64_t word, Use use, std::vector<Use>& uses);

  Journal* journal_;
  bool is_writing_ = true;
  std::map<Id, LiveMemory> memories_;
  std::map<std::uint64_t, Id> by_address_;
  std::map<std::uint64_t, std::pair<Id, std::int64_t>> by_handle_;  ///< With the level.
  std::map<TextureKey, TextureObject> textures_;
  std::map<Id, TextureKey> texture_keys_;
  std::set<Id> holding_variables_;
};

}  // namespace voxscope::capture
