#include "base/thread_pool.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <array>

namespace voxscope {

int core_count() {
  static const int count = tbb::info::default_concurrency();
  return count;
}

namespace thread_pool {
namespace {

struct Arenas {
  using Rank = tbb::task_arena::priority;

  int threads = threads_a_priority();
  std::array<tbb::task_arena, 4> by_priority{{{threads, 0, Rank::high},
                                              {threads, 0, Rank::normal},
                                              {threads, 0, Rank::normal},
                                              {threads, 0, Rank::low}}};
  tbb::global_control enough_for_all{tbb::global_control::max_allowed_parallelism,
                                     1 + by_priority.size() * static_cast<std::size_t>(threads)};
};

}  // namespace

void run_copies(int copies, Function function, void* argument) {
  // Isolated, so that a thread that waits here takes on no other work, which might be long.
  tbb::this_task_arena::isolate([=] {
    tbb::parallel_for(
        0, copies, [=](int /*copy*/) { function(argument); }, tbb::simple_partitioner());
  });
}

void enqueue(Priority priority, Function function, void* argument) {
  // Never destroyed, since that would wait for idle threads when the program ends.
  static Arenas& arenas = *new Arenas;
  arenas.by_priority[static_cast<std::size_t>(priority)].enqueue([=] { function(argument); });
}

}  // namespace thread_pool
}  // namespace voxscope
