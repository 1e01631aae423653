#include "query/engine/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "query/engine/spawn.h"
#include "query/engine/spill.h"

enum {
    /* A worker that takes longer to give up a query costs more than a new one. */
    CANCEL_WAIT_MS = 200,
    FIRST_READ_SIZE = 4096,
    LAST_WORDS_MAX = 512,
};

struct Process {
    Child child; /* its id is 0 once it has been waited for */
    uint64_t memory_bytes;
    Spill spill;
    uint64_t query_count;
    bool is_busy;  /* it owes us an END or an ERROR */
    bool is_spent; /* it says so, or is dead, or has half a query */
    Buffer input;
    size_t taken; /* of the input: the last frame */
};

/* Returns its status. */
static int kill_and_wait(Process *process)
{
    int status = 0;

    if (process->child.id != 0) {
        (void)kill(process->child.id, SIGKILL);
        while (waitpid(process->child.id, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    process->child.id = 0;
    process->is_spent = true;
    return status;
}

void process_end(Process *process)
{
    (void)kill_and_wait(process);
    close(process->child.data);
    close(process->child.control);
    spill_close(&process->spill);
    buffer_free(&process->input);
    free(process);
}

static bool explain_death(Process *process, SqlError *err)
{
    char words[LAST_WORDS_MAX];
    int status = kill_and_wait(process);
    ssize_t size = recv(process->child.control, words, sizeof words, MSG_DONTWAIT);

    if (WIFEXITED(status) && WEXITSTATUS(status) == WORKER_OUT_OF_MEMORY_STATUS)
        return engine_fail_for_memory(process->memory_bytes, err);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
        sql_error_format(err, SQLSTATE_OUT_OF_MEMORY, "the query's process was killed");
        error_hint(&err->error, "the machine may be short of memory: try again, or lower "
                                "--query-memory");
    } else {
        sql_error_format(err, SQLSTATE_INTERNAL, "the query's process crashed, with %s %d",
                         WIFSIGNALED(status) ? "signal" : "status",
                         WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
        error_hint(&err->error, "nothing else was harmed; please report the query");
    }
    log_warn("%s%s%.*s", err->error.message, size > 0 ? ": " : "", (int)MAX_OF(size, 0), words);
    return false;
}

/* Until the socket is ready, or at least worth trying. */
static bool await(const Process *process, short event, const Interrupt *interrupt, SqlError *err)
{
    struct pollfd watched[] = {
        {.fd = process->child.data, .events = event},
        {.fd = interrupt->cancel != NULL ? interrupt->cancel->descriptor : -1, .events = POLLIN},
    };
    int64_t left_ms = MAX_OF(interrupt->deadline_ms - clock_monotonic_ms(), 0);

    (void)poll(watched, COUNT_OF(watched),
               interrupt->deadline_ms != 0 ? (int)MIN_OF(left_ms, INT_MAX) : -1);
    return interrupt_check(interrupt, err);
}

/* `frame` starts with room for its header. */
static bool send_frame(Process *process, FrameKind kind, Buffer *frame, const Interrupt *interrupt,
                       SqlError *err)
{
    FrameHeader header = {.kind = (uint16_t)kind, .size = (uint32_t)(frame->size - sizeof header)};

    if (frame->size > FRAME_SIZE_MAX)
        return sql_fail(err, SQLSTATE_LIMIT_EXCEEDED,
                        "the query and the deletes of its tables take more than %zu GiB",
                        FRAME_SIZE_MAX / GIB);
    memcpy(frame->data, &header, sizeof header);
    process->is_spent = true;
    for (size_t sent = 0; sent < frame->size;) {
        ssize_t count = send(process->child.data, frame->data + sent, frame->size - sent,
                             MSG_NOSIGNAL | MSG_DONTWAIT);

        if (count >= 0)
            sent += (size_t)count;
        else if (errno != EAGAIN && errno != EINTR)
            return explain_death(process, err);
        else if (!await(process, POLLOUT, interrupt, err))
            return false;
    }
    process->is_spent = false;
    process->is_busy = true;
    return true;
}

bool process_send_query(Process *process, const EngineQuery *query, const Interrupt *interrupt,
                        SqlError *err)
{
    Buffer frame = {0};

    (void)buffer_extend(&frame, sizeof(FrameHeader));
    query_pack(query, &frame);
    bool ok = send_frame(process, FRAME_QUERY, &frame, interrupt, err);

    process->query_count += ok;
    buffer_free(&frame);
    return ok;
}

/* Reads until there are `size` bytes, and at most up to `size_max`. */
static bool fill(Process *process, size_t size, size_t size_max, const Interrupt *interrupt,
                 SqlError *err)
{
    Buffer *input = &process->input;

    while (input->size < size) {
        if (!await(process, POLLIN, interrupt, err))
            return false;
        size_t room = size_max - input->size;
        ssize_t count = recv(process->child.data, buffer_reserve(input, room), room, MSG_DONTWAIT);

        if (count > 0)
            input->size += (size_t)count;
        else if (count == 0 || (errno != EAGAIN && errno != EINTR))
            return explain_death(process, err);
    }
    return true;
}

static bool is_sound(FrameHeader header)
{
    if (header.kind == FRAME_ERROR)
        return header.size == sizeof(SqlError);
    return (header.kind == FRAME_ROWS || header.kind == FRAME_END) && header.size <= FRAME_SIZE_MAX;
}

bool process_receive(Process *process, const Interrupt *interrupt, Frame *out, SqlError *err)
{
    Buffer *input = &process->input;
    FrameHeader header;

    input->size -= process->taken;
    if (input->size > 0)
        memmove(input->data, input->data + process->taken, input->size);
    process->taken = 0;
    if (!fill(process, sizeof header, FIRST_READ_SIZE, interrupt, err))
        return false;
    memcpy(&header, input->data, sizeof header);
    size_t size = sizeof header + header.size;

    if (!is_sound(header))
        return explain_death(process, err);
    if (!fill(process, size, size, interrupt, err))
        return false;
    process->taken = size;
    process->is_busy = header.kind == FRAME_ROWS;
    process->is_spent = header.is_spent;
    *out = (Frame){header.kind, slice_make(input->data + sizeof header, header.size)};
    if (header.kind == FRAME_ERROR)
        memcpy(err, out->body.data, sizeof *err);
    return header.kind != FRAME_ERROR;
}

Buffer process_take_frame(Process *process)
{
    Buffer input = process->input;

    process->input = (Buffer){0};
    process->taken = 0;
    return input;
}

bool process_settle(Process *process)
{
    Interrupt patience = {.deadline_ms = clock_monotonic_ms() + CANCEL_WAIT_MS};
    Frame frame;
    SqlError ignored;

    if (process->is_busy && !process->is_spent) {
        (void)send(process->child.control, &process->query_count, sizeof process->query_count,
                   MSG_NOSIGNAL | MSG_DONTWAIT);
        while (process->is_busy && process_receive(process, &patience, &frame, &ignored))
            continue;
    }
    Buffer input = process_take_frame(process);

    buffer_free(&input);
    return !process->is_busy && !process->is_spent;
}

bool process_is_usable(const Process *process)
{
    struct pollfd watched = {.fd = process->child.data, .events = POLLIN};

    return poll(&watched, 1, 0) == 0 &&
           (process->spill.path == NULL || access(process->spill.path, F_OK) == 0);
}

static void give_spill_folder(Process *process, const char *scratch_folder, WorkerSetup *setup)
{
    Error trouble;

    if (scratch_folder == NULL)
        return;
    if (!spill_open(scratch_folder, &process->spill, &trouble)) {
        error_wrap(&trouble, "each query must fit in --query-memory");
        log_error(LOG_WARN, &trouble);
    } else if (snprintf(setup->spill_folder, PATH_MAX, "%s/files", process->spill.path) >=
               PATH_MAX) {
        setup->spill_folder[0] = '\0';
    }
}

bool process_start(const EngineOptions *options, const Interrupt *interrupt, Process **out,
                   SqlError *err)
{
    WorkerSetup setup = {.memory_bytes = options->memory_bytes};
    Child child;
    Buffer frame = {0};
    Frame ready;

    if (!spawn_worker(&child, &err->error))
        return sql_classify(err, SQLSTATE_INSUFFICIENT_RESOURCES);
    Process *process = NEW(Process);

    *process = (Process){.child = child, .memory_bytes = options->memory_bytes};
    give_spill_folder(process, options->scratch_folder, &setup);
    (void)buffer_extend(&frame, sizeof(FrameHeader));
    buffer_append(&frame, &setup, sizeof setup);
    bool ok = send_frame(process, FRAME_SETUP, &frame, interrupt, err) &&
              process_receive(process, interrupt, &ready, err);

    buffer_free(&frame);
    if (ok)
        *out = process;
    else
        process_end(process);
    return ok;
}
