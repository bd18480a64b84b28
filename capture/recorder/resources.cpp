#include "capture/recorder/resources.hpp"

#include <algorithm>
#include <cstring>

namespace voxscope::capture {
namespace {

constexpr std::size_t most_stored = 16;
// Larger uploads are taken for plain data. Handles are small numbers, so they match more easily.
constexpr std::size_t largest_with_pointers = 1 << 16;
constexpr std::size_t largest_with_handles = 1 << 12;

std::uint64_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

}  // namespace

LiveMemory& Resources::add(Memory memory, std::vector<CUarray> arrays) {
  const Id id = memory.id = journal_->new_id();
  if (memory.address != 0 && memory.kind == MemoryKind::array) {
    by_handle_[memory.address] = {id, 0};
    for (std::size_t level = 0; level < arrays.size(); ++level)
      by_handle_[reinterpret_cast<std::uint64_t>(arrays[level])] = {id, level};
  } else if (memory.address != 0 && memory.pool == 0) {
    // What lay there has gone unseen, as a module's variables do.
    const std::uint64_t end = memory.address + static_cast<std::uint64_t>(memory.size);
    for (auto above = by_address_.lower_bound(end); above != by_address_.begin();) {
      const Memory& old = memories_.at(std::prev(above)->second).memory;
      if (old.address + static_cast<std::uint64_t>(old.size) <= memory.address) break;
      remove(old.id);
    }
    by_address_[memory.address] = id;
  }
  return memories_[id] = {.memory = std::move(memory),
                          .context = present_context(),
                          .arrays = std::move(arrays)};
}

Id Resources::add(TextureObject texture) {
  texture.id = journal_->new_id();
  if (is_writing_) journal_->write(texture);
  if (texture.handle == 0) return texture.id;
  const TextureKey key{texture.handle, texture.is_surface, present_context()};
  textures_[key] = texture;
  texture_keys_[texture.id] = key;
  return texture.id;
}

void Resources::remove(Id memory) {
  const auto node = memories_.extract(memory);
  if (!node) return;
  const LiveMemory& live = node.mapped();
  if (live.memory.kind == MemoryKind::array) {
    by_handle_.erase(live.memory.address);
    for (CUarray array : live.arrays) by_handle_.erase(reinterpret_cast<std::uint64_t>(array));
  } else if (live.memory.pool == 0) {
    by_address_.erase(live.memory.address);
  }
  holding_variables_.erase(memory);
}

Id Resources::remove_texture(std::uint64_t handle, bool is_surface) {
  const auto node = textures_.extract({handle, is_surface, present_context()});
  if (!node) return 0;
  texture_keys_.erase(node.mapped().id);
  return node.mapped().id;
}

const TextureObject* Resources::texture_with(Id id) const {
  const auto key = texture_keys_.find(id);
  const auto found = key == texture_keys_.end() ? textures_.end() : textures_.find(key->second);
  return found == textures_.end() ? nullptr : &found->second;
}

bool Resources::is_surface(Id texture) const {
  const TextureObject* found = texture_with(texture);
  return found != nullptr && found->is_surface;
}

std::vector<Record> Resources::unwritten_records(std::span<const Use> uses) {
  std::vector<Record> records;
  for (const Use& use : is_writing_ ? uses.first(0) : uses) {
    if (const LiveMemory* live = peek(use.memory); live != nullptr && !live->is_in_journal)
      records.emplace_back(live->memory);
    if (const TextureObject* texture = texture_with(use.texture)) records.emplace_back(*texture);
  }
  return records;
}

void Resources::remove_all_of(CUcontext context) {
  std::erase_if(textures_,
                [&](const auto& entry) { return get<CUcontext>(entry.first) == context; });
  for (auto next = memories_.begin(); next != memories_.end();) {
    const auto& [id, live] = *next++;
    if (live.context == context) remove(id);
  }
}

LiveMemory* Resources::written(LiveMemory* live) {
  if (is_writing_ && !std::exchange(live->is_in_journal, true)) journal_->write(live->memory);
  return live;
}

LiveMemory* Resources::peek(Id id) {
  const auto found = memories_.find(id);
  return found == memories_.end() ? nullptr : &found->second;
}

LiveMemory* Resources::find(Id id) {
  LiveMemory* live = peek(id);
  return live == nullptr ? nullptr : written(live);
}

LiveMemory* Resources::holding(std::uint64_t address) {
  const auto above = by_address_.upper_bound(address);
  if (above == by_address_.begin()) return nullptr;
  LiveMemory& live = memories_.at(std::prev(above)->second);
  return std::cmp_less(address - live.memory.address, live.memory.size) ? written(&live) : nullptr;
}

LiveMemory* Resources::array_with(const void* handle, std::int64_t* level) {
  const auto found = by_handle_.find(reinterpret_cast<std::uint64_t>(handle));
  if (found == by_handle_.end()) return nullptr;
  if (level != nullptr) *level = found->second.second;
  return find(found->second.first);
}

Side Resources::side_at(Side::Place place, std::uint64_t address) {
  Side side{.place = place, .address = address};
  if (const LiveMemory* live = holding(address)) {
    side.memory = live->memory.id;
    side.offset = static_cast<std::int64_t>(address - live->memory.address);
  }
  return side;
}

Side Resources::side_in(const void* array) {
  Side side{.place = Side::Place::array, .address = reinterpret_cast<std::uint64_t>(array)};
  if (const LiveMemory* live = array_with(array, &side.level)) side.memory = live->memory.id;
  return side;
}

void Resources::add_uses_of(std::uint64_t word, Use use, std::vector<Use>& uses) {
  if (const Side side = side_at(Side::Place::anywhere, word); side.memory != 0) {
    use.memory = side.memory;
    use.offset = side.offset;
    uses.push_back(use);
  }
  for (auto it = textures_.lower_bound({word, false, nullptr});
       it != textures_.end() && it->second.handle == word; ++it) {
    if (get<CUcontext>(it->first) != present_context()) continue;
    const TextureObject& texture = it->second;
    use.texture = texture.id;
    use.memory = texture.memory;
    use.offset = texture.offset;
    uses.push_back(use);
  }
}

void Resources::find_uses(std::string_view bytes, Use use, std::vector<Use>& uses) {
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    use.byte = static_cast<std::int64_t>(at);
    if (const std::uint64_t word = word_at(bytes, at); word != 0) add_uses_of(word, use, uses);
  }
}

