#include "session/replay/replay_work.hpp"

#include <fmt/ranges.h>

#include "replay/checks/strays.hpp"
#include "replay/own_kernel.hpp"
#include "replay/recompiled.hpp"
#include "sampling/explain/advice.hpp"
#include "scene/space.hpp"

namespace voxscope {
namespace {

constexpr std::size_t most_writers_listed = 8;
constexpr std::size_t most_reads_listed = 32;

std::size_t index_in(const replay::SavedLaunch& launch, const std::optional<capture::Item>& item) {
  const std::optional<std::size_t> index =
      launch.index_of(item ? item->use.memory : replay::volume_output);
  if (!index) refuse("that memory was not saved");
  return *index;
}

/// Rows go on before the first slice and after the last, as they do in memory.
dvec3 position_outside(const Layout& layout, std::int64_t offset) {
  const std::int64_t row_size =
      layout.dims[1] * layout.dims[2] > 1 ? layout.stride[1] : layout.dims[0] * layout.stride[0];
  const std::int64_t from_start = offset - layout.offset;
  const std::int64_t row = (from_start - (from_start < 0 ? row_size - 1 : 0)) / row_size;
  const std::int64_t slice = row < 0 ? 0 : layout.dims[2] - 1;
  return dvec3(0.5) + to_vec(Int3{(from_start - row * row_size) / layout.stride[0],
                                  row - slice * layout.dims[1], slice});
}

}  // namespace

bool ReplayEdits::operator==(const ReplayEdits& other) const {
  // By their bits, or a border of NaN would always seem to have been edited.
  const auto is_same = [](const auto& a, const auto& b) {
    return same_descriptor(requested_descriptor(a.second, TexelType::uint8),
                           requested_descriptor(b.second, TexelType::uint8));
  };
  const auto rest_of = [](const ReplayEdits& it) {
    return std::tie(it.launch, it.shared_bytes, it.arguments, it.source, it.source_revision,
                    it.shows_writes);
  };
  return std::ranges::equal(samplers, other.samplers, is_same) && rest_of(*this) == rest_of(other);
}

Int3 ReplaySubject::extent() const {
  if (!capture) return view.dims();
  const auto& launch = *capture->events[event].as<capture::KernelLaunch>();
  return nearest_valid({launch.grid, launch.block}, {}).span();
}

const replay::SavedLaunchPtr& ReplayWork::launch_for(const ReplayEdits& edits,
                                                     const Progress& progress) {
  if (!original_)
    original_ = std::make_shared<replay::SavedLaunch>(
        subject_.capture
            ? prepared_launch(subject_.capture, subject_.event, process_->replayer, progress)
            : replay::launch_on(subject_.view));
  if (edits.source.empty()) return original_;
  if (const std::pair wanted(edits.source, edits.source_revision); wanted != recompiled_from_) {
    recompiled_ = std::make_shared<replay::SavedLaunch>(
        recompiled(*original_, edits.source, process_->replayer, progress));
    recompiled_from_ = wanted;
  }
  return recompiled_;
}

replay::KernelCall ReplayWork::call_for(const ReplayEdits& edits,
                                        const replay::SavedLaunch& launch) const {
  replay::KernelCall call = launch.call;
  const Launch sizes = edits.launch.over(subject_.extent());
  require_valid(sizes, {});
  call.grid = sizes.grid;
  call.block = sizes.block;
  call.shared_bytes = edits.shared_bytes;
  call.descriptors.clear();
  for (const capture::TextureObject& texture : launch.textures) {
    const auto edited = edits.samplers.find(texture.id);
    call.descriptors.push_back(
        edited == edits.samplers.end() || !texture.format.type
            ? texture.descriptor
            : replay::descriptor_for(accepted(edited->second, *texture.format.type), texture));
  }
  call.arguments =
      subject_.capture
          ? replay::edited_arguments(*subject_.capture, subject_.event, edits.arguments)
          : replay::arguments_for(subject_.view.dims(), call.descriptors[0].normalized);
  return call;
}

const Volume& ReplayWork::look_of(const std::optional<capture::Item>& item) {
  const std::string name = item ? item->name : "";
  if (!looks_.contains(name)) {
    looks_[name] = item ? volume_of(*subject_.capture, *item, nullptr)
                        : Volume{.name = "out",
                                 .layout = packed_layout(subject_.view.dims(), DType::float32),
                                 .geometry = subject_.geometry};
  }
  return looks_[name];
}

ReplayResult ReplayWork::run(const ReplayEdits& edits, const std::optional<capture::Item>& shown,
                             Backend* gpu, const Progress& progress) {
  const std::scoped_lock lock(process_->mutex);
  replay::Replayer& replayer = process_->replayer;
  ReplayResult result;
  try {
    const replay::SavedLaunchPtr& launch = launch_for(edits, progress);
    if (subject_.capture && !why_unfaithful_ && edits.source.empty()) {
      const bool has_failed = subject_.capture->events[subject_.event].failure().has_value();
      why_unfaithful_ = why_unfaithful(
          *subject_.capture, subject_.event, *launch,
          has_failed ? replay::Outcome()
                     : replayer.run(launch, launch->call, all_results(*launch), progress));
    }
    result.why_unfaithful = why_unfaithful_.value_or("");
    const replay::KernelCall call = call_for(edits, *launch);
    if (subject_.capture)
      result.fix = fix_text(*subject_.capture, subject_.event, *launch, call, edits.arguments);
    if (subject_.capture && !shown) return result;

    Volume volume = look_of(shown);
    const std::size_t index = index_in(*launch, shown);
    replay::Wanted wanted{.results = {index}, .gpu = gpu};
    if (edits.shows_writes && launch->memories[index].memory.kind != capture::MemoryKind::array)
      wanted.tracing = {.logged = decltype(replay::Tracing::logged)(launch->memories.size()),
                        .counted = index,
                        .counted_value_size = size_of(volume.layout.dtype)};
    const replay::Outcome outcome = replayer.run(launch, call, wanted, progress);
    if (!outcome.failure.empty()) refuse("{}", outcome.failure);
    for (const replay::Access& stray : outcome.trace.strays) {
      const auto place = place_of_stray(*launch, outcome.trace, stray);
      if (place && place->memory == index && place->distance < replay::stray_reach)
        result.strays.push_back(position_outside(volume.layout, place->offset));
    }
    result.stray_count = result.strays.size() == outcome.trace.strays.size()
                             ? outcome.trace.stray_count
                             : result.strays.size();
    if (shown) volume.name += ", replayed";
    volume.storage = outcome.results[index];
    volume.write_counts = outcome.write_counts;
    if (shown && shape_of(*subject_.capture, shown->event, shown->use).is_bfloat16)
      volume = capture::widened(std::move(volume));
    result.volume = std::make_shared<const Volume>(std::move(volume));
  } catch (const InputError& error) {
    result.problem = error.what();
  }
  return result;
}

std::string ReplayWork::read_text(const replay::SavedLaunch& launch, const replay::Trace& trace,
                                  const replay::Access& access) {
  const auto holder = std::ranges::find_if(trace.memories, [&](const replay::TracedMemory& it) {
    return access.address >= it.begin && access.address < it.end;
  });
  if (holder == trace.memories.end()) {
    const auto place = place_of_stray(launch, trace, access);
    return place && place->distance < replay::stray_reach
               ? fmt::format("out of bounds: byte {} of {}", place->offset,
                             launch.memories[place->memory].label)
               : "";
  }
  const replay::SavedMemory& saved =
      launch.memories[static_cast<std::size_t>(holder - trace.memories.begin())];
  const auto offset = static_cast<std::int64_t>(access.address - holder->begin);
  std::optional<capture::Item> item;
  for (const capture::Item& it : subject_.capture ? items_of(*subject_.capture, subject_.event)
                                                  : std::vector<capture::Item>()) {
    if (it.use.memory == saved.memory.id && it.use.texture == 0 && it.use.offset <= offset &&
        (!item || it.use.offset > item->use.offset))
      item = it;
  }
  const std::optional<Int3> voxel =
      item ? capture::Shape{look_of(item).layout}.voxel_at_offset(offset) : std::nullopt;
  if (!voxel) return saved.label.empty() ? "" : fmt::format("{}, byte {}", saved.label, offset);
  const DType dtype = look_of(item).layout.dtype;
  const std::int64_t count = std::min(std::max<std::int64_t>(access.size / size_of(dtype), 1),
                                      (saved.memory.size - offset) / size_of(dtype));
  const std::string bytes =
      read(*subject_.capture, saved.before, {offset, offset + count * size_of(dtype)});
  std::vector<std::string> values(static_cast<std::size_t>(count));
  Volume row = volume_of_bytes({count, 1, 1}, dtype, std::as_bytes(std::span(bytes)));
  if (shape_of(*subject_.capture, subject_.event, item.value().use).is_bfloat16)
    row = capture::widened(row);
  for (std::int64_t i = 0; i < count; ++i)
    values[static_cast<std::size_t>(i)] = row.view().stored_text({i, 0, 0});
  // Another thread may have changed it by then.
  return fmt::format("{} ({}) {} {}", item.value().name, fmt::join(*voxel, ", "),
                     holder->was_written != 0 ? "began as" : "=", fmt::join(values, ", "));
}

VoxelHistory ReplayWork::history_of(const Int3& voxel, const ReplayEdits& edits,
                                    const std::optional<capture::Item>& shown,
                                    const Progress& progress) {
  const std::scoped_lock lock(process_->mutex);
  replay::Replayer& replayer = process_->replayer;
  VoxelHistory history{.voxel = voxel};
  try {
    const replay::SavedLaunchPtr& launch = launch_for(edits, progress);
    const replay::KernelCall call = call_for(edits, *launch);
    const capture::Shape shape{look_of(shown).layout};
    const std::int64_t offset = VoxelView{.layout = shape.layout}.byte_offset(voxel);
    const auto writers = writers_of(replayer, launch, call, index_in(*launch, shown),
                                    {offset, offset + shape.value_size()}, progress);
    history.writer_count = writers.size();
    if (writers.empty()) return history;
    for (const replay::WritingThread& it :
         std::span(writers).first(std::min(writers.size(), most_writers_listed)))
      history.writers.push_back(it.accessor);

    const replay::Trace trace =
        replayer
            .run(launch, call, {.tracing = replay::Tracing{.only_thread = writers[0].number}},
                 progress)
            .trace;
    for (const replay::Access& access : trace.accesses) {
      if (!access.does_read()) continue;
      const bool is_listed = history.reads.size() < most_reads_listed;
      const std::string text = is_listed ? read_text(*launch, trace, access) : "";
      if (!text.empty()) history.reads.push_back(text);
      if (!text.empty() || !is_listed) ++history.read_count;
    }
    history.fetches = fetches_by(replayer, launch, call, writers[0].number, progress);
  } catch (const InputError& error) {
    history.problem = error.what();
  }
  return history;
}

}  // namespace voxscope
