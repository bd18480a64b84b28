#include "capture/reading/items.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"

namespace voxscope::capture {
namespace {

Item item_of(const Capture& capture, std::size_t event, const Use& use) {
  return {
      .name = use.texture != 0 ? capture.label(use.texture) : capture.label(use.memory, use.offset),
      .event = event,
      .use = use};
}

/// The last time that any of some memory was saved, before an event.
std::vector<Item> last_saved(const Capture& capture, Id memory, Id texture, std::size_t limit) {
  for (const std::size_t event : capture.events_using(memory) | std::views::reverse) {
    for (Use use : capture.events[event].uses) {
      if (event > limit || use.memory != memory || use.after == 0) continue;
      if (texture != 0)
        std::tie(use.before, use.unmarked_before) = std::pair(use.after, use.unmarked_after);
      use.texture = texture;
      use.offset = capture.texture(texture).offset;
      return {item_of(capture, event, use)};
    }
  }
  return {};
}

/// A call that was refused changed nothing, so its memory is as the next event finds it.
Use left_by_refusal(const Capture& capture, std::size_t event, Use use) {
  for (const std::size_t next : capture.events_using(use.memory)) {
    if (next < event || use.before != 0) continue;
    const Use& later = *std::ranges::find(capture.events[next].uses, use.memory, &Use::memory);
    use.before = later.before;
    use.unmarked_before = later.unmarked_before;
    if (!capture.events[next].refusal) break;
  }
  use.after = use.before;
  use.unmarked_after = use.unmarked_before;
  return use;
}

std::vector<Item> items_of_texture(const Capture& capture, const TextureObject& texture) {
  if (texture.handle == 0) return {};
  for (const std::size_t event : capture.events_using(texture.memory)) {
    for (const Use& use : capture.events[event].uses) {
      if (use.texture == texture.id && use.before != 0 &&
          CallArguments(capture, capture.events[event]).certainty_of(use) != Certainty::no)
        return {item_of(capture, event, use)};
    }
  }
  return last_saved(capture, texture.memory, texture.id,
                    capture.end_of(texture.id).value_or(capture.events.size()));
}

TextureKind kind_of(const TextureObject& texture, const Memory& array) {
  if (texture.backing == Backing::linear) return TextureKind::linear;
  if (texture.backing == Backing::pitched) return TextureKind::pitch_2d;
  const bool has_rows = array.extent[1] > 0;
  const bool has_slices = array.extent[2] > 0;
  if (array.is_layered || array.is_cube_map)
    return has_rows ? TextureKind::layered_2d : TextureKind::layered_1d;
  if (texture.backing == Backing::mipmapped_array && has_rows)
    return has_slices ? TextureKind::mipmapped_3d : TextureKind::mipmapped_2d;
  if (has_slices) return TextureKind::array_3d;
  return has_rows ? TextureKind::array_2d : TextureKind::array_1d;
}

}  // namespace

Volume volume_of(const Capture& capture, const Item& item, std::shared_ptr<const Storage> bytes) {
  const Memory& memory = capture.memory(item.use.memory);
  const TextureObject& texture = capture.texture(item.use.texture);
  const Shape shape = shape_of(capture, item.event, item.use);
  Volume volume{.name = item.name,
                .storage = std::move(bytes),
                .layout = shape.layout,
                .meaning = shape.layout.components > 1 ? Meaning::parts : Meaning::unknown,
                .layout_origin = shape.origin_text()};
  if (texture.backing == Backing::mipmapped_array && memory.kind == MemoryKind::array) {
    volume.coarser_levels.emplace();
    for (std::int64_t level = 1; level < memory.levels; ++level) {
      const Layout& layout = volume.coarser_levels->emplace_back(level_layout(memory, level));
      if (layout.offset + span_bytes(layout) > memory.size)
        refuse("it is damaged: a level is missing");
    }
  }
  if (!texture.is_modelled) volume.notices.warn(Code::texture, "{}", unmodelled_texture_notice);
  return volume;
}

Volume widened(Volume volume) {
  const auto widen = [](const Storage& narrow, const auto& word_for) {
    auto wide = allocate(2 * narrow.size());
    const auto* halves = reinterpret_cast<const std::uint16_t*>(narrow.data());
    for (std::int64_t i = 0; i < narrow.size() / 2; ++i)
      reinterpret_cast<std::uint32_t*>(wide->data())[i] = word_for(halves, i);
    return wide;
  };
  if (volume.marked) {
    volume.marked = widen(*volume.marked, [](const std::uint16_t* halves, std::int64_t i) {
      return (halves[i & ~1] | std::uint32_t{halves[i | 1]} << 16) == marker ? marker : 0;
    });
  }
  volume.storage = widen(*volume.storage, [](const std::uint16_t* halves, std::int64_t i) {
    return std::uint32_t{halves[i]} << 16;
  });
  Layout& layout = volume.layout;
  layout.dtype = DType::float32;
  for (std::int64_t* bytes : {&layout.offset, layout.stride.data(), &layout.stride[1],
                              &layout.stride[2], &layout.frame_stride, &layout.component_stride})
    *bytes *= 2;
  return volume;
}

std::vector<Item> items_of(const Capture& capture, std::size_t event) {
  const Event& it = capture.events[event];
  if (const auto* made = it.as<TextureCreation>())
    return items_of_texture(capture, capture.texture(made->texture));
  if (const auto* ended = it.as<TextureDestruction>())
    return items_of_texture(capture, capture.texture(ended->texture));
  if (const auto* made = it.as<Allocation>())
    return last_saved(capture, made->memory, 0, capture.events.size());
  if (const auto* freed = it.as<Release>()) return last_saved(capture, freed->memory, 0, event);
  std::vector<Item> items;
  const CallArguments arguments(capture, it);
  for (const Use* use : arguments.uses()) {
    items.push_back(
        item_of(capture, event, it.refusal ? left_by_refusal(capture, event, *use) : *use));
    items.back().is_certain = arguments.certainty_of(*use) == Certainty::yes;
  }
  return items;
}

std::string dataset_key(std::size_t event, const Item& item, Moment moment) {
  std::string name = item.name;
  std::ranges::replace(name, ' ', '-');
  return fmt::format("{}/{}/{}", event, name, name_of(moment));
}

std::pair<Item, Moment> find_dataset(const Capture& capture, const std::string& key) {
  const auto event = parse_number<std::size_t>(key.substr(0, key.find('/')));
  if (!event || *event >= capture.events.size())
    refuse(
        "it is a capture. `voxscope report` lists its events, and --dataset takes one's buffer or "
        "texture, such as 7/buffer-1/after");
  std::string others;
  for (const Item& item : items_of(capture, *event)) {
    for (const Moment moment : all_values<Moment>()) {
      if (dataset_key(*event, item, moment) == key) return {item, moment};
      others += " " + dataset_key(*event, item, moment);
    }
  }
  refuse("it has no dataset {}. Event {} has{}", excerpt(key), *event,
         others.empty() ? " none" : others);
}

Volume read_dataset(const Capture& capture, const std::string& key) {
  const auto [item, moment] = find_dataset(capture, key);
  const Hash content = moment == Moment::before ? item.use.before : item.use.after;
  const Hash real = moment == Moment::before ? item.use.real_before() : item.use.real_after();
  if (content == 0) refuse("{} was not saved {} event {}", item.name, name_of(moment), item.event);
  const Memory& memory = capture.memory(item.use.memory);
  const auto bytes_of = [&](Hash hash) {
    const auto bytes = allocate(memory.size);
    read_into(bytes->data(), capture, hash, {0, memory.size});
    return bytes;
  };
  Volume volume = volume_of(capture, item, bytes_of(real));
  volume.name += fmt::format(", {} event {}", name_of(moment), item.event);
  if (real != content) {
    volume.marked = bytes_of(content);
  } else if (memory.is_marked && capture.run.settings.marks) {
    volume.marked = volume.storage;
  }
  return shape_of(capture, item.event, item.use).is_bfloat16 ? widened(std::move(volume)) : volume;
}

Sampler sampler_of(const Capture& capture, const TextureObject& texture) {
  const Descriptor& given = texture.descriptor;
  Sampler sampler{.filter = given.filter,
                  .address = given.address,
                  .normalized = given.normalized,
                  .read_mode = given.read_mode,
                  .border = given.border,
                  .kind = kind_of(texture, capture.memory(texture.memory)),
                  .channels = std::max(static_cast<int>(texture.format.channels), 1),
                  .mip = {.filter = given.mip_filter,
                          .bias = given.mip_bias,
                          .min_level = given.min_level,
                          .max_level = given.max_level}};
  std::ranges::copy(given.other_borders, sampler.other_borders.begin());
  if (texture.backing == Backing::pitched && texture.pitch > 0) sampler.pitch = texture.pitch;
  return sampler;
}

std::vector<TracedFetch> fetches_of(const Capture& capture, const Item& item) {
  const KernelLaunch* launch = capture.events[item.event].as<KernelLaunch>();
  const TextureObject& texture = capture.texture(item.use.texture);
  std::vector<TracedFetch> fetches;
  if (launch == nullptr || texture.handle == 0 || texture.is_surface) return fetches;
  std::ranges::copy_if(launch->fetches, std::back_inserter(fetches),
                       [&](const TracedFetch& fetch) { return fetch.handle == texture.handle; });
  return fetches;
}

}  // namespace voxscope::capture
