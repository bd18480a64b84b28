#pragma once

#include "capture/findings/findings.hpp"
#include "capture/reading/boxes.hpp"
#include "scene/files/documents.hpp"
#include "tests/support/support.hpp"

namespace voxscope::test::story {

using namespace capture;
using Words = std::vector<std::uint32_t>;

inline constexpr std::uint32_t one = 0x3F800000;
inline constexpr std::uint32_t gpu_nan = 0x7FFFFFFF;

/// Plays the recorder, for a program with buffers of 32-bit words.
class Story {
 public:
  struct Buffer {
    Memory memory;
    Words words;
  };

  /// Addresses differ from run to run.
  explicit Story(std::uint64_t base = 0) : base_(base) {}

  [[nodiscard]] std::uint64_t address_of(Id id) const { return base_ + (id << 32); }

  Id allocate(const Words& words, MemoryKind kind = MemoryKind::device,
              const ArrayLayout& array = {}) {
    const Id id = ++ids_;
    buffers_[id] = {{.id = id,
                     .kind = kind,
                     .address = address_of(id),
                     .size = 4 * std::ssize(words),
                     .is_marked = true,
                     .array = array},
                    words};
    file_.add(buffers_[id].memory);
    add({.call = "cudaMalloc", .details = Allocation{id}});
    return id;
  }

  /// Its arguments are the buffers and then the numbers. It leaves `result` in the last buffer. One
  /// that is given twice is passed as its two halves.
  void launch(const std::string& name, const Int3& grid, const Int3& block,
              const std::vector<Id>& buffers, const Words& result,
              const std::vector<std::int32_t>& numbers = {}) {
    const auto [known, is_new] = kernels_.try_emplace(name, ids_ + 1);
    Kernel kernel{.id = is_new ? ++ids_ : known->second, .name = name};
    KernelLaunch details{.kernel = kernel.id, .grid = grid, .block = block};
    Event event{.call = "cudaLaunchKernel", .was_awaited = is_saving};
    for (const Id id : buffers) {
      const std::int64_t offset =
          std::ranges::count(event.uses, id, &Use::memory) * buffers_[id].memory.size / 2;
      event.uses.push_back(
          {.argument = std::ssize(event.uses), .memory = id, .offset = offset, .before = save(id)});
      kernel.parameters.push_back({std::ssize(details.arguments), 8});
      details.arguments +=
          bytes_of(std::vector{address_of(id) + static_cast<std::uint64_t>(offset)});
    }
    buffers_[buffers.back()].words = result;
    for (Use& use : event.uses) use.after = save(use.memory);
    for (const std::int32_t number : numbers) {
      kernel.parameters.push_back({std::ssize(details.arguments), 4});
      details.arguments += bytes_of(std::vector{number});
    }
    if (is_new) file_.add(kernel);
    event.details = details;
    add(event);
  }

  void copy_back(Id id) {
    const Buffer& buffer = buffers_[id];
    const capture::ByteBox box{.extent = {buffer.memory.size, 1, 1}};
    add({.call = "cudaMemcpy",
         .details =
             Copy{.from = {.place = Side::Place::device, .address = address_of(id), .memory = id},
                  .to = {.place = Side::Place::host, .address = 1},
                  .extent = box.extent,
                  .unwritten = find_unwritten(
                      buffer.memory, box, std::as_bytes(std::span(buffer.words)).data(), box, 4)},
         .uses =
             {{.route = Use::Route::source, .memory = id, .before = save(id), .after = save(id)}},
         .was_awaited = true});
  }

  /// A launch that fetches from a 2D texture with a linear filter, at each pair of these.
  void sample(const Int3& extent, bool is_normalized, const std::vector<float>& xs,
              const std::vector<float>& ys) {
    const Memory array{.id = ++ids_,
                       .kind = MemoryKind::array,
                       .address = 1,
                       .size = 4 * voxel_count(extent),
                       .extent = {extent[0], extent[1], 0},
                       .format = {TexelType::float32}};
    const TextureObject texture{
        .id = ++ids_,
        .handle = 1,
        .memory = array.id,
        .format = array.format,
        .extent = extent,
        .descriptor = {.filter = Filter::linear, .normalized = is_normalized}};
    KernelLaunch details{.kernel = ++ids_, .arguments = std::string(8, 0)};
    for (const float x : xs) {
      for (const float y : ys)
        details.fetches.push_back(
            {.handle = 1, .function = TextureKind::array_2d, .arguments = {x, y}, .width = 4});
    }
    file_.add(array);
    file_.add(texture);
    file_.add(Kernel{.id = details.kernel, .name = "k", .parameters = {{0, 8}}});
    add({.details = details, .uses = {{.memory = array.id, .texture = texture.id}}});
  }

  void add(Event event) { file_.add(std::move(event)); }
  void add_record(capture::Record record) { file_.add(std::move(record)); }

  std::string write() { return folder_.write("a.vxcap", std::move(file_).finish()); }
  Capture finish() { return Capture(map_file(write())); }

  /// "level kind: text"
  std::vector<std::string> findings() {
    Progress progress;
    std::vector<std::string> all;
    for (const Finding& it : examine(finish(), progress).findings) {
      if (!it.lesson.empty()) lesson_named(it.lesson);
      all.push_back(fmt::format("{} {}: {}", name_of(it.level), name_of(it.kind), it.text));
    }
    return all;
  }

  bool is_saving = true;

 private:
  Hash save(Id id) {
    if (!is_saving) return 0;
    const std::string bytes = bytes_of(buffers_[id].words);
    Content content{.hash = std::hash<std::string>()(bytes)};
    for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
      const std::string piece = bytes.substr(at, piece_size);
      file_.add(MemoryPiece{content.pieces.emplace_back(std::hash<std::string>()(piece)), piece});
    }
    file_.add(content);
    return content.hash;
  }

  std::uint64_t base_;
  std::map<std::string, Id> kernels_;
  Folder folder_;
  FileWriter file_;
  Id ids_ = 0;
  std::map<Id, Buffer> buffers_;
};

}  // namespace voxscope::test::story
