#include "device/recognise.h"

#include "base/integers.h"

#include <stdio.h>
#include <string.h>

// AMD's own driver names the older chips by one code name, and Mesa names most chips by another.
static const struct {
    const char *target, *names;
} amd_code_names[] = {
    {"gfx600", "tahiti"},
    {"gfx601", "pitcairn capeverde verde"},
    {"gfx602", "oland hainan"},
    {"gfx700", "kaveri spectre spooky"},
    {"gfx701", "hawaii grenada"},
    {"gfx703", "kabini kalindi mullins"},
    {"gfx704", "bonaire"},
    {"gfx705", "godavari"},
    {"gfx801", "carrizo bristol"},
    {"gfx802", "iceland tonga"},
    {"gfx803", "fiji ellesmere baffin lexa polaris10 polaris11 polaris12 vegam"},
    {"gfx810", "stoney"},
    {"gfx900", "vega10"},
    {"gfx902", "raven"},
    {"gfx904", "vega12"},
    {"gfx906", "vega20"},
    {"gfx908", "arcturus mi100"},
    {"gfx909", "raven2"},
    {"gfx90a", "aldebaran mi200"},
    {"gfx90c", "renoir"},
    {"gfx1010", "navi10"},
    {"gfx1011", "navi12"},
    {"gfx1012", "navi14"},
    {"gfx1030", "navi21 sienna_cichlid"},
    {"gfx1031", "navi22 navy_flounder"},
    {"gfx1032", "navi23 dimgrey_cavefish"},
    {"gfx1033", "vangogh"},
    {"gfx1034", "navi24 beige_goby"},
    {"gfx1035", "rembrandt yellow_carp"},
    {"gfx1036", "raphael_mendocino"},
    {"gfx1100", "navi31"},
    {"gfx1101", "navi32"},
    {"gfx1102", "navi33"},
    {"gfx1103", "phoenix phoenix2"},
};

// Takes the next word of a device's name off the front of `rest`.
static bool next_name_word(const char **rest, cg_span *word) {
    static const char separators[] = " (),:";
    word->start = *rest + strspn(*rest, separators);
    word->length = strcspn(word->start, separators);
    *rest = word->start + word->length;
    return word->length > 0;
}

static bool starts_with(cg_span word, const char *prefix) {
    size_t length = strlen(prefix);
    return word.length >= length && cg_span_is((cg_span){word.start, length}, prefix);
}

// The digits that follow `prefix`, or 0 if the word starts otherwise.
static size_t digits_after(cg_span word, const char *prefix) {
    return starts_with(word, prefix) ? strspn(word.start + strlen(prefix), "0123456789") : 0;
}

void cg_set_intel_generation(cg_facts *facts, int generation) {
    facts->generation = generation;
    snprintf(facts->architecture, sizeof facts->architecture, "ip-%d.%d", generation / 100,
             generation % 100);
}

// Release 1.0 recorded the IP version of drivers up to 23.05 as four times its major number. The
// minor number is lost, but the chips of version 12 differ in their sub-groups and work-groups.
static int restored_generation(const cg_facts *facts) {
    enum { XE_LP_MAX_GROUP = 512 };
    int major = facts->generation / 4;
    if (major != 12 || facts->max_group <= XE_LP_MAX_GROUP) return 100 * major;
    return facts->sub_groups & 1 << 3 ? 1255 : 1260;
}

bool cg_recognise_intel(cg_facts *facts) {
    enum { EUS_IN_CORE = 16 };
    bool is_garbled = facts->generation > 0 && facts->generation < 100;
    if (is_garbled) cg_set_intel_generation(facts, restored_generation(facts));
    // Under Windows the driver counts half an Xe core as a sub-slice. Xe-HPC's cores have 8 EUs.
    bool has_large_cores = facts->generation / 100 == 12 && facts->generation / 10 != 126;
    bool counts_halves =
        has_large_cores && facts->units > 1 && facts->eus == facts->units * EUS_IN_CORE / 2;
    if (counts_halves) facts->units = (int)cg_ceil_div(facts->eus, EUS_IN_CORE);
    return is_garbled || counts_halves;
}

bool cg_set_amd_target(cg_facts *facts, cg_span name) {
    enum { PREFIX = 3 };
    size_t digits = digits_after(name, "gfx");
    if (digits < 2 || digits > 4) return false;
    int generation = 0;
    for (size_t i = 0; i < digits; i++) generation = 10 * generation + name.start[PREFIX + i] - '0';
    if (digits == 2) { // the last digit is hexadecimal: gfx90a follows gfx909
        char last = name.start[PREFIX + digits++];
        if (last < 'a' || last > 'f') return false;
        generation = 10 * generation + 10 + last - 'a';
    }
    facts->generation = generation;
    snprintf(facts->architecture, sizeof facts->architecture, "gfx%.*s", (int)digits,
             name.start + PREFIX);
    return true;
}

