// Text for an XML document, such as a chart.
#ifndef CLGEMM_TOOL_XML_H
#define CLGEMM_TOOL_XML_H

#include "base/text.h"

// Appends UTF-8 text with its markup escaped. A question mark stands for what XML cannot hold.
void xml_add_text(cg_text *xml, const char *text);

#endif
