/* The writer fills one part at a time, and hands each to a sender. A full part is held back until
 * more bytes come, so the last is never empty, and an object of one part is one PUT. The writer and
 * each sender hold the upload. The last to let go completes it, or has its parts dropped. */
#include "store/s3/upload.h"

#include "base/errand.h"
#include "base/text.h"
#include "base/thread.h"
#include "store/driver.h"
#include "store/s3/multipart.h"
#include "store/s3/object.h"

#define DEFAULT_BUDGET_BYTES (64 * MIB)
#define PART_SIZE_MIN (5 * MIB) /* S3's limit */
#define FIRST_PART_SIZE_MAX (8 * MIB)

enum {
    PARTS_PER_BUDGET = 8,
    SENDERS_MAX = 256,
    FRESH_MS = 30 * 1000 /* for so long, an object that was stored is taken to be there */
};

typedef struct {
    StoreUpload upload;
    const S3Uploader *uploader;
    char *location;
    S3Multipart *multipart;

    /* Only the writer changes these. */
    S3Part part;
    size_t part_count; /* handed to senders */
    bool is_finished;

    Mutex mutex; /* over the rest */
    size_t holders;
    bool has_failed;
    Error failure;
} Upload;

typedef struct {
    Upload *upload;
    size_t number; /* 0 for a whole object */
    Buffer bytes;
} Shipment;

static const char *scratch_folder(const StoreOptions *options)
{
    const char *temporary = getenv("TMPDIR");

    if (options->scratch_folder != NULL)
        return options->scratch_folder;
    return temporary != NULL && *temporary != '\0' ? temporary : "/tmp";
}

void s3_uploader_init(S3Uploader *uploader, const S3Client *client, const StoreOptions *options)
{
    size_t budget = options->upload_bytes > 0 ? options->upload_bytes : DEFAULT_BUDGET_BYTES;
    size_t share = MIN_OF(budget / PARTS_PER_BUDGET, FIRST_PART_SIZE_MAX);

    *uploader = (S3Uploader){
        .client = client,
        .senders = pool_create("s3-upload", SENDERS_MAX),
        .spool = s3_spool_create(budget, scratch_folder(options)),
        .outcomes = s3_outcomes_create(FRESH_MS),
        .first_part_size = MAX_OF(share, PART_SIZE_MIN),
    };
}

void s3_uploader_destroy(S3Uploader *uploader)
{
    pool_free(uploader->senders);
    s3_outcomes_free(uploader->outcomes);
    s3_spool_free(uploader->spool);
}

bool s3_upload_open(const S3Uploader *uploader, Store *store, const char *location,
                    StoreUpload **out, Error *err)
{
    Arena arena = {0};
    S3Location target;
    bool ok = s3_location_parse(location, &arena, &target, err);

    arena_free(&arena);
    if (!ok)
        return false;
    Upload *self = NEW(Upload);

    self->upload.store = store;
    self->uploader = uploader;
    self->location = text_copy(location);
    self->multipart = s3_multipart_create(uploader->client, self->location);
    self->holders = 1;
    mutex_init(&self->mutex);
    *out = &self->upload;
    return true;
}

/* The first failure is the one that is reported. Gives false. */
static bool note_failure(Upload *self, const Error *err)
{
    mutex_lock(&self->mutex);
    if (!self->has_failed)
        self->failure = *err;
    self->has_failed = true;
    mutex_unlock(&self->mutex);
    return false;
}

static bool check_health(Upload *self, Error *err)
{
    mutex_lock(&self->mutex);
    bool ok = !self->has_failed;

    if (!ok)
        *err = self->failure;
    mutex_unlock(&self->mutex);
    return ok;
}

static void conclude(Upload *self)
{
    bool ok = !self->has_failed &&
              (self->part_count == 0 || s3_multipart_complete(self->multipart, &self->failure));
    atomic_bool is_hopeless = !ok && self->failure.is_lasting;
    Errand errand = errand_within(&is_hopeless);
    const Errand *before = errand_switch(&errand);

    s3_multipart_free(self->multipart);
    errand_switch(before);
    if (self->is_finished)
        s3_outcomes_settle(self->uploader->outcomes, self->location, ok ? NULL : &self->failure);
    mutex_destroy(&self->mutex);
    free(self->location);
    free(self);
}

/* It may make requests, so it runs on a sender's thread. */
static void let_go(void *argument)
{
    Upload *self = argument;

    mutex_lock(&self->mutex);
    bool is_last = --self->holders == 0;

    mutex_unlock(&self->mutex);
    if (is_last)
        conclude(self);
}

static bool send_bytes(const Shipment *shipment, Error *err)
{
    const Upload *self = shipment->upload;
    Slice bytes = buffer_slice(&shipment->bytes);

    if (shipment->number > 0)
        return s3_multipart_send(self->multipart, shipment->number, bytes, err);
    return s3_object_put(self->uploader->client, self->location, bytes, STORE_PUT_UNIQUE, err);
}

static void deliver(void *argument)
{
    Shipment *shipment = argument;
    Upload *self = shipment->upload;
    Error err;

    if (check_health(self, &err) && !send_bytes(shipment, &err))
        note_failure(self, &err);
    s3_spool_release(self->uploader->spool, &shipment->bytes);
    free(shipment);
    let_go(self);
}

/* The last shipment takes over the writer's hold, if this succeeds. */
static bool ship(Upload *self, bool is_last, Error *err)
{
    Shipment shipment = {.upload = self};

    if (!s3_spool_take(self->uploader->spool, &self->part, &shipment.bytes, err))
        return note_failure(self, err);
    if (!is_last || self->part_count > 0)
        shipment.number = ++self->part_count;
    if (is_last) {
        self->is_finished = true;
        s3_outcomes_expect(self->uploader->outcomes, self->location);
    } else {
        mutex_lock(&self->mutex);
        self->holders++;
        mutex_unlock(&self->mutex);
    }
    Shipment *copy = NEW(Shipment);

    *copy = shipment;
    pool_submit(self->uploader->senders, deliver, copy);
    return true;
}

static size_t room_in_part(const Upload *self)
{
    return s3_multipart_part_size(self->uploader->first_part_size, self->part_count + 1) -
           self->part.size;
}

bool s3_upload_write(StoreUpload *upload, Slice bytes, Error *err)
{
    Upload *self = (Upload *)upload;

    for (size_t done = 0; done < bytes.size;) {
        if (!check_health(self, err) || (room_in_part(self) == 0 && !ship(self, false, err)))
            return false;
        size_t room = room_in_part(self);
        Slice piece = slice_make(bytes.data + done, MIN_OF(bytes.size - done, room));

        if (!s3_spool_append(self->uploader->spool, &self->part, piece, err))
            return note_failure(self, err);
        done += piece.size;
    }
    return true;
}

bool s3_upload_finish(StoreUpload *upload, Error *err)
{
    Upload *self = (Upload *)upload;

    if (check_health(self, err) && ship(self, true, err))
        return true;
    s3_upload_abort(upload);
    return false;
}

void s3_upload_abort(StoreUpload *upload)
{
    Upload *self = (Upload *)upload;
    Error err;

    error_set(&err, ERROR_CANCELLED, "the upload of %s was aborted", self->location);
    note_failure(self, &err);
    s3_spool_discard(self->uploader->spool, &self->part);
    pool_submit(self->uploader->senders, let_go, self);
}
