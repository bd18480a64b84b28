// A program's end of the connection and a viewer's, in one process.
#include <sys/eventfd.h>

#include <random>
#include <set>

#include "base/os/mirror.hpp"
#include "engine/live/inbox.hpp"
#include "tests/support/engine_rig.hpp"
#include "tests/support/stand_in_gpu.hpp"
#include "voxscope/show/host_array.hpp"
#include "voxscope/show/viewer.hpp"

namespace voxscope::test {
namespace {

using live::Update;

class Live : public testing::Test {
 protected:
  Live() {
    std::array<int, 2> ends{};
    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data());
    live::FileNumber bell(eventfd(0, EFD_NONBLOCK));
    programs_socket = live::FileNumber(dup(ends[0]));
    inbox.emplace(live::FileNumber(ends[1]), live::FileNumber(dup(bell.get())), [] {});
    inbox->reply(live::MessageType::started);
    window.emplace(live::Connection{live::FileNumber(ends[0]), std::move(bell), live::FileNumber()},
                   0);
  }

  bool send(const live::Strided& values, const std::string& name = "a",
            const std::string& axes = "zyx") {
    live::HostArray array(values);
    array.description.look = live::make_look(name, axes, {}, live::Labels::no);
    return window->send(array, extras);
  }

  bool send_constant(float value, std::int64_t width = 64, const std::string& name = "a") {
    const std::vector<float> values(static_cast<std::size_t>(width * 32 * 8), value);
    return send({values.data(), {}, {8, 32, width}}, name);
  }

