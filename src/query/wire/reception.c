/* Only the reception's own thread adds and frees guests, and it alone closes their sockets. So it
 * can poll them without the mutex, which is how a client's leaving ends its query. */
#include "query/wire/reception.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/thread.h"
#include "query/sql/parse.h"
#include "query/wire/socket.h"

enum {
    PAUSE_MS = 1000 /* after running out of descriptors or threads */
};

typedef enum {
    GUEST_WAITING,
    GUEST_ADMITTED,
    GUEST_DONE,
} GuestStatus;

typedef struct {
    Socket socket;
    Reception *reception;
    Arrival arrival;
    Thread thread;
    GuestStatus status; /* under the mutex */
} Guest;

struct Reception {
    const Listener *listener;
    Door *door;
    const Tls *tls;
    size_t sessions_max;
    Thread thread;
    Flag wake;
    int32_t last_id;
    int64_t paused_until_ms;
    Mutex mutex;
    LIST(Guest *) guests; /* oldest first */
};

static size_t count_guests(const Reception *reception, GuestStatus status)
{
    size_t count = 0;

    for (size_t i = 0; i < reception->guests.count; i++)
        count += reception->guests.items[i]->status == status;
    return count;
}

static bool admit(Peer *peer)
{
    Guest *guest = (Guest *)peer;
    Reception *reception = guest->reception;

    mutex_lock(&reception->mutex);
    bool has_place = !atomic_load(&peer->is_ending) &&
                     count_guests(reception, GUEST_ADMITTED) < reception->sessions_max;
    if (has_place)
        guest->status = GUEST_ADMITTED;
    mutex_unlock(&reception->mutex);
    flag_raise(&reception->wake);
    return has_place;
}

static void cancel(Peer *peer, int32_t id, uint32_t secret)
{
    Reception *reception = ((Guest *)peer)->reception;

    mutex_lock(&reception->mutex);
    for (size_t i = 0; i < reception->guests.count; i++) {
        Guest *guest = reception->guests.items[i];
        Peer *other = &guest->socket.peer;

        if (guest->status == GUEST_ADMITTED && other->id == id && other->secret == secret)
            flag_raise(&other->cancel);
    }
    mutex_unlock(&reception->mutex);
}

static const PeerCalls calls = {socket_receive, socket_send, socket_secure, admit, cancel};

/* The place is free before the client can see that the connection has ended. */
static void *attend(void *argument)
{
    Guest *guest = argument;
    Reception *reception = guest->reception;
    sigset_t blocked; /* OpenSSL writes without MSG_NOSIGNAL */

    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    CHECK(pthread_sigmask(SIG_BLOCK, &blocked, NULL) == 0);
    peer_serve(&guest->socket.peer);
    mutex_lock(&reception->mutex);
    guest->status = GUEST_DONE;
    mutex_unlock(&reception->mutex);
    socket_finish(&guest->socket);
    flag_raise(&reception->wake);
    return NULL;
}

static void guest_free(Guest *guest)
{
    close(guest->socket.descriptor);
    flag_destroy(&guest->socket.peer.cancel);
    free(guest);
}

static bool welcome(Reception *reception, const Arrival *arrival, Error *err)
{
    Guest *guest = NEW(Guest);

    reception->last_id = reception->last_id % INT32_MAX + 1;
    *guest = (Guest){
        .socket = {.peer = {.calls = &calls,
                            .door = reception->door,
                            .name = guest->arrival.name,
                            .is_local = arrival->is_local,
                            .id = reception->last_id,
                            .secret = (uint32_t)random_u64()},
                   .descriptor = arrival->descriptor,
                   .tls = reception->tls},
        .reception = reception,
        .arrival = *arrival,
    };
    mutex_lock(&reception->mutex);
    bool ok = flag_init(&guest->socket.peer.cancel, err) &&
              thread_try_start("query", SQL_STACK_BYTES, attend, guest, &guest->thread, err);
    if (ok)
        LIST_PUSH(&reception->guests, guest);
    else
        guest_free(guest);
    mutex_unlock(&reception->mutex);
    return ok;
}

static void take_arrival(Reception *reception, int descriptor)
{
    Arrival arrival;
    Error err;

    if (listener_accept(descriptor, &arrival, &err) &&
        (arrival.descriptor < 0 || welcome(reception, &arrival, &err)))
        return;
    error_wrap(&err, "serving queries");
    log_error(LOG_WARN, &err);
    reception->paused_until_ms = clock_monotonic_ms() + PAUSE_MS;
}

