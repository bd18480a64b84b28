#include "capture/recorder/watch/watch.hpp"

#include "capture/reading/boxes.hpp"

namespace voxscope::capture {
namespace {

constexpr int most_looks_at_a_place = 32;
constexpr int most_saved_doubts = 8;
constexpr std::size_t most_kept_variables = 32;
constexpr std::uint64_t largest_copied_scratch = 1 << 20;

/// Reading anything else would fault, even if the kernel itself never follows the pointer.
bool is_within_reach(const LiveMemory& live, CUcontext context) {
  const Memory& memory = live.memory;
  if (memory.kind == MemoryKind::managed || memory.kind == MemoryKind::variable) return true;
  if (memory.kind != MemoryKind::mapped) return live.context == context;
  CUmemLocation here{.type = CU_MEM_LOCATION_TYPE_DEVICE};
  check(cuCtxGetDevice(&here.id));
  return std::ranges::all_of(std::array<std::int64_t, 2>{0, memory.size - 1}, [&](auto offset) {
    unsigned long long access = 0;
    const CUdeviceptr address = memory.address + static_cast<std::uint64_t>(offset);
    return cuMemGetAccess(&access, &here, address) == CUDA_SUCCESS && access != 0;
  });
}

void add_variables(WatchedLaunch& launch) {
  const std::shared_ptr<LiveModule>& module = launch.kernel->module;
  if (!module || module->variables().size() > most_kept_variables) return;
  for (const auto& [live, is_constant] : module->variables()) {
    const auto size = static_cast<std::uint64_t>(live.memory.size);
    launch.arrays.push_back({.live = live.memory.address,
                             .before = is_constant || size > largest_copied_scratch ? 0U : 1U,
                             .size = size});
  }
}

/// The GPU has failed, but its last answers may have come.
void give_up(std::unique_ptr<WatchRing>& ring) try {
  std::exchange(ring, nullptr)->collect();
} catch (const DriverFailure&) {
  return;
}

bool is_saved(const Event& event) {
  return event.was_awaited && get<KernelLaunch>(event.details).code != 0 &&
         std::ranges::all_of(event.uses, [](const Use& it) {
           return it.memory == 0 || (it.before != 0 && it.after != 0);
         });
}

std::string image_at(Gpu& gpu, std::uint64_t address, std::uint64_t size) {
  std::string bytes;
  bytes.reserve(size);
  gpu.read({.memory = {.address = address, .size = static_cast<std::int64_t>(size)}},
           [&](std::string_view part) { return !bytes.append(part).empty(); });
  return bytes;
}

}  // namespace

KnownCounts Watch::Search::known_for(const Event& event) const {
  if (finished_threads.contains(event.thread)) return KnownCounts::all();
  const auto found = places.find({get<KernelLaunch>(event.details).kernel, event.site});
  return found == places.end() ? KnownCounts() : found->second.known;
}

bool Watch::Search::take(const Event& event, const Tally& tally) {
  if (!known_for(event).is_news(tally)) return false;
  auto& [known, looks] = places[{get<KernelLaunch>(event.details).kernel, event.site}];
  known = {looks == 0 ? tally.all : std::min(known.least, tally.all),
           std::max(known.most, tally.all)};
  if (++looks == most_looks_at_a_place) known = KnownCounts::all();
  return true;
}

void Watch::for_each_ring(const std::function<void(WatchRing&)>& act) {
  for (auto& [context, ring] : rings_) {
    try {
      if (ring) act(*ring);
    } catch (const DriverFailure&) {
      give_up(ring);
    }
  }
}

void Watch::check_last() { for_each_ring(&WatchRing::check_last); }
void Watch::collect() { for_each_ring(&WatchRing::collect); }
void Watch::wait_for_all() {
  for_each_ring([](WatchRing& ring) { ring.wait_for_all(std::chrono::seconds(2)); });
}

void Watch::make_room(std::size_t bytes) {
  for_each_ring([&](WatchRing& ring) { ring.make_room(bytes); });
}

WatchRing* Watch::ring_in(CUcontext context) {
  const auto [ring, is_new] = rings_.try_emplace(context);
  if (is_new)
    ring->second =
        std::make_unique<WatchRing>(gpus_->present(), std::bind_front(&Watch::look_at, this));
  return ring->second.get();
}

void Watch::take_memory_early() {
  CUcontext context = present_context();
  if (context == nullptr || rings_.contains(context)) return;
  try {
    ring_in(context)->take_least_memory();
  } catch (const DriverFailure&) {
    // The next launch says that it is not watched.
    rings_.erase(context);
  }
}

bool Watch::is_busy(std::optional<CUstream> stream) {
  bool is_busy = false;
  for_each_ring([&](const WatchRing& ring) { is_busy |= ring.is_busy(stream); });
  collect();
  return is_busy;
}

void Watch::add_array(WatchedLaunch& launch, const Use& use) {
  LiveMemory* live = resources_->find(use.memory);
  if (live == nullptr || live->is_being_freed || live->memory.size == 0 ||
      !is_within_reach(*live, launch.kernel->context))
    return;
  const Memory& memory = live->memory;
  const auto size = static_cast<std::uint64_t>(memory.size);
  const LiveKernel::Pointer pointer = launch.kernel->pointer_at(use);
  if (use.texture != 0 && !pointer.may_be_handle) return;
  if (memory.format.type) live->numbers = numbers_of(ElementType{dtype_of(*memory.format.type)});
  if (memory.array.type.empty() && pointer.numbers != Numbers::unknown)
    live->numbers = pointer.numbers;

  const auto known = std::ranges::find(launch.memories, memory.id);
  const auto index = static_cast<std::size_t>(known - launch.memories.begin());
  if (known == launch.memories.end()) {
    launch.memories.push_back(memory.id);
    launch.arrays.push_back({.live = memory.address, .size = size, .numbers = live->numbers});
    if (memory.kind == MemoryKind::array) launch.texels.push_back({index, *live});
  }
  WatchedArray& array = launch.arrays[index];
  if (array.numbers != live->numbers) array.numbers = Numbers::unknown;
  const bool may_change =
      use.texture != 0 ? resources_->is_surface(use.texture) : !pointer.is_const;
  if (!may_change || (memory.array.type == scratch_type && size > largest_copied_scratch)) return;
  array.before = 1;
  array.checked_size =
      array.numbers == Numbers::no_floats ? 0 : static_cast<std::uint64_t>(used_size(memory));
}

Watch::Ticket Watch::begin(const Event& event, std::shared_ptr<const LiveKernel> kernel,
                           CUstream stream) {
  CUcontext context = kernel->context;
  const std::string& arguments = get<KernelLaunch>(event.details).arguments;
  WatchedLaunch launch{.nans = nans_.known_for(event),
                       .infinities = is_given_infinity(kernel->kernel, arguments)
                                         ? KnownCounts::all()
                                         : infinities_.known_for(event),
                       .stream = stream,
                       .kernel = std::move(kernel)};
  try {
    WatchRing* ring = ring_in(context);
    if (ring == nullptr || nans_.finished_threads.contains(event.thread)) return {};
    launch.arrays.reserve(event.uses.size());
    launch.memories.reserve(event.uses.size());
    for (const Use& use : event.uses) add_array(launch, use);
    if (std::ranges::none_of(launch.arrays, &WatchedArray::checked_size)) return {};
    add_variables(launch);
    launch.unwritten_records = resources_->unwritten_records(event.uses);
    if (const std::uint64_t number = ring->begin(std::move(launch))) return {context, number};
    journal_->note(Gap::Kind::unchecked,
                   "Some launches were not watched for NaN. Two copies of their memory did not fit "
                   "in 16 GiB or in half of the GPU's free memory, or an earlier launch ran for "
                   "over 20 s.");
  } catch (const DriverFailure& error) {
    if (!rings_[context])
      journal_->note(Gap::Kind::unchecked, "No launch was watched for NaN: the driver answered " +
                                               driver_failure(error.result).name + ".");
  }
  return {};
}

void Watch::end(const Ticket& ticket, Event event) {
  const auto ring = rings_.find(ticket.context);
  if (ticket.number == 0 || ring == rings_.end() || !ring->second) return;
  try {
    ring->second->end(ticket.number, std::move(event));
  } catch (const DriverFailure&) {
    give_up(ring->second);
  }
}

void Watch::look_at(WatchedLaunch& launch, const Tallies& tallies) try {
  const Event& event = launch.event;
  const bool has_nans = nans_.take(event, tallies.nans);
  const bool has_infinities = infinities_.take(event, tallies.infinities);
  if (!has_nans && !has_infinities) return;
  Gpu& gpu = gpus_->present();
  std::deque<std::string> bytes;
  std::vector<JudgedArray> images;
  for (const WatchedArray& array : launch.arrays) {
    const std::string& after = bytes.emplace_back(image_at(gpu, array.after, array.size));
    images.push_back(
        {array.numbers,
         array.before == 0 ? after : bytes.emplace_back(image_at(gpu, array.before, array.size)),
         after});
  }
  std::vector<JudgedArray> judged = images;
  for (std::size_t i = 0; i < launch.memories.size(); ++i) {
    if (const std::uint64_t size = launch.arrays[i].checked_size)
      judged[i] = {judged[i].numbers, judged[i].before.substr(0, size),
                   judged[i].after.substr(0, size)};
    // Or half of some double would pass for a NaN again and again.
    if (LiveMemory* live = resources_->find(launch.memories[i]);
        live != nullptr && likely_numbers(judged[i]) == Numbers::float64)
      live->numbers = Numbers::float64;
  }
  const Kernel& kernel = launch.kernel->kernel;
  const std::shared_ptr<LiveModule>& module = launch.kernel->module;
  const JudgedLaunch subject{kernel, get<KernelLaunch>(event.details).arguments,
                             module ? module->cubin.function(kernel.symbol) : nullptr, judged};
  const auto is_worth_saving = [&](Search& search, const std::optional<Verdict>& verdict) {
    if (verdict && verdict->doubt == Verdict::Doubt::none)
      return search.finished_threads.insert(event.thread).second && !is_saved(event);
    return verdict && !is_saved(event) && ++search.saved_doubts <= most_saved_doubts;
  };
  const bool for_nans = has_nans && is_worth_saving(nans_, judge_nans(subject));
  if ((has_infinities && is_worth_saving(infinities_, judge_infinities(subject))) || for_nans)
    save(launch, images);
} catch (const DriverFailure&) {
  const auto& details = get<KernelLaunch>(launch.event.details);
  journal_->note(Gap::Kind::unchecked,
                 short_name(launch.kernel->kernel.name) +
                     "() wrote NaN or infinity at its launch " + std::to_string(details.turn) +
                     ", but the GPU failed before that could be saved. Capture again with --kernel "
                     "and --skip.");
}

void Watch::save(WatchedLaunch& launch, std::span<const JudgedArray> images) {
  Event& event = launch.event;
  const auto save_image = [&](std::size_t index, Hash& before, Hash& after) {
    before = snapshots_->save_past_budget(images[index].before);
    after = snapshots_->save_past_budget(images[index].after);
  };
  for (Use& use : event.uses) {
    const auto found = std::ranges::find(launch.memories, use.memory);
    if (found != launch.memories.end())
      save_image(static_cast<std::size_t>(found - launch.memories.begin()), use.before, use.after);
  }
  auto& details = get<KernelLaunch>(event.details);
  if (const std::shared_ptr<LiveModule>& module = launch.kernel->module) {
    details.code = snapshots_->save_past_budget(module->code);
    details.variables.clear();
    for (const auto& [live, is_constant] : module->variables()) {
      const std::size_t index = launch.memories.size() + details.variables.size();
      ModuleVariable& saved = details.variables.emplace_back(live.memory.name, live.memory.address);
      if (index < images.size()) {
        save_image(index, saved.before, saved.after);
      } else {
        // Of a module with many, the present values must do.
        saved.before = saved.after = snapshots_->save_past_budget(image_at(
            gpus_->present(), saved.address, static_cast<std::uint64_t>(live.memory.size)));
      }
    }
  }
  event.was_awaited = true;
  for (Record& record : launch.unwritten_records) journal_->write(record);
  journal_->write(event);
}

}  // namespace voxscope::capture