  static void wait_until(const std::function<bool()>& condition) {
    for (const Stopwatch waited; !condition(); std::this_thread::yield()) {
      if (waited.milliseconds() > 30'000) throw std::runtime_error("it did not come true");
    }
  }

  /// Of all that has been sent, as for a screenshot.
  std::vector<Update> collect() {
    send_message(programs_socket, {.type = live::MessageType::screenshot});
    wait_until([&] { return !inbox->take_news().screenshots.empty(); });
    return inbox->collect(problems);
  }

  std::string answer_to(const std::string& packet) {
    EXPECT_EQ(write(programs_socket.get(), packet.data(), packet.size()), packet.size());
    std::vector<std::string> told;
    wait_until([&] { return !(told = window->take_problems()).empty(); });
    return told[0];
  }

  static VoxelView view_of(const Update& update) {
    Progress unwatched;
    return arrange(*update.volume, {}, unwatched).view();
  }

  live::FileNumber programs_socket;
  std::optional<live::Inbox> inbox;
  std::optional<live::ViewerProcess> window;
  Diagnostics problems;
  live::Extras extras;
};

std::vector<double> numbers_of(const Series& series) {
  std::vector<double> numbers;
  std::ranges::transform(series.steps, std::back_inserter(numbers), &Step::number);
  return numbers;
}

TEST_F(Live, TheNewestUpdateOfEachLayerIsShown) {
  for (int i = 1; i <= 50; ++i) send_constant(static_cast<float>(i));
  send_constant(-1, 64, "b");
  const std::vector<Update> updates = collect();
  ASSERT_EQ(updates.size(), 2);
  EXPECT_EQ(updates[0].volume->step, 49);
  EXPECT_THAT(values_of(view_of(updates[0])), testing::Each(50));
  EXPECT_EQ(updates[1].volume->name, "b");
  EXPECT_THAT(collect(), testing::IsEmpty());
}

TEST_F(Live, NoUpdateIsHalfOfTwo) {
  constexpr int last = 600;
  // Each hundredth has another size, and so new slots.
  const std::jthread program([&] {
    for (int i = 1; i <= last; ++i) send_constant(static_cast<float>(i), 16 << (i / 100 % 3 * 2));
  });
  double seen = 0;
  wait_until([&] {
    for (const Update& update : inbox->collect(problems)) {
      EXPECT_GE(update.volume->step.value() + 1, seen);
      seen = update.volume->step.value() + 1;
      Progress unwatched;
      const Summary summary = summarize(view_of(update), unwatched);
      EXPECT_EQ(summary.min, seen);
      EXPECT_EQ(summary.max, seen);
    }
    return seen == last;
  });
  EXPECT_THAT(problems, testing::IsEmpty());
}

TEST_F(Live, TheLatestUpdatesAreKeptWithTheFirstBadOneAndTheOneBefore) {
  extras.history = 4;
  for (int step = 0; step < 1000; ++step) {
    extras.time = step / 8.0;
    send_constant(step == 301 || step == 700 ? NAN : static_cast<float>(step));
    ASSERT_EQ(window->first_bad().has_value(), step >= 301);
  }
  const live::BadUpdate told = window->first_bad().value();
  EXPECT_EQ(std::tie(told.name, told.step, told.time), std::tuple("a", 301, 301 / 8.0));
  const SeriesPtr series = collect().at(0).series;
  EXPECT_THAT(numbers_of(*series), ElementsAre(300, 301, 996, 997, 998, 999));
  const BadStep bad = series->first_bad.value();
  EXPECT_EQ(bad.step.time, 301 / 8.0);
  EXPECT_TRUE(std::isnan(view_of({.volume = bad.step.kept.lock()}).real({})));
  EXPECT_EQ(view_of({.volume = bad.last_good.value().kept.lock()}).real({}), 300);
}

TEST_F(Live, NanThatIsThereFromTheStartIsAMaskUntilItGrows) {
  std::array<double, 4> values{NAN, 1, 2, -INFINITY};
  const live::Strided array{values.data(), {'f', 8}, {1, 1, 4}};
  for (int step = 0; step < 3; ++step) send(array);
  EXPECT_FALSE(window->first_bad());
  values[2] = INFINITY;
  send(array);
  EXPECT_EQ(window->first_bad().value().step, 3);
  EXPECT_TRUE(collect().at(0).series->first_bad.value().had_some_before);
}

TEST_F(Live, LayersThatAreSentInOneTurnOfALoopShareTheirSteps) {
  for (int step = 0; step < 7; ++step) {
    send_constant(1, 4, "u");
    if (step % 3 == 0) send_constant(2, 4, "v");
  }
  const std::vector<Update> updates = collect();
  EXPECT_THAT(numbers_of(*updates.at(0).series), ElementsAre(0, 1, 2, 3, 4, 5, 6));
  EXPECT_THAT(numbers_of(*updates.at(1).series), ElementsAre(0, 3, 6));
}

TEST(LivePast, TheOldestOfAnyLayerMakesRoomUnlessItIsInUse) {
  live::Past past;
  std::shared_ptr<const Volume> in_use;
  // In the wrong order, as they may come.
  for (const unsigned step : {5U, 0U, 1U, 2U, 4U, 3U}) {
    for (const std::uint32_t layer : {0U, 1U}) {
      Volume volume = counting_volume({25, 1, 1});
      volume.step = step;
      const auto shared = std::make_shared<const Volume>(volume);
      if (step == 1 && layer == 1) in_use = shared;
      past.add({{.layer = layer, .volume = shared}, step + 1, {}});
    }
  }
  past.make_room({.on_host = 500});
  EXPECT_THAT(numbers_of(*past.series(0)), ElementsAre(4, 5));
  EXPECT_THAT(numbers_of(*past.series(1)), ElementsAre(1, 4, 5));
  in_use.reset();
  past.make_room({});
  EXPECT_THAT(numbers_of(*past.series(1)), ElementsAre(5));
}

/// Stands for a GPU, and for an array on it whose copy ends when it is told to.
struct SlowGpu : StandInGpu {
  struct Imported : ImportedMemory {
    Imported(int file, std::int64_t size) : memory(live::FileNumber(dup(file)), size) {}
    [[nodiscard]] std::shared_ptr<const Storage> copy_on_gpu(std::int64_t /*bytes*/,
                                                             bool /*is_bfloat16*/) const override {
      return nullptr;
    }
    void download(std::span<std::byte> out) const override {
      std::memcpy(out.data(), memory.values(), out.size());
    }
    live::SharedMemory memory;
  };
  struct Buffer : live::GpuBuffer {
    Buffer(live::SlotHeader& of_slot, SlowGpu& on) : GpuBuffer(of_slot), owner(&on) {
      file = live::FileNumber(memfd_create("buffer", 0));
      size = 2 * live::values_offset;
      EXPECT_EQ(ftruncate(file.get(), size), 0);
      memory.emplace(file, size);
    }
    void wait() const override { owner->finish(); }
    void put(float value) { std::memcpy(memory->values(), &value, sizeof value); }
    SlowGpu* owner;
    std::optional<live::SharedMemory> memory;
  };
  struct Array : live::Array {
    Array(float number, SlowGpu& on, live::ValueType type = {}) : value(number), owner(&on) {
      bytes = live::set_shape(description, type, {1, 1, 1});
      gpu.context_id = 1;
    }
    std::uint64_t copy_to_host(char* /*values*/) const override { throw std::logic_error("host"); }
    std::unique_ptr<live::GpuBuffer> make_buffer(live::SlotHeader& header) const override {
      return std::make_unique<Buffer>(header, *owner);
    }
    void queue_copy(live::GpuBuffer& to, std::uint64_t update,
                    const std::optional<live::GpuCheck>& check) const override {
      owner->queued.emplace_back([=, &buffer = static_cast<Buffer&>(to), on = owner, number = value,
                                  described = description, stamp = to.header.stamp] {
        buffer.put(number);
        if (check) on->judge(*check, buffer.header, update, number, described, stamp);
        buffer.header.finished = update;
      });
    }
    float value;
    SlowGpu* owner;
  };

