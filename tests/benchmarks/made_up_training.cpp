#include "tests/benchmarks/made_up_training.hpp"

#include <fmt/format.h>

#include <cstring>
#include <random>

#include "capture/file/capture_file.hpp"

namespace voxscope {

void write_made_up_training(const Path& path, int steps) {
  using namespace capture;
  constexpr std::int64_t kernels = 20;
  constexpr std::int64_t tensor_values = 8192;
  constexpr std::int32_t count = tensor_values;
  const Memory pool{.id = 1, .address = std::uint64_t{0x7F00} << 32, .size = 32 * piece_size};
  FileWriter file;
  file.add(ProgramRun{.command = {"python", "train.py"}, .settings = {.checks = true}});
  file.add(pool);
  file.add(Event{.call = "cudaMalloc", .details = Allocation{pool.id}});
  for (Id id = 2; id < 2 + kernels; ++id) {
    const std::string lambda = fmt::format(
        "at::native::layer{}_kernel_cuda(at::TensorIteratorBase&)::{{lambda()#2}}::operator()() "
        "const::{{lambda()#2}}::operator()() const::{{lambda(float)#1}}",
        id - 2);
    file.add(
        Kernel{.id = id,
               .name = fmt::format("void at::native::vectorized_elementwise_kernel<4, {0}, "
                                   "std::array<char*, 2ul> >(int, {0}, std::array<char*, 2ul>)",
                                   lambda),
               .parameters = {{0, 4}, {4, 1}, {8, 16}}});
  }
  std::string piece(piece_size, 0);
  std::vector<Hash> pieces(32, file.add_piece(piece));
  Hash content = file.add_content(pieces);
  std::minstd_rand random(1);  // NOLINT(cert-msc*): the same capture each time.
  for (std::int64_t launch = 0; launch < steps * kernels; ++launch) {
    const std::int64_t out = launch % kernels;
    const std::array offsets{out * piece_size, (out + kernels - 1) % kernels * piece_size};
    KernelLaunch details{.kernel = static_cast<Id>(2 + out),
                         .grid = {8, 1, 1},
                         .block = {128, 1, 1},
                         .arguments = std::string(24, 0)};
    std::memcpy(details.arguments.data(), &count, sizeof count);
    Event event{.call = "cudaLaunchKernel", .was_awaited = launch < Settings().budget / piece_size};
    const Hash before = event.was_awaited ? content : 0;
    if (event.was_awaited) {
      for (std::size_t i = 0; i < tensor_values; ++i) {
        const float value = std::uniform_real_distribution<float>(-1, 1)(random);
        std::memcpy(&piece[4 * i], &value, sizeof value);
      }
      pieces[static_cast<std::size_t>(out)] = file.add_piece(piece);
      content = file.add_content(pieces);
    }
    for (const std::int64_t offset : offsets) {
      const std::uint64_t address = pool.address + static_cast<std::uint64_t>(offset);
      std::memcpy(&details.arguments[8 + 8 * event.uses.size()], &address, sizeof address);
      event.uses.push_back({.argument = 2,
                            .byte = 8 * std::ssize(event.uses),
                            .memory = pool.id,
                            .offset = offset,
                            .before = before,
                            .after = event.was_awaited ? content : 0});
    }
    event.details = std::move(details);
    file.add(std::move(event));
  }
  write_file(path, std::move(file).finish(), {}, Durability::cached);
}

}  // namespace voxscope
