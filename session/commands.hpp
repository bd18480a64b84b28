// What panels ask for, and cannot do themselves in the middle of a frame. The session carries them
// out before the next one.
#pragma once

#include <variant>

#include "engine/measuring/landmarks.hpp"
#include "scene/files/documents.hpp"

namespace voxscope {
namespace command {

/// Each may be a volume, a scene, or a table of names for the labels before it.
struct Open {
  std::vector<Source> sources;
};
struct OpenTyped {
  InlineVolume texels;
};
struct AddLayers {
  std::vector<Source> sources;
};
struct CompareWith {
  Source source;
};
/// Another dataset or other axes for a layer's file.
struct ReplaceVolume {
  std::size_t layer;
  Source source;
};
/// To the loader's question.
struct Answer {
  std::optional<Source> source;
};
struct Reload {};
struct CancelLoading {};
/// Any change to which layers there are, or to their order.
struct EditLayers {
  std::function<void(Scene&)> edit;
};
struct RemoveLayer {
  std::size_t layer;
};
struct SetReference {
  std::size_t layer;
};
struct ShowChannels {};
struct FindPitch {
  RawLayout from;
};
struct FindFastestBlock {};
struct StartLesson {
  const Lesson* lesson;
};
struct ShowLessonState {
  std::string state;
};
struct CloseLesson {};
struct Undo {};
struct Redo {};
/// To a later file in the folder, or an earlier one.
struct StepCase {
  int count;
};
/// The user's own choice, which is remembered.
struct SwitchWorkspace {
  Workspace workspace;
};
struct GoTo {
  Landmark landmark;
};

}  // namespace command

using Command =
    std::variant<command::Open, command::OpenTyped, command::AddLayers, command::CompareWith,
                 command::ReplaceVolume, command::Answer, command::Reload, command::CancelLoading,
                 command::EditLayers, command::RemoveLayer, command::SetReference,
                 command::ShowChannels, command::FindPitch, command::FindFastestBlock,
                 command::StartLesson, command::ShowLessonState, command::CloseLesson,
                 command::Undo, command::Redo, command::StepCase, command::GoTo,
                 command::SwitchWorkspace>;

}  // namespace voxscope
