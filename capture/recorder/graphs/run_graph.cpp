// Runs a graph's nodes one after the other, each through the decoder of the call that does its
// work.
#include <cupti.h>

#include "capture/recorder/calls/calls.hpp"

namespace voxscope::capture {
namespace {

// A kernel needs an attribute to get more.
constexpr unsigned usual_shared_bytes = 48 << 10;

class GraphRun {
 public:
  GraphRun(Recorder& recorder, const ApiCall& call)
      : recorder_(&recorder), call_(&call), stream_(call.stream) {}

  /// They run in one stream, but each branch is a queue of its own to the order of work.
  void run(const std::vector<GraphNode>& nodes, const Queue& queue, Id start) {
    WorkOrder& order = recorder_->order;
    std::vector<Queue> queues;
    std::map<Id, std::size_t> last_in;  // By the queue.
    const bool has_branches = std::ranges::any_of(nodes, [&](const GraphNode& it) {
      const auto place = static_cast<std::size_t>(&it - nodes.data());
      return place > 0 && std::ranges::count(it.dependencies, place - 1) == 0;
    });
    if (has_branches) order.add(queue.id, start, true);
    for (const GraphNode& node : nodes) {
      const auto continued = std::ranges::find_if(
          node.dependencies, [&](std::size_t it) { return last_in.at(queues[it].id) == it; });
      const bool begins_branch = continued == node.dependencies.end() && !queues.empty();
      const Queue own =
          begins_branch ? Queue{node.branch} : (queues.empty() ? queue : queues[*continued]);
      if (begins_branch) order.add(start, own.id);
      for (const std::size_t it : node.dependencies)
        if (queues[it].id != own.id) order.add(nodes[it].end, own.id);
      last_in[own.id] = queues.size();
      queues.push_back(queue_ = own);
      if (const auto* children = std::get_if<GraphNode::Children>(&node.work)) {
        run(*children, own, node.end);
      } else if (node.is_enabled) {
        std::visit([this](const auto& work) { run(work); }, node.work);
      }
      if (has_branches) order.add(own.id, node.end, true);
    }
    for (const auto& [id, last] : last_in)
      if (id != queue.id) order.add(id, queue.id);
  }

 private:
  /// `perform` is the call that `parameters` are those of.
  void record(std::string_view name, const auto& parameters, const auto& perform,
              const NodeOrigin* origin = nullptr) {
    const CallDecoder decoder = driver_decoder(name);
    ApiCall call{
        .parameters = &parameters,
        .outer_name = call_->outer_name,
        .event = {.call = call_->event.call,
                  .process = call_->event.process,
                  .thread = call_->event.thread,
                  .site = origin != nullptr && origin->site != 0 ? origin->site : call_->event.site,
                  .is_graph_node = true,
                  .queue = queue_}};
    if (origin != nullptr) call.known_arrays = origin->arrays;
    if (!decoder.is_launch) recorder_->watch.check_last();
    if (decoder.begin != nullptr) decoder.begin(*recorder_, call);
    const CUresult result = perform();
    decoder.end(*recorder_, call, result == CUDA_SUCCESS);
    if (result != CUDA_SUCCESS) call.event.refusal = driver_failure(result);
    recorder_->end_call(call, call.is_listed);
    check(result);
  }

  void run(const GraphNode::Launch& launch) {
    CUlaunchConfig shape = launch.shape;
    std::vector<CUlaunchAttribute> attributes = launch.attributes;
    shape.hStream = stream_;
    shape.attrs = attributes.data();
    shape.numAttrs = static_cast<unsigned>(attributes.size());
    const std::shared_ptr<LiveKernel> live = recorder_->kernel_for(launch.function, nullptr);
    std::vector<void*> arguments;
    arguments.reserve(live->kernel.parameters.size());
    for (const Kernel::Parameter& parameter : live->kernel.parameters)
      arguments.push_back(const_cast<char*>(launch.arguments.data()) + parameter.offset);
    // The program may have lowered it for other launches since.
    constexpr auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    int allowed = usual_shared_bytes;
    if (shape.sharedMemBytes > 0) check(cuFuncGetAttribute(&allowed, limit, live->function));
    if (std::cmp_less(allowed, shape.sharedMemBytes))
      check(cuFuncSetAttribute(live->function, limit, static_cast<int>(shape.sharedMemBytes)));
    record(
        "cuLaunchKernelEx", cuLaunchKernelEx_params{&shape, launch.function, arguments.data()},
        [&] { return cuLaunchKernelEx(&shape, launch.function, arguments.data(), nullptr); },
        &launch.origin);
  }

