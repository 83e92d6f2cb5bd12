/* A document's profiles as a flame graph, beside a table of their functions. */
#pragma once

#include "app/page.h"

#define TM_TYPE_FLAME_PAGE (tm_flame_page_get_type ())
G_DECLARE_FINAL_TYPE (TmFlamePage, tm_flame_page, TM, FLAME_PAGE, TmPage)
