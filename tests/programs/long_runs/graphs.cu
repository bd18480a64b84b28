// Programs that launch graphs. The argument chooses one.
#include <array>
#include <string>

#include "tests/programs/program.cuh"

constexpr int count = 64;
constexpr std::size_t bytes = count * sizeof(float);

__global__ void shift(const float* in, float* out, float step) {
  out[threadIdx.x] = in[threadIdx.x] + step;
}
__global__ void root(const float* in, float* out) { out[threadIdx.x] = sqrtf(in[threadIdx.x]); }

struct Shift {
  const float* in;
  float* out;
  float step;
  std::array<void*, 3> arguments{};

  cudaKernelNodeParams parameters() {
    arguments = {static_cast<void*>(&in), static_cast<void*>(&out), &step};
    return {reinterpret_cast<void*>(shift), 1, count, 0, arguments.data()};
  }
};

cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  return graph;
}

cudaGraphNode_t add(cudaGraph_t graph, Shift work, const std::vector<cudaGraphNode_t>& after) {
  cudaGraphNode_t node = nullptr;
  const cudaKernelNodeParams parameters = work.parameters();
  cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters);
  return node;
}

cudaGraph_t captured(cudaStream_t stream, const auto& work) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

cudaGraphExec_t runnable(cudaGraph_t graph) {
  cudaGraphExec_t it = nullptr;
  cudaGraphInstantiate(&it, graph);
  return it;
}

void launch(cudaGraphExec_t graph, cudaStream_t stream, const float* result) {
  cudaGraphLaunch(graph, stream);
  cudaStreamSynchronize(stream);
  print_sum(download(result, count));
}

/// A set, a host function, a copy, a child and two branches.
void every_node(cudaStream_t stream, float* a, float* b, float* c) {
  static float* host = nullptr;
  cudaMallocHost(&host, bytes);
  std::fill_n(host, count, 0.0F);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t cleared = nullptr;
  const cudaMemsetParams clearing{c, 0, 0, 4, count, 1};
  cudaGraphAddMemsetNode(&cleared, graph, nullptr, 0, &clearing);
  cudaGraphNode_t counted = nullptr;
  const cudaHostNodeParams counting_up{[](void*) { host[0] += 1000; }, nullptr};
  cudaGraphAddHostNode(&counted, graph, nullptr, 0, &counting_up);
  cudaGraphNode_t copied = nullptr;
  cudaGraphAddMemcpyNode1D(&copied, graph, &counted, 1, a, host, bytes, cudaMemcpyHostToDevice);
  cudaGraph_t inner = new_graph();
  add(inner, {b, b, 3}, {add(inner, {a, b, 2}, {})});
  cudaGraphNode_t child = nullptr;
  cudaGraphAddChildGraphNode(&child, graph, &copied, 1, inner);
  add(graph, {b, c, 1}, {child, add(graph, {c, c, 7}, {cleared})});
  cudaGraphExec_t it = runnable(graph);
  cudaGraphDestroy(graph);
  for (int i = 0; i < 2; ++i) launch(it, stream, c);
}

void updated(cudaStream_t stream, float* a, float* b, float* c) {
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first = add(graph, {a, b, 1}, {});
  cudaGraphNode_t second = add(graph, {b, c, 10}, {first});
  cudaGraphExec_t it = runnable(graph);
  launch(it, stream, c);
  Shift changed{a, b, 2};
  const cudaKernelNodeParams parameters = changed.parameters();
  cudaGraphExecKernelNodeSetParams(it, first, &parameters);
  launch(it, stream, c);
  cudaGraph_t other = new_graph();
  add(other, {b, c, 20}, {add(other, {a, b, 3}, {})});
  cudaGraphExecUpdateResultInfo result{};
  cudaGraphExecUpdate(it, other, &result);
  launch(it, stream, c);
  cudaGraphNodeSetEnabled(it, second, 0);
  launch(it, stream, b);
}

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  float* a = upload(counting(count, 29.5F));
  float* b = upload(counting(count, 0));
  float* c = upload(counting(count, 0));
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (name == "every_node") every_node(stream, a, b, c);
  if (name == "updated") updated(stream, a, b, c);
  if (name == "late_nan") {
    cudaGraphExec_t it = runnable(captured(stream, [&] {
      shift<<<1, count, 0, stream>>>(a, a, -1);
      root<<<1, count, 0, stream>>>(a, b);
    }));
    for (int step = 0; step < 35; ++step) cudaGraphLaunch(it, stream);
    launch(it, stream, a);
    download(b, count);
  }
  if (name == "no_dependency") {
    cudaGraph_t graph = new_graph();
    add(graph, {a, b, 1}, {});
    add(graph, {b, c, 1}, {});
    cudaGraphLaunch(runnable(graph), stream);
    cudaStreamSynchronize(stream);
    download(c, count);
  }
  if (name == "lasting_memory") {
    float* made = nullptr;
    cudaGraphExec_t it = runnable(captured(stream, [&] {
      cudaMallocAsync(&made, bytes, stream);
      shift<<<1, count, 0, stream>>>(a, made, 1);
    }));
    launch(it, stream, made);
    cudaFree(made);
  }
  std::puts(cudaGetErrorName(cudaGetLastError()));
}
