// clgemm devices: the machine's OpenCL devices, and their profiles.
#include "common/files.h"
#include "common/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *kind_of(const tool_device *device) {
    if (device->type & CL_DEVICE_TYPE_GPU)
        return device->shares_host_memory ? "integrated" : "discrete";
    return device->type & CL_DEVICE_TYPE_CPU ? "cpu" : "other";
}

static tool_status print_table(const char *wanted) {
    tool_device devices[TOOL_MAX_DEVICES];
    int count = 0;
    int chosen = 0;
    TOOL_TRY(tool_list_devices(devices, &count));
    TOOL_TRY(tool_pick_device(devices, count, wanted, &chosen));
    int width = (int)strlen("name");
    for (int i = 0; i < count; i++)
        if ((int)strlen(devices[i].name) > width) width = (int)strlen(devices[i].name);
    printf("   #  %-*s  %-10s  units   MHz  memory GiB  driver\n", width, "name", "kind");
    for (int i = 0; i < count; i++) {
        const tool_device *device = &devices[i];
        printf("%c %2d  %-*s  %-10s  %5u  %4u  %10.1f  %s %s\n", i == chosen ? '*' : ' ', i, width,
               device->name, kind_of(device), device->units, device->megahertz,
               (double)device->memory_bytes / 0x1p30, device->platform, device->driver);
    }
    printf(
        "\n* is used %s --device. `clgemm devices --profiles` lists devices that are not here.\n",
        wanted ? "with this" : "without");
    return TOOL_OK;
}

static tool_status deliver_profile(const clgemm_context *context, const char *path) {
    size_t length = 0;
    TOOL_TRY(tool_library(clgemm_context_profile(context, NULL, 0, &length)));
    char *text = malloc(length + 1);
    if (!text) return TOOL_NO_MEMORY();
    tool_status status = tool_library(clgemm_context_profile(context, text, length + 1, NULL));
    if (status == TOOL_OK && path) status = tool_write_file(path, text, length);
    if (status == TOOL_OK && !path) fputs(text, stdout);
    free(text);
    return status;
}

static tool_status run(const tool_arguments *arguments) {
    if (tool_option_text(arguments, "--profiles")) {
        for (int i = 0; clgemm_profile_name(i); i++) puts(clgemm_profile_name(i));
        return TOOL_OK;
    }
    const char *path = tool_option_text(arguments, "-o");
    if (!path && !tool_option_text(arguments, "--facts") &&
        !tool_option_text(arguments, "--profile"))
        return print_table(tool_option_text(arguments, "--device"));
    tool_session session;
    TOOL_TRY(tool_session_open(arguments, &session));
    tool_status status = deliver_profile(session.context, path);
    tool_session_close(&session);
    return status;
}

static const tool_option options[] = {
    {"--facts", NULL, "print all that is known of one device, as a profile"},
    {"-o", "FILE", "save that profile"},
    {"--profiles", NULL, "list the shipped profiles"},
    {0}};

const tool_command tool_devices_command = {
    .name = "devices",
    .summary = "list the OpenCL devices, or save one's profile",
    .usage = "[OPTION...]",
    .help = "Lists the OpenCL devices. A saved profile lets `explain` and `source` answer for\n"
            "that device on any machine.\n\n"
            "Examples:\n"
            "  clgemm devices\n"
            "  clgemm devices --facts --device cpu\n"
            "  clgemm devices -o my-gpu.profile\n",
    .takes = TOOL_TAKES_DEVICE | TOOL_TAKES_PROFILE,
    .options = options,
    .run = run};
