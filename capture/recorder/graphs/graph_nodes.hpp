// A graph as the recorder keeps it, so that it can run its nodes one by one.
#pragma once

#include "capture/recorder/pools/pools.hpp"

namespace voxscope::capture {

/// Thrown for a graph that only the driver can run.
struct CannotFollow {
  std::string why;  ///< The end of a sentence.
};

/// What the recorder knew when a launch was put into a graph.
struct NodeOrigin {
  Id site = 0;
  std::vector<PoolArray> arrays;
};

struct GraphNode {
  struct Launch {
    CUfunction function = nullptr;
    CUlaunchConfig shape{};
    std::vector<CUlaunchAttribute> attributes;
    std::string arguments;
    NodeOrigin origin;
  };
  struct EventRecord {
    CUevent event;
  };
  struct EventWait {
    CUevent event;
  };
  struct Allocation {
    CUdeviceptr address;
    std::size_t size;
  };
  struct Release {
    CUdeviceptr address;
  };
  using Children = std::vector<GraphNode>;

  CUgraphNode handle = nullptr;
  std::variant<std::monostate, Launch, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS,
               CUDA_HOST_NODE_PARAMS, EventRecord, EventWait, Allocation, Release, Children>
      work;
  std::vector<std::size_t> dependencies;  ///< By their places, which all lie before its own.
  bool is_enabled = true;
  /// For the order of work: a branch that begins with it, and the point at which it ends.
  Id branch = 0;
  Id end = 0;
};

/// An instantiated graph.
struct RunnableGraph {
  std::vector<GraphNode> nodes;
  std::string why_not_followed;
  CUcontext context = nullptr;
  bool allocates = false;
  Id start = 0;
  CUevent last_end = nullptr;  ///< Each launch comes after the one before, in whatever stream.
};

class Recorder;

struct Graphs {
  std::map<CUgraph, std::map<CUgraphNode, NodeOrigin>> origins;
  std::map<CUgraphExec, RunnableGraph> runnable;
  std::map<CUcontext, CUgraphExec> empty;
  bool are_launched_by_kernels = false;
};

/// In an order in which they can run, which keeps to that of their making. These three throw
/// CannotFollow and DriverFailure.
std::vector<GraphNode> nodes_of(Recorder& recorder, CUgraph graph);
void take_parameters(Recorder& recorder, const CUDA_KERNEL_NODE_PARAMS& given,
                     GraphNode::Launch& launch);
void require_runnable(std::span<const GraphNode> nodes);

/// Also among the children. Null if there is none.
GraphNode* find_node(std::vector<GraphNode>& nodes, CUgraphNode handle);

/// Takes the work of a graph of the same shape, as cuGraphExecUpdate does.
void update_nodes(std::vector<GraphNode>& nodes, std::vector<GraphNode> given);

/// Gives each node to the stream, as if the program had. Throws DriverFailure.
struct ApiCall;
void run_graph(Recorder& recorder, const ApiCall& call, CUgraphExec handle, RunnableGraph& graph);

}  // namespace voxscope::capture
