#include "app/ui/panel_context.hpp"

namespace voxscope {

void PanelContext::set_address(Address mode) const {
  if (&sampler() == &scene.layer().sampler) return scene.set_address({mode, mode, mode});
  sampler().address.fill(mode);
}

// Not inline, since moving a Command takes long to compile.
void PanelContext::ask(Command command) const { commands.push_back(std::move(command)); }

}  // namespace voxscope
