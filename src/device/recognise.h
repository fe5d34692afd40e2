// Corrects and normalises what drivers report about a GPU.
#ifndef CLGEMM_DEVICE_RECOGNISE_H
#define CLGEMM_DEVICE_RECOGNISE_H

#include "device/facts.h"

// Sets `generation`, and `architecture` to match.
void cg_set_intel_generation(cg_facts *facts, int generation);
// The same from AMD's name for a target, such as "gfx90a:xnack-". False if `name` is not one.
bool cg_set_amd_target(cg_facts *facts, cg_span name);

// Each of these corrects a GPU's facts, whether they come from its driver or from a stored profile.
// True means that the generation or the units have changed.
bool cg_recognise_intel(cg_facts *facts);
bool cg_recognise_amd(cg_facts *facts);
// Removes what a card lacks although others of its generation have it.
void cg_recognise_nvidia(cg_facts *facts);
// Names the architecture of a GPU of any other maker, and says whether its local memory is slow.
void cg_recognise_other(cg_facts *facts);
// Through Mesa's Zink. Vulkan tells it neither units nor a clock.
bool cg_runs_over_vulkan(const cg_facts *facts);
// Mesa's llvmpipe says that it is a CPU, but runs work-items in the lanes of its vectors as a GPU
// does. The CPU's kernels have one work-item in a group, and would use one lane.
bool cg_simulates_a_gpu(const cg_facts *facts);
// Replaces the numbers that a driver gives when it does not know.
void cg_replace_placeholders(cg_facts *facts);

#endif