  void run(const CUDA_MEMCPY3D& copy) {
    const bool is_from_host = copy.srcMemoryType == CU_MEMORYTYPE_HOST;
    const CUdeviceptr from = is_from_host ? address_from(copy.srcHost) : copy.srcDevice;
    const CUdeviceptr to =
        copy.dstMemoryType == CU_MEMORYTYPE_HOST ? address_from(copy.dstHost) : copy.dstDevice;
    if (copy.Height * copy.Depth > 1 || copy.srcY + copy.srcZ + copy.dstY + copy.dstZ > 0 ||
        copy.srcMemoryType == CU_MEMORYTYPE_ARRAY || copy.dstMemoryType == CU_MEMORYTYPE_ARRAY)
      return record("cuMemcpy3DAsync_v2", cuMemcpy3DAsync_v2_params{&copy, stream_},
                    [&] { return cuMemcpy3DAsync(&copy, stream_); });
    const cuMemcpyAsync_params flat{to + copy.dstXInBytes, from + copy.srcXInBytes,
                                    copy.WidthInBytes, stream_};
    record("cuMemcpyAsync", flat,
           [&] { return cuMemcpyAsync(flat.dst, flat.src, flat.ByteCount, stream_); });
  }

  template <class Parameters, class Value>
  void fill(std::string_view name,
            CUresult (*function)(CUdeviceptr, std::size_t, Value, std::size_t, std::size_t,
                                 CUstream),
            const CUDA_MEMSET_NODE_PARAMS& given) {
    const std::size_t pitch = given.height > 1 ? given.pitch : given.width * sizeof(Value);
    const auto value = static_cast<Value>(given.value);
    record(name, Parameters{given.dst, pitch, value, given.width, given.height, stream_},
           [&] { return function(given.dst, pitch, value, given.width, given.height, stream_); });
  }

  void run(const CUDA_MEMSET_NODE_PARAMS& given) {
    if (given.elementSize == 1)
      fill<cuMemsetD2D8Async_params>("cuMemsetD2D8Async", cuMemsetD2D8Async, given);
    if (given.elementSize == 2)
      fill<cuMemsetD2D16Async_params>("cuMemsetD2D16Async", cuMemsetD2D16Async, given);
    if (given.elementSize == 4)
      fill<cuMemsetD2D32Async_params>("cuMemsetD2D32Async", cuMemsetD2D32Async, given);
  }

  void run(const CUDA_HOST_NODE_PARAMS& given) {
    recorder_->watch.check_last();
    check(cuLaunchHostFunc(stream_, given.fn, given.userData));
    recorder_->order.add(queue_.id, Ordering::host);
  }

  void run(const GraphNode::EventRecord& given) {
    recorder_->watch.check_last();
    check(cuEventRecord(given.event, stream_));
    recorder_->order.add(queue_.id, recorder_->order.id_of(given.event), true);
  }

  void run(const GraphNode::EventWait& given) {
    recorder_->watch.check_last();
    check(cuStreamWaitEvent(stream_, given.event, 0));
    recorder_->order.add(recorder_->order.id_of(given.event), queue_.id);
  }

  /// The driver has mapped the graph's memory, so these two are only written down.
  void run(GraphNode::Allocation given) {
    record("cuMemAllocAsync", cuMemAllocAsync_params{&given.address, given.size, stream_},
           [] { return CUDA_SUCCESS; });
  }
  void run(const GraphNode::Release& given) {
    record("cuMemFreeAsync", cuMemFreeAsync_params{given.address, stream_},
           [] { return CUDA_SUCCESS; });
  }

  static void run(std::monostate /*nothing*/) {}
  static void run(const GraphNode::Children& /*children*/) {}

  Recorder* recorder_;
  const ApiCall* call_;
  CUstream stream_;
  Queue queue_;
};

}  // namespace

void run_graph(Recorder& recorder, const ApiCall& call, CUgraphExec handle, RunnableGraph& graph) {
  const Queue queue = recorder.order.queue_of(call.stream);
  if (graph.last_end == nullptr) check(cuEventCreate(&graph.last_end, CU_EVENT_DISABLE_TIMING));
  check(cuStreamWaitEvent(call.stream, graph.last_end, 0));
  recorder.order.follow_default_stream(queue);
  recorder.order.add(graph.start, queue.id);
  if (graph.allocates) check(cuGraphUpload(handle, call.stream));
  GraphRun(recorder, call).run(graph.nodes, queue, graph.start);
  recorder.watch.check_last();
  check(cuEventRecord(graph.last_end, call.stream));
  recorder.order.add(queue.id, graph.start, true);
  if (!graph.allocates) return;
  // The driver takes the graph for idle, and may lend its memory to another.
  recorder.watch.wait_for_all();
  check(cuStreamSynchronize(call.stream));
}

}  // namespace voxscope::capture
