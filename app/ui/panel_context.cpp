#include "app/ui/panel_context.hpp"

namespace voxscope {

// Not inline, since moving a Command takes long to compile.
void PanelContext::ask(Command command) const { commands.push_back(std::move(command)); }

}  // namespace voxscope
