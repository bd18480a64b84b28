#include "capture/recorder/recorder.hpp"

#include "capture/reading/boxes.hpp"

// Drivers before 545 lack it.
#pragma weak cuStreamGetCaptureInfo_v3

namespace voxscope::capture {
namespace {

constexpr int most_times_given_up = 3;
constexpr int most_equal_failures = 100;
constexpr std::int64_t traced_launches = 16;
// Marking managed memory moves it to the GPU, and a program may have more of it than fits there.
constexpr std::int64_t largest_marked_managed = 64 << 20;

bool can_be_marked(const Memory& memory) {
  return memory.size > 0 &&
         (memory.kind == MemoryKind::device || memory.kind == MemoryKind::array ||
          (memory.kind == MemoryKind::managed && memory.size <= largest_marked_managed));
}

/// Whether this process can read it as it is. What the call says is no proof of that.
bool is_on_host(const Side& side, const LiveMemory* live) {
  if (live != nullptr) return live->memory.kind == MemoryKind::pinned;
  if (side.place == Side::Place::array || side.place == Side::Place::device) return false;
  CUmemorytype type = CU_MEMORYTYPE_DEVICE;
  const CUresult result =
      cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, side.address);
  return result == CUDA_ERROR_INVALID_VALUE ||
         (result == CUDA_SUCCESS && type == CU_MEMORYTYPE_HOST);
}

/// Even cudaMemcpy returns at once from a copy within the GPU, and even cudaMemcpyAsync waits for
/// one into pageable memory.
bool is_awaited_by_host(const Copy& copy, bool is_synchronous, Resources& resources) {
  const auto is_pageable = [](const Side& side) {
    return side.memory == 0 &&
           (side.place == Side::Place::host || side.place == Side::Place::anywhere);
  };
  const auto may_be_on_host = [&](const Side& side) {
    const LiveMemory* live = resources.peek(side.memory);
    return is_pageable(side) || (live != nullptr && (live->memory.kind == MemoryKind::pinned ||
                                                     live->memory.kind == MemoryKind::managed));
  };
  return is_synchronous ? may_be_on_host(copy.from) || may_be_on_host(copy.to)
                        : is_pageable(copy.to);
}

const std::byte* host_address(const Side& side) {
  return reinterpret_cast<const std::byte*>(side.address) - side.offset;  // NOLINT(*-int-to-ptr)
}

}  // namespace

Recorder::Recorder(const std::filesystem::path& folder, const Settings& settings)
    : journal(folder),
      kernels(journal, settings.kernels),
      settings_(settings),
      snapshots_(journal, settings.budget) {}

Gpu* Recorder::usable_gpu() {
  if (!capturing_streams.empty() || compilations > 0 || listed_ >= max_events ||
      times_given_up_ >= most_times_given_up)
    return nullptr;
  Gpu& gpu = gpus_.present();
  return gpu.is_stalled() ? nullptr : &gpu;
}

bool Recorder::is_capturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return !capturing_streams.empty() && cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void Recorder::prepare_fresh(ApiCall& call, LiveMemory& live, bool is_in_stream) try {
  Gpu* gpu = settings_.marks || settings_.checks ? usable_gpu() : nullptr;
  if (gpu == nullptr) return;
  if (settings_.marks && live.memory.pool == 0 && !live.is_of_graph) {
    is_in_stream ? Gpu::mark_in(call.stream, live.memory) : gpu->mark(live);
    live.memory.is_marked = true;
  }
  // The host writes managed memory unseen.
  if (settings_.checks && live.memory.kind != MemoryKind::managed && !snapshots_.is_spent() &&
      (!is_in_stream || await(*gpu, call.stream)))
    live.memory.fresh = snapshots_.hash_of_fresh(*gpu, live);
} catch (const DriverFailure&) {
  live.memory.fresh = 0;
}

void Recorder::add_memory(ApiCall& call, Memory memory, std::vector<CUarray> arrays,
                          bool is_in_stream) {
  // A graph's memory comes and goes with its launches.
  if (is_in_stream && is_capturing(call.stream)) {
    call.is_listed = false;
    return;
  }
  if (memory.kind != MemoryKind::array && memory.kind != MemoryKind::mapped)
    pools.forget(memory.address, memory.size);
  LiveMemory& live = resources.add(std::move(memory), std::move(arrays));
  live.is_of_graph = call.event.is_graph_node;
  if (live.memory.address != 0 && can_be_marked(live.memory))
    prepare_fresh(call, live, is_in_stream);
  const Id id = resources.find(live.memory.id)->memory.id;
  call.event.details = Allocation{id};
  if (live.memory.address == 0) resources.remove(id);
}