/* A guest that is done takes the mutex no more, so it can be joined with the mutex held. */
static void reap(Reception *reception)
{
    size_t kept = 0;

    for (size_t i = 0; i < reception->guests.count; i++) {
        Guest *guest = reception->guests.items[i];

        if (guest->status != GUEST_DONE) {
            reception->guests.items[kept++] = guest;
        } else {
            thread_join(guest->thread);
            guest_free(guest);
        }
    }
    reception->guests.count = kept;
}

/* Returns whether there is room. If not, the oldest is on its way out. */
static bool make_room(Reception *reception)
{
    if (count_guests(reception, GUEST_WAITING) <= reception->sessions_max + WAITING_SPARE)
        return true;
    Guest **oldest = reception->guests.items;

    while ((*oldest)->status != GUEST_WAITING)
        oldest++;
    peer_end(&(*oldest)->socket.peer);
    return false;
}

/* One entry for each guest, then one for each listening socket, then the flag. */
static struct pollfd *list_watched(Reception *reception, bool accepts, size_t *count)
{
    const Listener *listener = reception->listener;
    struct pollfd *watched =
        NEW_ARRAY(struct pollfd, reception->guests.count + listener->count + 1);

    *count = 0;
    for (size_t i = 0; i < reception->guests.count; i++) {
        Guest *guest = reception->guests.items[i];
        bool may_leave =
            guest->status == GUEST_ADMITTED && !atomic_load(&guest->socket.peer.is_ending);

        watched[(*count)++] =
            (struct pollfd){.fd = may_leave ? guest->socket.descriptor : -1, .events = POLLRDHUP};
    }
    for (size_t i = 0; accepts && i < listener->count; i++)
        watched[(*count)++] = (struct pollfd){.fd = listener->descriptors[i], .events = POLLIN};
    watched[(*count)++] = (struct pollfd){.fd = reception->wake.descriptor, .events = POLLIN};
    return watched;
}

static void take_turn(Reception *reception)
{
    bool is_paused = clock_monotonic_ms() < reception->paused_until_ms;
    size_t count;

    mutex_lock(&reception->mutex);
    reap(reception);
    size_t guest_count = reception->guests.count;
    struct pollfd *watched = list_watched(reception, make_room(reception) && !is_paused, &count);
    mutex_unlock(&reception->mutex);
    (void)poll(watched, count, is_paused ? PAUSE_MS : -1);
    for (size_t i = 0; i + 1 < count; i++) {
        if (watched[i].revents != 0 && i < guest_count)
            peer_end(&reception->guests.items[i]->socket.peer);
        else if (watched[i].revents != 0)
            take_arrival(reception, watched[i].fd);
    }
    free(watched);
}

static void *receive_guests(void *argument)
{
    Reception *reception = argument;

    while (!atomic_load(&reception->door->is_stopping)) {
        take_turn(reception);
        flag_lower(&reception->wake);
    }
    for (size_t i = 0; i < reception->guests.count; i++)
        peer_end(&reception->guests.items[i]->socket.peer);
    for (size_t i = 0; i < reception->guests.count; i++)
        thread_join(reception->guests.items[i]->thread);
    for (size_t i = 0; i < reception->guests.count; i++)
        guest_free(reception->guests.items[i]);
    return NULL;
}

bool reception_start(const Listener *listener, Door *door, const Tls *tls, size_t sessions_max,
                     Reception **out, Error *err)
{
    Reception *reception = NEW(Reception);

    *reception =
        (Reception){.listener = listener, .door = door, .tls = tls, .sessions_max = sessions_max};
    if (!flag_init(&reception->wake, err)) {
        free(reception);
        return false;
    }
    mutex_init(&reception->mutex);
    reception->thread = thread_start("query-reception", receive_guests, reception);
    *out = reception;
    return true;
}

void reception_stop(Reception *reception)
{
    if (reception == NULL)
        return;
    atomic_store(&reception->door->is_stopping, true);
    flag_raise(&reception->wake);
    thread_join(reception->thread);
    mutex_destroy(&reception->mutex);
    flag_destroy(&reception->wake);
    free(reception->guests.items);
    free(reception);
}
