// So that `-I client` is enough in a checkout. An install has the model's own header here.
#pragma once

#include "../../../sampling/model/voxscope/texture_unit/kind.hpp"
