// Calls that build, change and launch graphs. The driver's own graph is kept as the program made
// it, so it can still run whenever the recorder cannot follow.
#include <cupti.h>

#include <cstring>

#include "capture/recorder/calls/calls.hpp"

namespace voxscope::capture {
namespace {

/// It stays unfollowed if `change` fails.
void change_graph(RunnableGraph& graph, const auto& change, bool needs_new_look = true) {
  try {
    if (!graph.why_not_followed.empty()) return;
    change();
    if (needs_new_look) require_runnable(graph.nodes);
  } catch (const CannotFollow& cause) {
    graph.why_not_followed = cause.why;
  } catch (const DriverFailure& error) {
    graph.why_not_followed = "reading it failed with " + driver_failure(error.result).name;
  }
  if (!graph.why_not_followed.empty()) graph.nodes.clear();
}

template <class Parameters>
void end_instantiation(Recorder& recorder, ApiCall& call, bool succeeded) {
  call.is_listed = false;
  if (!succeeded) return;
  const auto& given = parameters_of<Parameters>(call);
  cuuint64_t flags = 0;
  if constexpr (requires { given.flags; }) flags = given.flags;
  if constexpr (requires { given.instantiateParams; }) flags = given.instantiateParams->flags;
  recorder.graphs.are_launched_by_kernels |=
      (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0;
  RunnableGraph& graph = recorder.graphs.runnable[*given.phGraphExec] = {
      .context = present_context(), .start = recorder.journal.new_id()};
  change_graph(graph, [&] { graph.nodes = nodes_of(recorder, given.hGraph); });
  graph.allocates = std::ranges::any_of(graph.nodes, [](const GraphNode& it) {
    return std::holds_alternative<GraphNode::Allocation>(it.work);
  });
}

void set_launch(Recorder& recorder, GraphNode& node, const auto& given) {
  CUDA_KERNEL_NODE_PARAMS whole{};
  // Each version begins with the one before.
  std::memcpy(&whole, &given, std::min(sizeof whole, sizeof given));
  take_parameters(recorder, whole, get<GraphNode::Launch>(node.work));
}

void set_children(Recorder& recorder, GraphNode& node, CUgraph given) {
  update_nodes(get<GraphNode::Children>(node.work), nodes_of(recorder, given));
}

void set_work(Recorder& recorder, GraphNode& node, const CUgraphNodeParams& given) {
  switch (given.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return set_launch(recorder, node, given.kernel);
    case CU_GRAPH_NODE_TYPE_GRAPH: return set_children(recorder, node, given.graph.graph);
    case CU_GRAPH_NODE_TYPE_MEMCPY: node.work = given.memcpy.copyParams; break;
    case CU_GRAPH_NODE_TYPE_HOST:
      node.work = CUDA_HOST_NODE_PARAMS{given.host.fn, given.host.userData};
      break;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      node.work = GraphNode::EventWait{given.eventWait.event};
      break;
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      node.work = GraphNode::EventRecord{given.eventRecord.event};
      break;
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      const auto& it = given.memset;
      node.work =
          CUDA_MEMSET_NODE_PARAMS{it.dst, it.pitch, it.value, it.elementSize, it.width, it.height};
      break;
    }
    default: throw CannotFollow{"a node of another kind was changed"};
  }
}

void set_work(Recorder& recorder, GraphNode& node, const CUDA_KERNEL_NODE_PARAMS_v1& given) {
  set_launch(recorder, node, given);
}
void set_work(Recorder& recorder, GraphNode& node, const CUDA_KERNEL_NODE_PARAMS& given) {
  set_launch(recorder, node, given);
}
void set_work(Recorder& /*recorder*/, GraphNode& node, const CUDA_HOST_NODE_PARAMS& given) {
  node.work = given;
}

template <class Parameters>
void change_node(Recorder& recorder, GraphNode& node, const Parameters& given) {
  if constexpr (requires { given.isEnabled; }) node.is_enabled = given.isEnabled != 0;
  if constexpr (requires { given.copyParams; }) node.work = *given.copyParams;
  if constexpr (requires { given.memsetParams; }) node.work = *given.memsetParams;
  if constexpr (requires { given.nodeParams; }) set_work(recorder, node, *given.nodeParams);
  if constexpr (requires { given.childGraph; }) set_children(recorder, node, given.childGraph);
  if constexpr (requires { given.event; }) {
    if (auto* it = std::get_if<GraphNode::EventRecord>(&node.work)) it->event = given.event;
    if (auto* it = std::get_if<GraphNode::EventWait>(&node.work)) it->event = given.event;
  }
}

template <class Parameters>
void end_change(Recorder& recorder, ApiCall& call, bool succeeded) {
  call.is_listed = false;
  const auto& given = parameters_of<Parameters>(call);
  const auto found = recorder.graphs.runnable.find(given.hGraphExec);
  if (!succeeded || found == recorder.graphs.runnable.end()) return;
  RunnableGraph& graph = found->second;
  change_graph(
      graph,
      [&] {
        if constexpr (requires { given.hNode; }) {
          GraphNode* node = find_node(graph.nodes, given.hNode);
          if (node == nullptr)
            throw CannotFollow{"a node that the recorder does not know was changed"};
          change_node(recorder, *node, given);
        } else {
          update_nodes(graph.nodes, nodes_of(recorder, given.hGraph));
        }
      },
      graph.allocates || !requires { given.nodeParams->func; });
}

CUgraphExec empty_graph(Graphs& graphs) {
  CUgraphExec& empty = graphs.empty[present_context()];
  if (empty != nullptr) return empty;
  CUgraph made = nullptr;
  check(cuGraphCreate(&made, 0));
  const Owned<CUgraph_st, cuGraphDestroy> graph(made);
  check(cuGraphInstantiateWithFlags(&empty, made, 0));
  return empty;
}

std::string why_not_followed(Recorder& recorder, const RunnableGraph* graph) {
  if (graph == nullptr) return "the recorder did not see it being made";
  if (!graph->why_not_followed.empty()) return graph->why_not_followed;
  if (recorder.graphs.are_launched_by_kernels) return "the program launches graphs from kernels";
  return graph->context != present_context() ? "it is of another context" : "";
}

void begin_graph_launch(Recorder& recorder, ApiCall& call) {
  auto& given = const_cast<cuGraphLaunch_params&>(parameters_of<cuGraphLaunch_params>(call));
  call.set_stream(given.hStream);
  CUstreamCaptureStatus status{};
  call.is_listed = false;
  if (recorder.compilations > 0 || cuStreamIsCapturing(call.stream, &status) != CUDA_SUCCESS ||
      status != CU_STREAM_CAPTURE_STATUS_NONE)
    return;
  const auto found = recorder.graphs.runnable.find(given.hGraph);
  RunnableGraph* graph = found == recorder.graphs.runnable.end() ? nullptr : &found->second;
  if (std::string why = why_not_followed(recorder, graph); !why.empty()) {
    call.is_listed = true;
    call.event.details = UnfollowedCall{std::move(why)};
    // Its nodes may record events and wait for them.
    return recorder.order.add(Ordering::all_work, Ordering::host);
  }
  try {
    // The driver reads its parameters again after this callback, and so launches nothing.
    CUgraphExec handle = std::exchange(given.hGraph, empty_graph(recorder.graphs));
    call.event.site = recorder.sites.here_if_quick();
    run_graph(recorder, call, handle, *graph);
  } catch (const DriverFailure& error) {
    if (cuCtxSynchronize() == CUDA_SUCCESS)
      recorder.journal.note(Gap::Kind::recorder_failed,
                            "a graph was cut short by " + driver_failure(error.result).name);
  }
}

void begin_capture(Recorder& recorder, ApiCall& call) {
  call.set_stream(parameters_of<CUstream>(call));
  recorder.capturing_streams.insert(call.stream);
}

void forget_capture(Recorder& recorder, const ApiCall& call) {
  const auto found = recorder.capturing_streams.find(call.stream);
  if (found != recorder.capturing_streams.end()) recorder.capturing_streams.erase(found);
}

constexpr CallDecoder capture_start{begin_capture,
                                    [](Recorder& recorder, ApiCall& call, bool succeeded) {
                                      call.is_listed = false;
                                      if (!succeeded) forget_capture(recorder, call);
                                    }};
constexpr CallDecoder capture_end{.end = [](Recorder& recorder, ApiCall& call, bool /*succeeded*/) {
  call.is_listed = false;
  call.set_stream(parameters_of<CUstream>(call));
  forget_capture(recorder, call);
}};
constexpr CallDecoder graph_destruction{
    [](Recorder& recorder, ApiCall& call) {
      recorder.graphs.origins.erase(parameters_of<CUgraph>(call));
    },
    unlisted};
constexpr CallDecoder runnable_destruction{
    [](Recorder& recorder, ApiCall& call) {
      const auto gone = recorder.graphs.runnable.extract(parameters_of<CUgraphExec>(call));
      const Owned<CUevent_st, cuEventDestroy> event(gone ? gone.mapped().last_end : nullptr);
    },
    unlisted};

template <class Parameters>
constexpr CallDecoder instantiation{.end = end_instantiation<Parameters>};
template <class Parameters>
constexpr CallDecoder change{.end = end_change<Parameters>};

constexpr std::array known_graph_calls{
    NamedDecoder{"cuStreamBeginCapture_v2", capture_start},
    NamedDecoder{"cuStreamBeginCaptureToGraph", capture_start},
    NamedDecoder{"cuStreamEndCapture", capture_end},
    NamedDecoder{"cuGraphDestroy", graph_destruction},
    NamedDecoder{"cuGraphExecDestroy", runnable_destruction},
    NamedDecoder{"cuGraphLaunch", {begin_graph_launch, [](Recorder&, ApiCall&, bool) {}}},
    NamedDecoder{"cuGraphInstantiate", instantiation<cuGraphInstantiate_v2_params>},
    VOXSCOPE_DECODE(cuGraphInstantiate_v2, instantiation),
    VOXSCOPE_DECODE(cuGraphInstantiateWithFlags, instantiation),
    VOXSCOPE_DECODE(cuGraphInstantiateWithParams, instantiation),
    VOXSCOPE_DECODE(cuGraphExecUpdate, change),
    VOXSCOPE_DECODE(cuGraphExecUpdate_v2, change),
    VOXSCOPE_DECODE(cuGraphExecNodeSetParams, change),
    VOXSCOPE_DECODE(cuGraphExecKernelNodeSetParams, change),
    VOXSCOPE_DECODE(cuGraphExecKernelNodeSetParams_v2, change),
    VOXSCOPE_DECODE(cuGraphExecMemcpyNodeSetParams, change),
    VOXSCOPE_DECODE(cuGraphExecMemsetNodeSetParams, change),
    VOXSCOPE_DECODE(cuGraphExecHostNodeSetParams, change),
    VOXSCOPE_DECODE(cuGraphExecChildGraphNodeSetParams, change),
    VOXSCOPE_DECODE(cuGraphExecEventRecordNodeSetEvent, change),
    VOXSCOPE_DECODE(cuGraphExecEventWaitNodeSetEvent, change),
    VOXSCOPE_DECODE(cuGraphNodeSetEnabled, change)};

}  // namespace

CallDecoder graph_decoder(std::string_view name) { return decoder_in(known_graph_calls, name); }

}  // namespace voxscope::capture