void Recorder::add_pool_array(PoolArray array, bool may_be_fresh) {
  const bool is_followed = settings_.checks && !snapshots_.is_spent();
  LiveMemory* fresh = pools.add(std::move(array), may_be_fresh && is_followed);
  ApiCall none;
  if (fresh != nullptr && !fresh->is_in_journal) prepare_fresh(none, *fresh, false);
}

bool Recorder::await(Gpu& gpu, CUstream stream) {
  // The GPU holds a stream back after a NaN, until the host has looked.
  if (gpu.await(stream, [this] { watch.collect(); })) return true;
  ++times_given_up_;
  journal.note(Gap::Kind::still_running);
  return false;
}

void Recorder::save_uses(Gpu& gpu, Event& event, Hash Use::* content) {
  std::map<Id, Hash> saved;
  for (Use& use : event.uses) {
    const LiveMemory* live = resources.find(use.memory);
    if (live == nullptr || live->is_being_freed) continue;
    if (use.route == Use::Route::source && content == &Use::after) {
      use.after = use.before;
      continue;
    }
    const auto [entry, is_new] = saved.try_emplace(use.memory);
    try {
      if (is_new) entry->second = snapshots_.save(gpu, *live);
    } catch (const DriverFailure&) {
      // Such as mapped memory that has not been given access yet.
      entry->second = 0;
    }
    use.*content = entry->second;
  }
}

void Recorder::begin_awaiting(ApiCall& call) try {
  Gpu* gpu = usable_gpu();
  call.is_awaited = gpu != nullptr && await(*gpu, call.stream);
  if (call.is_awaited) save_uses(*gpu, call.event, &Use::before);
} catch (const DriverFailure&) {
  // The stream is not one, or the context has failed. The program's own call will say so.
  call.is_awaited = false;
}

bool Recorder::begin_work(ApiCall& call) {
  call.is_passed_over = compilations > 0 || is_capturing(call.stream);
  if (call.is_passed_over) {
    call.wait = ApiCall::Wait::nothing;
    watch.check_last();
    return false;
  }
  Event& event = call.event;
  event.has_company = work_under_way_++ > 0;
  call.work_before = ++work_;
  if (!event.is_graph_node) event.queue = order.queue_of(call.stream);
  return true;
}

void Recorder::begin_transfer(ApiCall& call) {
  Event& event = call.event;
  if (!begin_work(call)) return;
  bool is_wanted = false;
  const auto add = [&](Side& side, const Int3& extent, Use::Route route) {
    pools.narrow(side, extent);
    LiveMemory* live = resources.find(side.memory);
    if (live == nullptr || live->memory.kind == MemoryKind::pinned) return;
    event.uses.push_back({.route = route, .memory = side.memory, .offset = side.offset});
    is_wanted |= live->awaited_copies++ < settings_.count;
  };
  if (Copy* copy = std::get_if<Copy>(&event.details)) {
    add(copy->from, copy->extent, Use::Route::source);
    add(copy->to, copy->extent, Use::Route::destination);
    call.wait = is_awaited_by_host(*copy, call.wait != ApiCall::Wait::nothing, resources)
                    ? ApiCall::Wait::stream
                    : ApiCall::Wait::nothing;
  } else {
    Fill& fill = get<Fill>(event.details);
    add(fill.to, fill.extent, Use::Route::destination);
    call.wait = ApiCall::Wait::nothing;
  }
  if (is_wanted) begin_awaiting(call);
  if (!is_wanted && !event.uses.empty()) journal.note(Gap::Kind::over_count);
}

void Recorder::describe_launch(ApiCall& call, const Kernel& kernel, void** arguments,
                               void** extra) {
  auto& launch = get<KernelLaunch>(call.event.details);
  launch.kernel = kernel.id;
  launch.arguments = pack_arguments(kernel, arguments, extra);
  Use use;
  for (const Kernel::Parameter& parameter : kernel.parameters) {
    resources.find_uses(
        {launch.arguments.data() + parameter.offset, static_cast<std::size_t>(parameter.size)}, use,
        call.event.uses);
    ++use.argument;
  }
}

void Recorder::add_stored_uses(ApiCall& call) {
  std::vector<Use>& uses = call.event.uses;
  const std::size_t given = uses.size();
  get<KernelLaunch>(call.event.details).stored_handles = resources.add_stored_uses(uses);
  if (uses.size() > given) pools.narrow(uses, call.known_arrays);
}

void Recorder::save_module(ApiCall& call, const LiveKernel& kernel) try {
  Gpu* gpu = usable_gpu();
  call.module = gpu == nullptr ? nullptr : kernel.module;
  if (!call.module) return;
  LiveModule& module = *call.module;
  auto& launch = get<KernelLaunch>(call.event.details);
  for (const auto& [live, is_constant] : module.variables())
    launch.variables.push_back(
        {live.memory.name, live.memory.address, snapshots_.save(*gpu, live)});
  if (module.saved_code == 0) module.saved_code = snapshots_.save(module.code);
  launch.code = module.saved_code;
} catch (const DriverFailure&) {
  call.module.reset();
}

