#include "capture/recorder/graphs/graph_nodes.hpp"

#include "capture/recorder/recorder.hpp"

// Drivers before 545 lack it.
#pragma weak cuGraphGetEdges_v2

namespace voxscope::capture {
namespace {

template <class Parameters>
Parameters read_with(CUresult (*get)(CUgraphNode, Parameters*), CUgraphNode node) {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it.
  Parameters parameters{};
  check(get(node, &parameters));
  return parameters;
}

GraphNode::Launch launch_of(Recorder& recorder, CUgraph graph, CUgraphNode node) {
  GraphNode::Launch launch;
  take_parameters(recorder, read_with(cuGraphKernelNodeGetParams, node), launch);
  const auto attribute = [&](CUlaunchAttributeID id) {
    CUlaunchAttribute it{.id = id};
    return cuGraphKernelNodeGetAttribute(node, id, &it.value) == CUDA_SUCCESS ? it
                                                                              : CUlaunchAttribute{};
  };
  if (const auto it = attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE); it.value.cooperative != 0)
    launch.attributes.push_back(it);
  if (const auto it = attribute(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION); it.value.clusterDim.x > 0)
    launch.attributes.push_back(it);
  if (attribute(CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE)
          .value.deviceUpdatableKernelNode.deviceUpdatable != 0)
    throw CannotFollow{"kernels may change its nodes"};
  if (const auto made = recorder.graphs.origins.find(graph);
      made != recorder.graphs.origins.end() && made->second.contains(node))
    launch.origin = made->second.at(node);
  return launch;
}

decltype(GraphNode::work) work_of(Recorder& recorder, CUgraph graph, CUgraphNode node) {
  switch (read_with(cuGraphNodeGetType, node)) {
    case CU_GRAPH_NODE_TYPE_EMPTY: return {};
    case CU_GRAPH_NODE_TYPE_KERNEL: return launch_of(recorder, graph, node);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return read_with(cuGraphMemcpyNodeGetParams, node);
    case CU_GRAPH_NODE_TYPE_MEMSET: return read_with(cuGraphMemsetNodeGetParams, node);
    case CU_GRAPH_NODE_TYPE_HOST: return read_with(cuGraphHostNodeGetParams, node);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return nodes_of(recorder, read_with(cuGraphChildGraphNodeGetGraph, node));
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return GraphNode::EventWait{read_with(cuGraphEventWaitNodeGetEvent, node)};
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return GraphNode::EventRecord{read_with(cuGraphEventRecordNodeGetEvent, node)};
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: {
      const CUDA_MEM_ALLOC_NODE_PARAMS given = read_with(cuGraphMemAllocNodeGetParams, node);
      return GraphNode::Allocation{given.dptr, given.bytesize};
    }
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return GraphNode::Release{read_with(cuGraphMemFreeNodeGetParams, node)};
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: throw CannotFollow{"it has a conditional node"};
    default: throw CannotFollow{"it has nodes for semaphores or stream memory operations"};
  }
}

bool copies_or_sets(std::span<const GraphNode> nodes,
                    const std::function<bool(CUdeviceptr)>& is_wanted) {
  return std::ranges::any_of(nodes, [&](const GraphNode& node) {
    if (const auto* it = std::get_if<CUDA_MEMCPY3D>(&node.work))
      return is_wanted(it->srcDevice) || is_wanted(it->dstDevice);
    if (const auto* it = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&node.work))
      return is_wanted(it->dst);
    const auto* children = std::get_if<GraphNode::Children>(&node.work);
    return children != nullptr && copies_or_sets(*children, is_wanted);
  });
}

/// The driver does not know of the memory that the recorder's run allocates.
void require_own_memory(std::span<const GraphNode> nodes) {
  std::map<CUdeviceptr, int> allocated;
  for (const GraphNode& node : nodes) {
    if (const auto* it = std::get_if<GraphNode::Allocation>(&node.work)) ++allocated[it->address];
    if (const auto* it = std::get_if<GraphNode::Release>(&node.work)) --allocated[it->address];
  }
  if (std::ranges::any_of(allocated, [](const auto& entry) { return entry.second != 0; }))
    throw CannotFollow{"its memory is allocated or freed outside it"};
  const auto is_own = [&](CUdeviceptr address) {
    return std::ranges::any_of(nodes, [&](const GraphNode& node) {
      const auto* made = std::get_if<GraphNode::Allocation>(&node.work);
      return made != nullptr && address - made->address < made->size;
    });
  };
  if (!allocated.empty() && copies_or_sets(nodes, is_own))
    throw CannotFollow{"it copies or sets memory that it allocates itself"};
}

