#pragma once

#include <cuda.h>

#include <map>
#include <set>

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
  bool is_in_journal = false;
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

  /// Once the list of events is full, nothing more goes into the journal.
  void stop_writing() { is_writing_ = false; }

 private:
  struct LiveTexture {
    TextureObject texture;
    CUcontext context;
  };

  LiveMemory* written(LiveMemory* live);
  void add_uses_of(std::uint64_t word, Use use, std::vector<Use>& uses);

  Journal* journal_;
  bool is_writing_ = true;
  std::map<Id, LiveMemory> memories_;
  std::map<std::uint64_t, Id> by_address_;
  std::map<std::uint64_t, std::pair<Id, std::int64_t>> by_handle_;  ///< With the level.
  std::map<std::pair<std::uint64_t, bool>, LiveTexture> textures_;
  std::set<Id> holding_variables_;
};

}  // namespace voxscope::capture
