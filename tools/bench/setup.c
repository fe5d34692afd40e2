#include "bench/setup.h"

#include "peers/gate.h"

#include <string.h>

enum { CPU_ROUND_FACTOR = 4 }; // threads wake slowly, and share their cores

tool_status open_timing(const tool_arguments *arguments, tool_session *session, race_rules *rules,
                        dataset *data) {
    int64_t rounds = 0;
    double milliseconds = 0;
    size_t rotation = SIZE_MAX;
    TOOL_TRY(tool_option_integer(arguments, "--rounds", 1, MAX_ROUNDS, &rounds));
    TOOL_TRY(tool_option_real(arguments, "--round-ms", 0.01, 60000, &milliseconds));
    TOOL_TRY(tool_option_bytes(arguments, "--rotate", &rotation));
    tool_arguments unbound = *arguments;
    for (int i = 0; i < unbound.option_count; i++)
        if (strcmp(unbound.names[i], "--recipe") == 0) unbound.names[i] = "";
    TOOL_TRY(tool_session_open(&unbound, session));
    if (rounds) rules->rounds = rules->least_rounds = (int)rounds;
    if (milliseconds > 0)
        rules->round_seconds = 1e-3 * milliseconds;
    else if (session->device.type & CL_DEVICE_TYPE_CPU)
        rules->round_seconds *= CPU_ROUND_FACTOR;
    *data = (dataset){session, rotation == SIZE_MAX ? usual_rotation_bytes(session) : rotation,
                      .problem = NULL};
    return TOOL_OK;
}

// On a CPU the host and the device share their cores, so the host's clock tells the whole cost.
tool_status choose_clock(const tool_arguments *arguments, tool_session *session,
                         race_rules *rules) {
    static const char *const clocks[] = {"device", "host"};
    const char *wanted = tool_option_text(arguments, "--clock");
    if (!wanted) wanted = session->device.type & CL_DEVICE_TYPE_CPU ? "host" : "device";
    if (strcmp(wanted, "host") == 0) return TOOL_OK;
    if (strcmp(wanted, "device") != 0)
        return tool_unknown("clock", wanted, clocks, CG_COUNT(clocks));
    rules->uses_device_clock = true;
    return gate_create(session);
}
