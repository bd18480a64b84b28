// What can be looked at in a capture: a buffer, an array or a texture, before or after an event.
#pragma once

#include "capture/reading/shape.hpp"
#include "sampling/sampler.hpp"
#include "volume/volume.hpp"

namespace voxscope::capture {

struct Item {
  std::string name;       ///< "buffer 1", "buffer 1+512" or "texture 1"
  std::size_t event = 0;  ///< Around which it was saved.
  Use use;
  bool is_certain = true;
};

/// For an allocation or a texture's creation, which have nothing saved, it is the next or last
/// event's.
std::vector<Item> items_of(const Capture& capture, std::size_t event);

enum class Moment : std::uint8_t { before, after };
constexpr auto enum_names(Moment /*tag*/) { return name_list("before", "after"); }

/// "7/buffer-1/after", for --dataset.
std::string dataset_key(std::size_t event, const Item& item, Moment moment);
/// These three throw InputError.
std::pair<Item, Moment> find_dataset(const Capture& capture, const std::string& key);
Volume read_dataset(const Capture& capture, const std::string& key);
/// With any bytes for the whole of its memory.
Volume volume_of(const Capture& capture, const Item& item, std::shared_ptr<const Storage> bytes);
/// For one of bfloat16, which has come as float16 so far: the same values as float32.
Volume widened(Volume volume);

/// The kind of texture, and the descriptor that the program gave it.
Sampler sampler_of(const Capture& capture, const TextureObject& texture);

/// Those that the item's event made of its texture.
std::vector<TracedFetch> fetches_of(const Capture& capture, const Item& item);

}  // namespace voxscope::capture