  std::unique_ptr<ImportedMemory> import_memory(int file, std::int64_t size) override {
    return std::make_unique<Imported>(file, size);
  }

  /// As the kernels of gpu_check.hpp do.
  void judge(const live::GpuCheck& check, live::SlotHeader& header, std::uint64_t update,
             float value, const live::Description& description, const live::Stamp& stamp) {
    if (check.count_before) std::tie(count, first_bad) = std::pair(*check.count_before, 0);
    if (first_bad == 0) {
      header.not_finite = std::isnan(value) ? 1 : 0;
      if (header.not_finite > std::exchange(count, header.not_finite)) first_bad = update;
      if (auto* keeper = static_cast<Buffer*>(check.keepers.at(update % 2))) {
        keeper->put(value);
        keeper->header.description = description;
        keeper->header.stamp = stamp;
        keeper->header.stamp.first_bad = first_bad;
        keeper->header.not_finite = count;
        keeper->header.finished = update;
        for (live::GpuBuffer* it : check.keepers)
          it->header.claim = first_bad == 0 ? 0 : 2 * it->header.finished;
      }
    }
    header.stamp.first_bad = first_bad;
  }

  void finish() {
    for (const std::function<void()>& work : std::exchange(queued, {})) work();
  }

  std::vector<std::function<void()>> queued;
  std::uint64_t count = 0;
  std::uint64_t first_bad = 0;
};

TEST_F(Live, ArraysOnAGpuWaitForTheirCopiesAndForTheViewersGpu) {
  const auto slow = std::make_shared<SlowGpu>();
  for (int step = 0; step < 10; ++step)
    window->send(SlowGpu::Array(std::bit_cast<float>(step), *slow, {'i', 4}));
  EXPECT_THAT(collect(), testing::IsEmpty());
  slow->finish();
  window->disconnect();
  wait_until([&] { return inbox->take_news().awaits_gpu; });
  EXPECT_FALSE(inbox->take_news().has_hung_up);
  inbox->use_gpu(slow);
  wait_until([&] { return inbox->take_news().has_hung_up; });
  const Update last = inbox->collect(problems).at(0);
  EXPECT_THAT(numbers_of(*last.series), ElementsAre(0, 1, 9));
  EXPECT_EQ(view_of(last).real({}), 9);
}

/// The step that is bad, and the steps that are on the host.
class LiveOnAGpu : public Live,
                   public testing::WithParamInterface<std::pair<int, std::set<int>>> {};

TEST_P(LiveOnAGpu, TheFirstBadUpdateAndTheOneBeforeOutlastAProgramThatRunsAhead) {
  const auto& [bad, on_host] = GetParam();
  const auto slow = std::make_shared<SlowGpu>();
  for (int step = 0; step < 40; ++step) {
    const float value = step == bad || step == 30 ? NAN : static_cast<float>(step);
    SlowGpu::Array array(value, *slow);
    array.description.look = live::make_look("a", "zyx", {}, live::Labels::no);
    extras.time = step / 2.0;
    on_host.contains(step) ? send({&value, {}, {1, 1, 1}}) : window->send(array, extras);
  }
  EXPECT_GT(slow->queued.size(), 15);
  slow->finish();
  inbox->use_gpu(slow);
  const SeriesPtr series = collect().at(0).series;
  const BadStep kept = series->first_bad.value();
  EXPECT_EQ(kept.step.number, bad);
  EXPECT_TRUE(std::isnan(view_of({.volume = kept.step.kept.lock()}).real({})));
  EXPECT_EQ(view_of({.volume = kept.last_good.value().kept.lock()}).real({}), bad - 1);
  window->disconnect();
  const live::BadUpdate told = window->first_bad().value();
  EXPECT_EQ(std::tie(told.step, told.time), std::tuple(bad, bad / 2.0));
}

INSTANTIATE_TEST_SUITE_P(Steps, LiveOnAGpu,
                         testing::ValuesIn(std::vector<LiveOnAGpu::ParamType>{
                             {1, {}}, {2, {}}, {17, {}}, {9, {9}}, {9, {8}}, {9, {7}}, {9, {10}}}));

TEST_F(Live, AnyStridesGiveTheSameValues) {
  std::vector<std::int32_t> memory(20'000);
  std::iota(memory.begin(), memory.end(), 0);
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    live::Strided values{&memory[10'000], {'i', 4}};
    for (int axis = 0; axis < 3; ++axis) {
      values.lengths.push_back(static_cast<std::int64_t>(1 + random() % 5));
      values.strides.push_back(std::array{4, 4, -4, 0, 8, 12, 20, 100, -400}[random() % 9]);
    }
    send(values);
    const VoxelView view = view_of(collect().at(0));
    ASSERT_EQ(view.dims(), (Int3{values.lengths[2], values.lengths[1], values.lengths[0]}));
    for (std::int64_t i = 0; i < voxel_count(view.dims()); ++i) {
      const auto [x, y, z] = voxel_at(view.dims(), i);
      ASSERT_EQ(
          view.real({x, y, z}),
          10'000 + (z * values.strides[0] + y * values.strides[1] + x * values.strides[2]) / 4);
    }
  }
}

TEST_F(Live, Bfloat16BecomesFloat32) {
  const std::array<std::uint16_t, 4> halves{0x3F80, 0xC020, 0x7F80, 0x3E20};
  send({halves.data(), {'B', 2}, {1, 2, 2}, {8, 2, 4}});
  EXPECT_THAT(values_of(view_of(collect().at(0))), ElementsAre(1, INFINITY, -2.5, 0.15625));
}

TEST_F(Live, WhatWasSentOutlivesTheProgram) {
  send_constant(7);
  window->disconnect();
  wait_until([&] { return inbox->take_news().has_hung_up; });
  EXPECT_EQ(view_of(inbox->collect(problems).at(0)).real({}), 7);
  EXPECT_FALSE(inbox->take_news().has_updates);
  EXPECT_THAT(read_file("/proc/self/maps"), Not(HasSubstr("voxscope-slot")));
}

TEST_F(Live, TheProgramOutlivesItsViewer) {
  EXPECT_TRUE(send_constant(1));
  inbox.reset();
  EXPECT_FALSE(send_constant(2));
  EXPECT_THAT(window->take_problems(), testing::IsEmpty());
  EXPECT_THAT(read_file("/proc/self/maps"), Not(HasSubstr("voxscope-slot")));
}

TEST_F(Live, DamagedMessagesAreAnsweredAndChangeNothing) {
  const auto packet = [](const live::Message& message) { return bytes_of(std::vector{message}); };
  using enum live::MessageType;
  EXPECT_THAT(answer_to(packet({.version = 2})), HasSubstr("of version 2, and this viewer reads"));
  EXPECT_THAT(answer_to(packet({}).substr(0, 50)), HasSubstr("damaged size"));
  EXPECT_THAT(answer_to(packet({}) + std::string(9000, 'x')), HasSubstr("damaged size"));
  EXPECT_THAT(answer_to(packet({.type = started})), HasSubstr("damaged type"));
  EXPECT_THAT(answer_to(packet({.type = add_slot, .layer = 16})), HasSubstr("or layer"));
  EXPECT_THAT(answer_to(packet({.type = add_slot, .number = live::slots_a_layer})),
              HasSubstr("damaged slot"));
  EXPECT_THAT(answer_to(packet({.type = add_slot})), HasSubstr("without its memory"));
  EXPECT_FALSE(inbox->take_news().asks_to_close);
  send_constant(3);
  EXPECT_EQ(view_of(collect().at(0)).real({}), 3);
}

TEST_F(Live, AnArrayMustFitItsSlot) {
  const std::array<float, 2> values{};
  live::HostArray array({values.data(), {}, {2}});
  array.description.lengths[0] = 1000;
  window->send(array);
  EXPECT_THAT(collect(), testing::IsEmpty());
  EXPECT_THAT(texts_of(problems), ElementsAre(HasSubstr("larger than its slot")));
}

TEST_F(Live, ALayerFollowsItsFeed) {
  EngineRig rig;
  const auto feed = std::make_shared<Feed>();
  send_constant(1);
  feed->replace(collect().at(0).volume);
  rig.engine.loader().open(layer_opening({.path = "a", .feed = feed}));
  rig.engine.settle();
  const int id = rig.scene.layer().id;
  send_constant(2, 16);
  feed->replace(collect().at(0).volume);
  rig.engine.settle();
  EXPECT_EQ(rig.scene.layer().id, id);
  EXPECT_EQ(rig.shown.layers[0].view.real({15, 0, 0}), 2);
  EXPECT_THAT(rig.engine.loader().input_files(), testing::IsEmpty());
}

/// It holds the bytes 0, 1, 2 and so on.
struct CountingRemote : RemoteBytes {
  [[nodiscard]] bool read(std::int64_t offset, std::span<std::byte> out) const override {
    bytes_read += std::ssize(out);
    for (std::byte& byte : out) byte = static_cast<std::byte>(offset++ % 251);
    return !is_lost;
  }

  mutable std::int64_t bytes_read = 0;
  bool is_lost = false;
};

TEST(Mirror, FetchesOnlyWhatIsRead) {
  auto owner = std::make_unique<CountingRemote>();
  CountingRemote& remote = *owner;
  const VoxelView view{std::make_shared<Mirror>(std::move(owner), 100'000),
                       packed_layout({1000, 100, 1}, DType::uint8)};
  EXPECT_EQ(view.real({5, 50, 0}), 50'005 % 251);
  EXPECT_EQ(load_texel(view, {6, 50, 0}), 50'006 % 251);
  EXPECT_EQ(view.real({999, 99, 0}), 99'999 % 251);
  EXPECT_LE(remote.bytes_read, 2 * 4096);
  EXPECT_TRUE(view.storage->intact());
  remote.is_lost = true;
  static_cast<void>(view.storage->data());
  EXPECT_THAT(refusal([&] { view.storage->check_intact(); }), HasSubstr("GPU"));
}

}  // namespace
}  // namespace voxscope::test