void Recorder::save_variables(Gpu& gpu, const ApiCall& call, KernelLaunch& launch) {
  for (std::size_t i = 0; call.module && i < launch.variables.size(); ++i) {
    const auto& [live, is_constant] = call.module->variables()[i];
    launch.variables[i].after =
        is_constant ? launch.variables[i].before : snapshots_.save(gpu, live);
  }
}

std::shared_ptr<LiveKernel> Recorder::kernel_for(CUfunction handle, const char* symbol) {
  const auto [live, is_new] = kernels.find(handle, symbol);
  if (!is_new) return live;
  live->module = modules.holding(live->function, live->kernel.symbol);
  live->arrays = pools.declared_for(live->kernel.name);
  if (live->arrays.size() != live->kernel.parameters.size()) live->arrays.clear();
  return live;
}

void Recorder::begin_launch(ApiCall& call, CUfunction function, void** arguments, void** extra) {
  const std::shared_ptr<LiveKernel> live = kernel_for(function, call.symbol);
  Event& event = call.event;
  auto& launch = get<KernelLaunch>(event.details);
  describe_launch(call, live->kernel, arguments, extra);
  std::vector<PoolArray> declared;
  for (const ArrayLayout& layout : live->arrays) {
    std::uint64_t address = 0;
    launch.arguments.copy(
        reinterpret_cast<char*>(&address), sizeof address,
        static_cast<std::size_t>(live->kernel.parameters[declared.size()].offset));
    declared.push_back({address, spanned_size(layout), layout});
  }
  if (compilations == 0) pools.narrow(event.uses, declared.empty() ? call.known_arrays : declared);
  add_stored_uses(call);
  if (!event.is_graph_node && (settings_.watches || !capturing_streams.empty()))
    event.site = sites.here_if_quick();
  if (!begin_work(call)) return;
  launch.turn = ++*live->launches;
  if (live->is_wanted) begin_saving(call, *live, function);
  if (can_watch()) call.ticket = watch.begin(event, live, call.stream);
  if (call.ticket.number == 0) watch.check_last();
}

void Recorder::begin_saving(ApiCall& call, const LiveKernel& live, CUfunction function) {
  const auto& launch = get<KernelLaunch>(call.event.details);
  const std::int64_t turn = launch.turn - 1 - settings_.skip;
  if (turn == settings_.count) journal.note(Gap::Kind::over_count);
  if (turn < 0 || turn >= settings_.count) return;
  if (snapshots_.is_spent()) return journal.note(Gap::Kind::over_budget);
  begin_awaiting(call);
  if (call.is_awaited) save_module(call, live);
  if (!call.is_awaited || turn >= traced_launches || is_tracing_) return;
  call.trace_variable = trace_variable_of(function);
  if (call.trace_variable == 0) return;
  double threads = 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    threads *= static_cast<double>(launch.grid[axis]) * static_cast<double>(launch.block[axis]);
  try {
    usable_gpu()->start_trace(call.trace_variable, threads);
    is_tracing_ = true;
  } catch (const DriverFailure&) {
    call.trace_variable = 0;
  }
}

void Recorder::end_awaiting(ApiCall& call, Gpu& gpu) {
  Event& event = call.event;
  try {
    event.was_awaited = await(gpu, call.stream);
  } catch (const DriverFailure& error) {
    event.fault =
        call.outer_name.empty() ? driver_failure(error.result) : runtime_failure(error.result);
  }
  if (!event.was_awaited) return;
  save_uses(gpu, event, &Use::after);
  if (auto* launch = std::get_if<KernelLaunch>(&event.details)) save_variables(gpu, call, *launch);
}

void Recorder::look_at_host_side(ApiCall& call) {
  Copy* copy = std::get_if<Copy>(&call.event.details);
  if (copy == nullptr) return;
  LiveMemory* from = resources.find(copy->from.memory);
  LiveMemory* to = resources.find(copy->to.memory);
  const bool is_flat = copy->extent[1] == 1 && copy->extent[2] == 1;
  if (to != nullptr && to->memory.kind != MemoryKind::array && is_flat &&
      is_on_host(copy->from, from)) {
    const std::byte* bytes = host_address(copy->from) + box_of(copy->from, copy->extent, {}).offset;
    resources.note_stored(
        *to, box_of(copy->to, copy->extent, to->memory).offset,
        {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(copy->extent[0])});
  }
  if (from != nullptr && from->memory.is_marked && call.event.was_awaited &&
      is_on_host(copy->to, to)) {
    copy->unwritten = find_unwritten(from->memory, box_of(copy->from, copy->extent, from->memory),
                                     host_address(copy->to), box_of(copy->to, copy->extent, {}), 4);
  }
}

