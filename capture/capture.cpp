#include "capture/capture.hpp"

#include <algorithm>
#include <mutex>

#include "base/embedded_file.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "capture/reading/boxes.hpp"
#include "capture/reading/operation.hpp"

namespace voxscope {
std::span<const EmbeddedFile> embedded_captures();
}

namespace voxscope::capture {
namespace {

/// No memory is larger.
constexpr double most_bytes = 0x1p48;

template <class T>
const T& found_in(const std::map<Id, T>& table, Id id) {
  static const T none{};
  const auto found = table.find(id);
  return found == table.end() ? none : found->second;
}

void require(bool is_sound) {
  if (!is_sound) throw GarbledBytes();
}

void require_sizes(std::initializer_list<std::int64_t> sizes, const Int3& more = {}) {
  const auto is_size = [](std::int64_t size) { return size >= 0 && size <= largest_size; };
  require(std::ranges::all_of(sizes, is_size) && std::ranges::all_of(more, is_size));
}

/// Without overflow. A factor of 0 counts as 1.
double rough_product(std::initializer_list<std::int64_t> factors) {
  double product = 1;
  for (const std::int64_t factor : factors)
    product *= static_cast<double>(std::max<std::int64_t>(factor, 1));
  return product;
}

void require_sound(const TexelFormat& format) {
  require(format.channels >= 0 && format.channels <= 4);
}

void require_sound(const ArrayLayout& array) {
  require(array.lengths.size() == array.strides.size());
  double count = 1;
  double span = 0;
  for (std::size_t axis = 0; axis < array.lengths.size(); ++axis) {
    require_sizes({array.lengths[axis], array.strides[axis]});
    count *= rough_product({array.lengths[axis]});
    span += array.lengths[axis] > 1 ? rough_product({array.lengths[axis], array.strides[axis]}) : 0;
  }
  require(count < 0x1p62 && span < most_bytes);
}

/// What CUDA refused may have any size. What it did must fit.
void require_sound(const Side& side, const Int3& extent, const Memory& memory, bool was_done) {
  require_sizes({side.offset, side.level, side.pitch, side.rows}, side.origin);
  require_sizes({}, extent);
  require(side.level < std::max<std::int64_t>(memory.levels, 1) && side.offset <= memory.size);
  if (!was_done) return;
  const ByteBox whole =
      memory.kind == MemoryKind::array ? level_box(memory, side.level) : ByteBox{};
  const std::int64_t pitch = std::max({side.pitch, whole.pitch, extent[0]});
  const std::int64_t rows = std::max({side.rows, whole.extent[1], side.origin[1] + extent[1]});
  require(rough_product({pitch + side.origin[0], rows, side.origin[2] + extent[2]}) < 0x1p62);
}

std::shared_ptr<const Storage> example_file() {
  const std::string_view bytes = embedded_captures()[0].content;
  const auto file = allocate(std::ssize(bytes));
  bytes.copy(reinterpret_cast<char*>(file->data()), bytes.size());
  return file;
}

}  // namespace

bool is_capture_path(const Path& path) {
  return path == example_path || lower_case(path.extension().native()) == ".vxcap";
}

Capture::Capture(std::shared_ptr<const Storage> file) {
  file_.emplace(std::move(file), [this](Record record) {
    std::visit([this](auto& it) { add(std::move(it)); }, record);
  });
}

void Capture::give_label(Id id, const std::string& noun) {
  if (!labels_.contains(id)) labels_[id] = fmt::format("{} {}", noun, ++label_counts_[noun]);
}

void Capture::add(Memory memory) {
  require_sizes({memory.size, memory.pitch, memory.levels}, memory.extent);
  require_sound(memory.format);
  require(memory.id != 0 && memory.levels <= 32);
  require_sound(memory.array);
  const auto [width, height, depth] = memory.extent;
  if (memory.address != 0) {
    require(rough_product({memory.size}) < most_bytes &&
            rough_product({std::max(width, memory.pitch), height, depth}) < most_bytes);
    require(memory.pitch == 0 ||
            (width <= memory.pitch && memory.pitch * height * depth <= memory.size));
    if (memory.kind == MemoryKind::variable) {
      labels_[memory.id] = "variable " + memory.name;
    } else if (memory.array.type == scratch_type) {
      give_label(memory.id, "scratch");
    } else if (!memory.array.type.empty()) {
      give_label(memory.id, "tensor");
    } else if (memories_.contains(memory.pool)) {
      const auto offset =
          static_cast<std::int64_t>(memory.address - this->memory(memory.pool).address);
      require_sizes({offset});
      pool_places_[memory.id] = {memory.pool, offset};
    } else {
      give_label(memory.id, memory.kind == MemoryKind::array ? "array" : "buffer");
    }
  }
  memories_.insert({memory.id, std::move(memory)});
}

void Capture::add(const TextureObject& texture) {
  require_sizes({texture.level, texture.offset, texture.pitch}, texture.extent);
  require_sound(texture.format);
  const Memory& under = memory(texture.memory);
  require(texture.id != 0 && (under.id == 0 || under.address != 0) &&
          texture.level < std::max<std::int64_t>(under.levels, 1));
  if (texture.handle != 0) {
    const auto [width, height, depth] = texture.extent;
    require(rough_product({std::max(width, texture.pitch), height, depth}) < most_bytes);
    give_label(texture.id, texture.is_surface ? "surface" : "texture");
  }
  textures_.try_emplace(texture.id, texture);
}

void Capture::add(Kernel kernel) {
  for (const Kernel::Parameter& parameter : kernel.parameters)
    require_sizes({parameter.offset, parameter.size});
  require(kernel.id != 0);
  signatures_.insert({kernel.id, {operation_of(kernel.name), parameter_types(kernel.name)}});
  kernels_.insert({kernel.id, std::move(kernel)});
}

void Capture::add(Event event) {
  const auto require_side = [&](const Side& side, const Int3& extent) {
    require(side.memory == 0 || memory(side.memory).address != 0);
    require_sound(side, extent, memory(side.memory), !event.refusal);
  };
  if (const Copy* copy = event.as<Copy>()) {
    require_side(copy->from, copy->extent);
    require_side(copy->to, copy->extent);
    const Unwritten& left = copy->unwritten;
    require_sizes({left.bytes, left.out_of, left.first, left.runs, left.longest_run});
    require(left.bytes <= left.out_of && left.runs <= left.bytes &&
            (left.bytes == 0 || event.ran()));
  }
  if (const Fill* fill = event.as<Fill>()) require_side(fill->to, fill->extent);
  const KernelLaunch* launch = event.as<KernelLaunch>();
  const std::vector<Kernel::Parameter>& parameters = kernel(launch ? launch->kernel : 0).parameters;
  if (launch != nullptr) {
    require(kernel(launch->kernel).id != 0);
    for (const Int3& sizes : {launch->grid, launch->block, launch->cluster}) {
      require_sizes({launch->shared_bytes}, sizes);
      require(std::ranges::max(sizes) <= UINT32_MAX);
    }
    require(event.refusal ||
            rough_product({launch->block[0], launch->block[1], launch->block[2]}) <= 0x1p16);
    for (const Kernel::Parameter& parameter : parameters)
      require(parameter.offset + parameter.size <= std::ssize(launch->arguments));
    for (const TracedFetch& fetch : launch->fetches)
      require(fetch.width >= 1 && fetch.width <= 4 && fetch.result.size() <= 16);
  }
  for (const Use& use : event.uses) {
    require_sizes({use.argument, use.byte, use.offset});
    require(use.memory == 0 || memory(use.memory).address != 0);
    require(use.offset <= memory(use.memory).size &&
            (use.texture == 0 ||
             (texture(use.texture).handle != 0 && texture(use.texture).memory == use.memory)));
    require(use.route != Use::Route::argument ||
            (use.argument < std::ssize(parameters) &&
             use.byte + 8 <= parameters[static_cast<std::size_t>(use.argument)].size));
    std::vector<std::size_t>& users = users_[use.memory];
    if (users.empty() || users.back() != events.size()) users.push_back(events.size());
  }
  if (const auto* it = event.as<Release>(); it && !event.refusal) ends_[it->memory] = events.size();
  if (const auto* it = event.as<TextureDestruction>()) ends_[it->texture] = events.size();
  if (const auto& failure = event.failure()) last_failures_[failure->code] = events.size();
  events.push_back(std::move(event));
}

void Capture::add(ErrorCheck check) {
  const auto failure = last_failures_.find(check.code);
  if (failure != last_failures_.end()) checked_.insert(failure->second);
}

void Capture::add(BadAccess access) {
  require(access.event < events.size() && events[access.event].as<KernelLaunch>() != nullptr &&
          (access.memory == 0 ||
           std::ranges::count(events[access.event].uses, access.memory, &Use::memory) > 0) &&
          access.threads.size() == (access.kind == BadAccess::Kind::race ? 2 : 1) &&
          access.offset > -largest_size && access.offset < largest_size);
  bad_accesses.push_back(std::move(access));
}

void Capture::add(const NanReplay& replay) {
  require(replay.event < events.size() &&
          (replay.memory == 0 ||
           std::ranges::count(events[replay.event].uses, replay.memory, &Use::memory) > 0));
  require_sizes({replay.offset, replay.count});
  nan_replays[replay.event] = replay;
}

const Memory& Capture::memory(Id id) const { return found_in(memories_, id); }
const TextureObject& Capture::texture(Id id) const { return found_in(textures_, id); }
const Kernel& Capture::kernel(Id id) const { return found_in(kernels_, id); }
const Signature& Capture::signature(Id kernel) const { return found_in(signatures_, kernel); }
const Site& Capture::site(Id id) const { return found_in(sites_, id); }

std::string Capture::label(Id id, std::int64_t offset) const {
  if (pool_places_.contains(id)) {
    offset += pool_places_.at(id).second;
    id = pool_places_.at(id).first;
  }
  if (!labels_.contains(id)) return "memory that is not followed";
  return offset == 0 ? labels_.at(id) : fmt::format("{}+{}", labels_.at(id), offset);
}

std::span<const std::size_t> Capture::events_using(Id memory) const {
  return found_in(users_, memory);
}

std::optional<std::size_t> Capture::end_of(Id id) const {
  return id != 0 && ends_.contains(id) ? std::optional(ends_.at(id)) : std::nullopt;
}

bool Capture::has_gap(Gap::Kind kind) const {
  return std::ranges::count(gaps, kind, &Gap::kind) > 0;
}

const Content& Capture::content(Hash hash) const {
  if (!contents_.contains(hash)) refuse("it is damaged: the content of some memory is missing");
  return contents_.at(hash);
}

std::shared_ptr<const Capture> open_capture(const std::string& path) try {
  struct Opened {
    FileStamp stamp;
    std::weak_ptr<const Capture> capture;
  };
  static std::mutex mutex;
  static std::map<std::string, Opened> opened;
  const FileStamp stamp = stamp_of(path);
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(opened, [](const auto& entry) { return entry.second.capture.expired(); });
    if (auto known = opened[path].capture.lock(); known && opened[path].stamp == stamp)
      return known;
  }
  auto capture =
      std::make_shared<const Capture>(path == example_path ? example_file() : map_file(path));
  const std::scoped_lock lock(mutex);
  opened[path] = {stamp, capture};
  return capture;
} catch (const InputError& error) {
  refuse_file(path, "{}", error.what());
}

}  // namespace voxscope::capture