bool reads_pageable_memory(const GraphNode& node) {
  const auto* copy = std::get_if<CUDA_MEMCPY3D>(&node.work);
  if (copy == nullptr || copy->srcMemoryType == CU_MEMORYTYPE_ARRAY) return false;
  const CUdeviceptr source = copy->srcMemoryType == CU_MEMORYTYPE_HOST
                                 ? reinterpret_cast<CUdeviceptr>(copy->srcHost)
                                 : copy->srcDevice;
  unsigned type = 0;
  return cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, source) ==
         CUDA_ERROR_INVALID_VALUE;
}

/// The driver may read pageable memory before an earlier host function has filled it.
void require_plain_copies(std::span<const GraphNode> nodes) {
  const auto is_on_host = [](const GraphNode& it) {
    return std::holds_alternative<CUDA_HOST_NODE_PARAMS>(it.work);
  };
  if (std::any_of(std::ranges::find_if(nodes, is_on_host), nodes.end(), reads_pageable_memory))
    throw CannotFollow{"it copies from pageable memory after a host function"};
}

}  // namespace

void take_parameters(Recorder& recorder, const CUDA_KERNEL_NODE_PARAMS& given,
                     GraphNode::Launch& launch) {
  launch.function = given.func != nullptr ? given.func : reinterpret_cast<CUfunction>(given.kern);
  launch.shape = {given.gridDimX,  given.gridDimY,  given.gridDimZ,      given.blockDimX,
                  given.blockDimY, given.blockDimZ, given.sharedMemBytes};
  const std::shared_ptr<LiveKernel> live = recorder.kernel_for(launch.function, nullptr);
  if (live->context != present_context()) throw CannotFollow{"it has kernels of another context"};
  launch.arguments = pack_arguments(live->kernel, given.kernelParams, given.extra);
  launch.origin.arrays.clear();
}

std::vector<GraphNode> nodes_of(Recorder& recorder, CUgraph graph) {
  if (cuGraphGetEdges_v2 == nullptr || !are_arguments_known())
    throw CannotFollow{"that needs driver 550 or later"};
  std::size_t count = 0;
  check(cuGraphGetNodes(graph, nullptr, &count));
  std::vector<CUgraphNode> handles(count);
  if (count > 0) check(cuGraphGetNodes(graph, handles.data(), &count));
  check(cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count));
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) check(cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count));

  struct Links {
    std::size_t made;
    std::vector<CUgraphNode> followers;
    std::size_t awaited = 0;
    std::vector<std::size_t> dependencies;
  };
  std::map<CUgraphNode, Links> links;
  for (CUgraphNode handle : handles) links.insert({handle, {links.size()}});
  for (std::size_t i = 0; i < count; ++i) {
    links.at(from[i]).followers.push_back(to[i]);
    ++links.at(to[i]).awaited;
  }
  std::set<std::size_t> ready;
  for (const auto& [handle, it] : links)
    if (it.awaited == 0) ready.insert(it.made);
  std::vector<GraphNode> nodes;
  while (!ready.empty()) {
    CUgraphNode handle = handles[ready.extract(ready.begin()).value()];
    for (CUgraphNode follower : links.at(handle).followers) {
      Links& next = links.at(follower);
      next.dependencies.push_back(nodes.size());
      if (--next.awaited == 0) ready.insert(next.made);
    }
    nodes.push_back({handle, work_of(recorder, graph, handle), links.at(handle).dependencies, true,
                     recorder.journal.new_id(), recorder.journal.new_id()});
  }
  return nodes;
}

GraphNode* find_node(std::vector<GraphNode>& nodes, CUgraphNode handle) {
  for (GraphNode& node : nodes) {
    if (node.handle == handle) return &node;
    auto* children = std::get_if<GraphNode::Children>(&node.work);
    if (GraphNode* found = children != nullptr ? find_node(*children, handle) : nullptr)
      return found;
  }
  return nullptr;
}

void require_runnable(std::span<const GraphNode> nodes) {
  require_own_memory(nodes);
  require_plain_copies(nodes);
}

void update_nodes(std::vector<GraphNode>& nodes, std::vector<GraphNode> given) {
  if (!std::ranges::equal(nodes, given, {}, &GraphNode::dependencies, &GraphNode::dependencies))
    throw CannotFollow{"it was updated from a graph that was built in another order"};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    auto* children = std::get_if<GraphNode::Children>(&nodes[i].work);
    if (children != nullptr && given[i].work.index() == nodes[i].work.index()) {
      update_nodes(*children, get<GraphNode::Children>(std::move(given[i].work)));
    } else {
      nodes[i].work = std::move(given[i].work);
    }
  }
}

}  // namespace voxscope::capture