void Recorder::note_origin(const ApiCall& call) {
  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
  const CUgraphNode* last = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  if (cuStreamGetCaptureInfo_v3 != nullptr &&
      cuStreamGetCaptureInfo_v3(call.stream, &status, nullptr, &graph, &last, &edges, &count) ==
          CUDA_SUCCESS &&
      status == CU_STREAM_CAPTURE_STATUS_ACTIVE && count == 1)
    graphs.origins[graph][*last] = {call.event.site, pools.arrays_of(call.event.uses)};
}

void Recorder::end_work(ApiCall& call, bool succeeded) {
  Event& event = call.event;
  if (call.is_passed_over) {
    call.is_listed = !succeeded;
    if (succeeded && compilations == 0 && event.as<KernelLaunch>() != nullptr) note_origin(call);
    return;
  }
  --work_under_way_;
  event.has_company |= work_ != call.work_before;
  if (call.trace_variable != 0) is_tracing_ = false;
  try {
    Gpu* gpu = call.is_awaited ? usable_gpu() : nullptr;
    if (gpu != nullptr && succeeded) end_awaiting(call, *gpu);
    if (gpu != nullptr && call.trace_variable != 0) {
      std::vector<TracedFetch> fetches = gpu->end_trace(call.trace_variable);
      if (event.was_awaited && !event.has_company)
        get<KernelLaunch>(event.details).fetches = std::move(fetches);
    }
  } catch (const DriverFailure&) {
    // After a fault, nothing more can be read.
    event.was_awaited = false;
  }
  if (succeeded) look_at_host_side(call);
}

void Recorder::end_call(ApiCall& call, bool is_listed) {
  Event& event = call.event;
  if (is_listed && compilations == 0) list(event);
  if (call.wait == ApiCall::Wait::all_work) order.add(Ordering::all_work, Ordering::host);
  if (call.wait == ApiCall::Wait::stream) order.add_host_wait(order.queue_of(call.stream));
  if (call.ticket.number != 0) watch.end(call.ticket, is_listed ? std::move(event) : event);
  if (capturing_streams.empty()) watch.collect();
}

bool Recorder::is_watch_busy(const ApiCall& call) {
  return capturing_streams.empty() &&
         watch.is_busy(call.wait == ApiCall::Wait::stream ? std::optional(call.stream)
                                                          : std::nullopt);
}

void Recorder::finish_watching() {
  if (capturing_streams.empty()) watch.wait_for_all();
}

void Recorder::list(Event& event) {
  event.number = ++events_;
  const std::optional<Failure>& failure = event.refusal ? event.refusal : event.fault;
  const bool is_full = listed_ >= max_events;
  if (failure ? ++failures_[{event.call, failure->code}] > most_equal_failures : is_full) {
    journal.count_unlisted_event();
    if (!failure && event.as<KernelLaunch>() != nullptr) last_unlisted_launch_ = event;
    return;
  }
  if (is_full) {
    // If this is a kernel's fault coming to light, that launch is the best clue.
    if (last_unlisted_launch_) {
      last_unlisted_launch_->uses.clear();
      last_unlisted_launch_->number = 0;
      journal.write(*last_unlisted_launch_);
    }
    last_unlisted_launch_.reset();
    event.uses.clear();
    if (event.as<KernelLaunch>() == nullptr) event.details = OtherCall{};
  }
  if (failure) unchecked_codes_.insert(failure->code);
  const bool is_launch = event.as<KernelLaunch>() != nullptr;
  if (event.site == 0 && (!is_launch || event.was_awaited)) event.site = sites.here_if_quick();
  if (event.site == 0 &&
      (failure || (is_launch ? event.was_awaited : sites_taken_[event.call]++ < Settings{}.count)))
    event.site = sites.here();
  journal.write(event);
  if (++listed_ != max_events) return;
  resources.stop_writing();
  order.stop();
}

bool Recorder::would_list_failure(const std::string& call, int code) const {
  const auto found = failures_.find({call, code});
  return found == failures_.end() || found->second < most_equal_failures;
}

void Recorder::note_error_check(int code) {
  ErrorCheck error_check{code};
  if (unchecked_codes_.erase(code) > 0) journal.write(error_check);
}

void Recorder::forget_context(CUcontext context) {
  gpus_.forget(context);
  watch.forget_context(context);
  graphs.empty.erase(context);
  std::erase_if(graphs.runnable, [&](const auto& it) { return it.second.context == context; });
  order.add(Ordering::all_work, Ordering::host);
  order.forget_handles();
  resources.remove_all_of(context);
  kernels.forget_handles();
}

}  // namespace voxscope::capture
