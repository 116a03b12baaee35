// The whole library. A strategy needs only <dispatchbench/strategy.h>.
#pragma once

#include <dispatchbench/attach_lists.h>
#include <dispatchbench/image.h>
#include <dispatchbench/methods.h>
#include <dispatchbench/objects.h>
#include <dispatchbench/runtime.h>
#include <dispatchbench/sites.h>
#include <dispatchbench/strategy.h>