std::vector<std::uint64_t> Resources::add_stored_uses(std::vector<Use>& uses) {
  std::set<std::uint64_t> words;
  std::set<std::uint64_t> handle_addresses;
  const auto take_from = [&](Id holder) {
    if (const LiveMemory* live = find(holder)) {
      words.insert(live->stored.begin(), live->stored.end());
      handle_addresses.insert(live->handle_addresses.begin(), live->handle_addresses.end());
    }
  };
  for (const Use& use : uses) take_from(use.memory);
  std::ranges::for_each(holding_variables_, take_from);
  for (const std::uint64_t word : words) add_uses_of(word, {.route = Use::Route::stored}, uses);
  return {handle_addresses.begin(), handle_addresses.end()};
}

void Resources::note_stored(LiveMemory& holder, std::int64_t offset, std::string_view bytes) {
  const std::uint64_t start = holder.memory.address + static_cast<std::uint64_t>(offset);
  std::set<std::uint64_t>& handles = holder.handle_addresses;
  handles.erase(handles.lower_bound(start), handles.lower_bound(start + bytes.size()));
  if (bytes.size() > largest_with_pointers) return;
  if (std::ssize(bytes) == holder.memory.size) holder.stored.clear();
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    const std::uint64_t word = word_at(bytes, at);
    const auto texture = textures_.lower_bound({word, false, nullptr});
    const bool is_handle = bytes.size() <= largest_with_handles && texture != textures_.end() &&
                           texture->second.handle == word;
    if (!is_handle && holding(word) == nullptr) continue;
    if (holder.stored.size() == most_stored && !holder.stored.contains(word))
      return journal_->note(Gap::Kind::reached_otherwise);
    holder.stored.insert(word);
    if (is_handle && handles.size() < largest_with_handles / 8) handles.insert(start + at);
    if (holder.memory.kind == MemoryKind::variable) holding_variables_.insert(holder.memory.id);
  }
}

}  // namespace voxscope::capture