static cg_span amd_target_of(cg_span word) {
    for (int i = 0; i < CG_COUNT(amd_code_names); i++) {
        const char *rest = amd_code_names[i].names;
        for (cg_span name; next_name_word(&rest, &name);) {
            char text[32];
            snprintf(text, sizeof text, "%.*s", CG_QUOTE(name));
            if (cg_span_is(word, text)) return cg_span_of(amd_code_names[i].target);
        }
    }
    return word;
}

// Mesa puts the chip's name after the product's, so the last word that names a chip holds.
bool cg_recognise_amd(cg_facts *facts) {
    if (facts->generation) return false;
    const char *rest = facts->name;
    for (cg_span word; next_name_word(&rest, &word);) cg_set_amd_target(facts, amd_target_of(word));
    // From gfx10 on, a unit is a pair of CUs, as AMD's driver counts them. Mesa counts single ones.
    bool has_amd_name = digits_after(cg_span_of(facts->name), "gfx") > 0;
    if (facts->generation >= 1000 && !has_amd_name)
        facts->units = (int)cg_ceil_div(facts->units, 2);
    return facts->generation != 0;
}

// TU116 and TU117 are sm_75 without tensor cores, and only the product's name tells: GTX 16xx,
// MX450 and MX550, T400 to T2000, and CMP 30HX. The T4, T10 and T40 do have them.
static bool lacks_tensor_cores(const cg_facts *facts) {
    const char *rest = facts->name;
    for (cg_span word; facts->generation == 75 && next_name_word(&rest, &word);)
        if (cg_span_is(word, "GTX") || cg_span_is(word, "30HX") || digits_after(word, "MX") >= 3 ||
            digits_after(word, "T") >= 3)
            return true;
    return false;
}

void cg_recognise_nvidia(cg_facts *facts) {
    if (lacks_tensor_cores(facts)) facts->instruction_count = 0;
    // A driver may offer the dot-product extension on a card that lacks the dp4a instruction.
    if (facts->generation && facts->generation < 61) facts->features &= ~(1 << CG_HAS_DOT);
}

bool cg_simulates_a_gpu(const cg_facts *facts) {
    return starts_with(cg_span_of(facts->name), "llvmpipe");
}

bool cg_runs_over_vulkan(const cg_facts *facts) {
    return starts_with(cg_span_of(facts->name), "zink");
}

// By a word of the name that the maker's driver gives, or Mesa's.
static const char *architecture_of(cg_span word) {
    static const struct {
        const char *prefix, *architecture;
    } makes[] = {{"Mali", "mali"},
                 {"Immortalis", "mali"},
                 {"Adreno", "adreno"},
                 {"Apple", "apple"},
                 {"V3D", "videocore"}};
    for (int i = 0; i < CG_COUNT(makes); i++)
        if (starts_with(word, makes[i].prefix)) return makes[i].architecture;
    return digits_after(word, "FD") == 3 ? "adreno" : NULL;
}

// Adreno has local memory, but the fastest kernels that are known for it do without. Rusticl says
// of every device that its local memory is global.
void cg_recognise_other(cg_facts *facts) {
    const char *rest = facts->name;
    const char *architecture = NULL;
    for (cg_span word; !architecture && next_name_word(&rest, &word);)
        architecture = architecture_of(word);
    if (architecture || cg_simulates_a_gpu(facts) || cg_runs_over_vulkan(facts))
        facts->features &= ~(1 << CG_HAS_SLOW_LOCAL);
    if (!architecture) return;
    snprintf(facts->architecture, sizeof facts->architecture, "%s", architecture);
    if (strcmp(architecture, "apple") != 0) facts->features |= 1 << CG_HAS_SLOW_LOCAL;
}

// Mesa's freedreno gives 9999 units, for which k would be split into hundreds of parts, and Zink
// gives one. Qualcomm's driver gives a clock of 1 MHz, Arm's 5 MHz, and Mesa's iris 400 MHz.
void cg_replace_placeholders(cg_facts *facts) {
    enum {
        UNKNOWN_UNITS = 9999,
        FEW_UNITS = 4,
        USUAL_UNITS = 32,
        SLOWEST_MHZ = 50,
        IRIS_MHZ = 400
    };
    bool is_iris = facts->vendor == CG_VENDOR_INTEL && !facts->generation;
    if (facts->clock_mhz < SLOWEST_MHZ || (is_iris && facts->clock_mhz == IRIS_MHZ))
        facts->clock_mhz = 0;
    if (facts->fma_rate) return; // the units are measured
    if (facts->units == UNKNOWN_UNITS) facts->units = FEW_UNITS;
    if (facts->units == 1 && cg_runs_over_vulkan(facts)) facts->units = USUAL_UNITS;
}
