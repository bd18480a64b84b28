// What traced replays found, in words.
#include "base/text.hpp"
#include "capture/findings/checks.hpp"

namespace voxscope::capture {
namespace {

struct BadPlace {
  std::string owner;  ///< The argument or the variable.
  std::string element;
  std::int64_t elements = 0;
};

BadPlace place_in_variable(const BadAccess& access) {
  return {access.variable,
          fmt::format("byte {} of the variable {}", access.offset, access.variable)};
}

/// It also points the finding there.
BadPlace place_in_buffer(const Capture& capture, const BadAccess& access, Finding& finding) {
  const Event& event = capture.events[access.event];
  const Use& use = use_leading_to(event, access.memory, access.offset);
  const Shape shape = shape_of(capture, access.event, use);
  const std::int64_t size = shape.value_size();
  const std::int64_t from_pointer = access.offset - use.offset;
  finding.subject = use.memory;
  finding.offset = use.offset;
  if (access.kind != BadAccess::Kind::out_of_bounds)
    finding.voxel = shape.voxel_at_offset(access.offset);
  const std::string argument = CallArguments(capture, event).name_of(use);
  const std::string voxel = finding.voxel && shape.layout.dims[1] > 1
                                ? fmt::format(" at ({})", fmt::join(*finding.voxel, ", "))
                                : "";
  return {argument,
          fmt::format("element {}{} of {} ({})",
                      (from_pointer - (from_pointer < 0 ? size - 1 : 0)) / size, voxel,
                      capture.label(use.memory, use.offset), argument),
          (used_size(capture.memory(use.memory)) - use.offset) / size};
}

std::string text_of(const Accessor& it) {
  return fmt::format(
      "thread ({}) of block ({}){}", fmt::join(it.thread, ", "), fmt::join(it.block, ", "),
      it.place.empty()
          ? ""
          : fmt::format(", {}{},", it.place.starts_with("near ") ? "" : "at ", it.place));
}

std::string_view verb_of(const Accessor& it) {
  return name_list("reads", "writes", "atomically changes")[static_cast<std::size_t>(it.action)];
}

std::string race_text(const BadAccess& access, const std::string& element) {
  const Accessor& first = access.threads[0];
  const Accessor& second = access.threads[1];
  const bool both_write = first.action == second.action;
  const bool reads =
      first.action == Accessor::Action::read || second.action == Accessor::Action::read;
  return fmt::format(
      "{} {} {}, and {} {}, with nothing to order them. {}", text_of(first), verb_of(first),
      element, text_of(second),
      both_write ? "writes another value there" : fmt::format("{} it", verb_of(second)),
      reads ? "Write into a second buffer, or add to a shared value with an atomic."
            : (both_write ? "Give each element one thread: check the index and its guard."
                          : "Set it before the launch."));
}

/// PyTorch runs that in a thread of its own, where there is no line of Python.
bool is_in_backward_pass(const Capture& capture, const Event& event) {
  const auto first = std::ranges::find(capture.events, event.process, &Event::process);
  return event.thread != first->thread && capture.site(event.site).file.empty();
}

}  // namespace

void find_bad_accesses(Examination& examination) {
  using enum BadAccess::Kind;
  const Capture& capture = examination.capture;
  for (const BadAccess& access : capture.bad_accesses) {
    const Event& event = capture.events[access.event];
    const Memory& memory = capture.memory(access.memory);
    // How a library uses its scratch space is its own business.
    if (memory.array.type == scratch_type) continue;
    Finding finding{.level = Level::warning, .event = access.event};
    const auto [owner, element, size] =
        access.memory == 0 ? place_in_variable(access) : place_in_buffer(capture, access, finding);
    const std::string deed =
        fmt::format("{} {} {}", text_of(access.threads[0]), verb_of(access.threads[0]), element);
    if (access.kind == race) {
      finding.kind = FindingKind::race;
      finding.text = race_text(access, element);
      finding.lesson = "race";
      // CuPy's labelling of regions, for one, lets threads race towards the same result.
      const std::string library = actor_of(capture, event).starts_with("cupyx_")
                                      ? "CuPy"
                                      : capture.kernel(event.as<KernelLaunch>()->kernel).library;
      if (!library.empty()) {
        finding.level = Level::note;
        finding.text +=
            fmt::format(" This is one of {}'s own kernels, which may race on purpose.", library);
      }
    } else if (access.kind == out_of_bounds) {
      finding.kind = FindingKind::out_of_bounds;
      finding.level = Level::error;
      finding.text = fmt::format("{}, which has {}. Check the index and its guard.", deed,
                                 amount(size, "element"));
      finding.lesson = "out-of-bounds";
    } else {
      finding.kind = FindingKind::uninitialized_read;
      finding.level = access.kind == uninitialized_read ? Level::warning : Level::note;
      finding.text =
          deed + (access.kind == uninitialized_read
                      ? ", which nothing has written, and the result depends on it. CUDA does not "
                        "clear fresh memory: set it first."
                      : ", which nothing has written. The kernel was not seen to compute with it.");
      finding.lesson = "uninitialized-read";
      if (access.kind == uninitialized_read && memory.pool != 0 &&
          is_in_backward_pass(capture, event)) {
        finding.level = Level::note;
        finding.text += " This is a backward pass, which PyTorch warms up on empty tensors.";
      }
    }
    finding.text = fmt::format("In {}, {}", actor_of(capture, event), finding.text);
    if (access.count > 1)
      finding.text += fmt::format(" The trace has {} such addresses.", counted(access.count));
    examination.add(examination.origin_of(event) + owner, std::move(finding));
  }
}

}  // namespace voxscope::capture
