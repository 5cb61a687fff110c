#pragma once

// All that a panel draws with.
#include "app/gui/ui/controls.h"
#include "app/gui/ui/fields.h"
#include "app/gui/ui/frame.h"
#include "app/gui/ui/keyboard.h"
#include "app/gui/ui/notice.h"
#include "app/gui/ui/panels.h"
#include "app/gui/ui/popups.h"
#include "app/gui/ui/probe.h"
#include "app/gui/ui/text.h"
#include "app/gui/ui/tooltip.h"
