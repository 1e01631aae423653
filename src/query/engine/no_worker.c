/* Takes the place of worker/ where duckdb.h is missing. */
#include <unistd.h>

#include "base/file.h"
#include "query/engine/protocol.h"

void worker_serve(void)
{
    struct {
        FrameHeader header;
        SqlError error;
    } frame = {.header = {.kind = FRAME_ERROR, .size = sizeof frame.error}};
    uint8_t ignored[sizeof(WorkerSetup)];
    Error unheard;

    engine_fail_for_library(&frame.error, "this walberg was built without its header, duckdb.h");
    bool ok = file_write(WORKER_DATA_DESCRIPTOR, "the engine",
                         slice_make(&frame, sizeof frame.header + sizeof frame.error), &unheard);

    while (ok)
        ok = read(WORKER_DATA_DESCRIPTOR, ignored, sizeof ignored) > 0;
    _exit(0);
}
