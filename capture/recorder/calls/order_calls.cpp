// Calls that make the host or a stream wait.
#include <cupti.h>

#include "capture/recorder/calls/calls.hpp"

namespace voxscope::capture {
namespace {

/// What is put into a graph orders nothing now.
template <class Parameters>
Queue queue_in(Recorder& recorder, ApiCall& call) {
  call.set_stream(parameters_of<Parameters>(call).hStream);
  return recorder.is_capturing(call.stream) ? Queue() : recorder.order.queue_of(call.stream);
}

/// A call that is no event, and does something only if it succeeds.
template <void (*Note)(Recorder&, ApiCall&)>
constexpr CallDecoder ordering{.end = [](Recorder& recorder, ApiCall& call, bool succeeded) {
  call.is_listed = false;
  if (succeeded) Note(recorder, call);
}};

template <class Parameters>
void note_stream_end(Recorder& recorder, ApiCall& call) {
  recorder.order.add_host_wait(queue_in<Parameters>(recorder, call));
}

template <class Parameters>
void note_record(Recorder& recorder, ApiCall& call) {
  const Queue queue = queue_in<Parameters>(recorder, call);
  recorder.order.follow_default_stream(queue);
  recorder.order.add(queue.id, recorder.order.id_of(parameters_of<Parameters>(call).hEvent), true);
}

void note_wait(Recorder& recorder, ApiCall& call) {
  const Queue queue = queue_in<cuStreamWaitEvent_params>(recorder, call);
  const Id event = recorder.order.id_of(parameters_of<cuStreamWaitEvent_params>(call).hEvent);
  recorder.order.add(event, queue.id);
  if (queue.is_blocking) recorder.order.add(event, Ordering::blocking_streams);
}

void begin_stream_wait(Recorder& recorder, ApiCall& call) {
  call.set_stream(parameters_of<CUstream>(call));
  if (!recorder.is_capturing(call.stream)) call.wait = ApiCall::Wait::stream;
}

void note_event_end(Recorder& recorder, ApiCall& call) {
  recorder.order.add(recorder.order.id_of(parameters_of<CUevent>(call)), Ordering::host);
}

void note_elapsed_time(Recorder& recorder, ApiCall& call) {
  const auto& given = parameters_of<cuEventElapsedTime_params>(call);
  for (CUevent event : {given.hStart, given.hEnd})
    recorder.order.add(recorder.order.id_of(event), Ordering::host);
}

void note_all_ended(Recorder& recorder, ApiCall& /*call*/) {
  recorder.order.add(Ordering::all_work, Ordering::host);
}

/// Before the call, after which another thread may be given the same handle.
constexpr CallDecoder destruction{
    [](Recorder& recorder, ApiCall& call) { recorder.order.forget(parameters_of<void*>(call)); },
    unlisted};

template <class Parameters>
constexpr CallDecoder stream_end = ordering<note_stream_end<Parameters>>;
/// The host may wait for it by its own means, and go on before this call has returned.
template <class Parameters>
constexpr CallDecoder host_function{note_stream_end<Parameters>, unlisted};
template <class Parameters>
constexpr CallDecoder record = ordering<note_record<Parameters>>;

constexpr std::array known_order_calls{
    NamedDecoder{"cuStreamSynchronize", {begin_stream_wait, unlisted}},
    VOXSCOPE_DECODE(cuStreamQuery, stream_end),
    VOXSCOPE_DECODE(cuLaunchHostFunc, host_function),
    VOXSCOPE_DECODE(cuStreamAddCallback, host_function),
    VOXSCOPE_DECODE(cuEventRecord, record),
    VOXSCOPE_DECODE(cuEventRecordWithFlags, record),
    NamedDecoder{"cuStreamWaitEvent", ordering<note_wait>},
    NamedDecoder{"cuEventSynchronize", ordering<note_event_end>},
    NamedDecoder{"cuEventQuery", ordering<note_event_end>},
    NamedDecoder{"cuEventElapsedTime", ordering<note_elapsed_time>},
    NamedDecoder{"cuEventElapsedTime_v2", ordering<note_elapsed_time>},
    NamedDecoder{"cuStreamDestroy_v2", destruction},
    NamedDecoder{"cuEventDestroy_v2", destruction}};

}  // namespace

CallDecoder order_decoder(std::string_view name) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
  };
  if (name.starts_with("cuCtxSynchronize"))
    return {[](Recorder& /*recorder*/, ApiCall& call) { call.wait = ApiCall::Wait::all_work; },
            unlisted};
  // What these order depends on values in memory or on another program. Taking it for everything
  // gives no false alarm.
  if (starts_with_any({"cuStreamWaitValue", "cuStreamWriteValue", "cuStreamBatchMemOp",
                       "cuWaitExternalSemaphores", "cuSignalExternalSemaphores", "cuCtxRecordEvent",
                       "cuCtxWaitEvent", "cuGreenCtxRecordEvent", "cuGreenCtxWaitEvent"}))
    return {note_all_ended, unlisted};
  if (starts_with_any({"cuCtxDestroy", "cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxReset"}))
    return {[](Recorder& recorder, ApiCall& /*call*/) { recorder.finish_watching(); }, unlisted};
  return decoder_in(known_order_calls, name);
}

}  // namespace voxscope::capture
