/* scan_cutoff.h: a top-N sort's cutoff, in the terms of parts and their images. */
#pragma once
#include "storage/scan/scan_plan.h"

/* Puts first the parts, and the ends of parts, whose rows are likeliest to tighten the scan's cutoff. */
MUST_USE bool scan_order_for_cutoff(Context *cx, Scan *scan);

/* The images of a loaded column, of any form but FORM_BYTES, that the cutoff admits. The set points to `range`. */
RangeSet cutoff_images(const Cutoff *cutoff, const CutoffValue *copy, const PartColumn *column, ImageRange *range);
