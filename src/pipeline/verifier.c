#include "pipeline/verifier.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    /* While a published table has no key, Postgres refuses updates to it: we must notice soon. */
    VERIFY_INTERVAL_MS = 1000,
};

struct Verifier {
    Session *session;
    Thread thread;
    Mutex mutex; /* over the rest, and over source_verify */
    Condition stopped;
    bool is_stopping;
    int64_t due_ms;
    SourceNotes *descriptions; /* as stored, or about to be; none until the table has a position */
};

static void note_changes(Verifier *verifier)
{
    Session *session = verifier->session;

    for (size_t i = 0; i < session->mirror_count; i++) {
        const SourceNotes *stored = &verifier->descriptions[i];
        SourceDescription now = source_describe(session->source, i);

        if (stored->table != NULL &&
            !(text_equal(stored->table, now.table) && text_equal(stored->columns, now.columns)))
            atomic_store(&session->mirrors[i].is_redescribed, true);
    }
}

static bool verify(Verifier *verifier)
{
    Session *session = verifier->session;
    Error err;
    bool ok = fault_check(&session->fault, &err) &&
              source_verify(session->source, &session->fault.raised, &err);

    verifier->due_ms = clock_monotonic_ms() + VERIFY_INTERVAL_MS;
    if (!ok) {
        fault_report(&session->fault, &err);
        return false;
    }
    note_changes(verifier);
    return true;
}

static void *run(void *argument)
{
    Verifier *verifier = argument;

    mutex_lock(&verifier->mutex);
    while (!verifier->is_stopping) {
        int64_t wait_ms = verifier->due_ms - clock_monotonic_ms();

        if (wait_ms > 0)
            condition_wait_ms(&verifier->stopped, &verifier->mutex, wait_ms);
        else
            (void)verify(verifier);
    }
    mutex_unlock(&verifier->mutex);
    return NULL;
}

void verifier_check_round(Verifier *verifier, Round *round)
{
    mutex_lock(&verifier->mutex);
    bool ok = verify(verifier);

    for (size_t i = 0; ok && i < round->tables.count; i++) {
        RoundTable *table = &round->tables.items[i];
        size_t index = table->mirror->index;

        source_notes_set(&table->description, source_describe(verifier->session->source, index));
        source_notes_set(&verifier->descriptions[index], source_notes_get(&table->description));
        atomic_store(&table->mirror->is_redescribed, false);
    }
    mutex_unlock(&verifier->mutex);
}

Verifier *verifier_start(Session *session)
{
    Verifier *verifier = NEW(Verifier);

    verifier->session = session;
    verifier->due_ms = clock_monotonic_ms() + VERIFY_INTERVAL_MS;
    verifier->descriptions = NEW_ARRAY(SourceNotes, session->mirror_count);
    for (size_t i = 0; i < session->mirror_count; i++)
        if (session->mirrors[i].resumes)
            source_notes_set(&verifier->descriptions[i],
                             source_notes_get(&session->mirrors[i].description));
    /* A run that has one round, as with --once, is to store what has changed too. */
    note_changes(verifier);
    mutex_init(&verifier->mutex);
    condition_init(&verifier->stopped);
    verifier->thread = thread_start("verifier", run, verifier);
    return verifier;
}

void verifier_stop(Verifier *verifier)
{
    mutex_lock(&verifier->mutex);
    verifier->is_stopping = true;
    condition_signal(&verifier->stopped);
    mutex_unlock(&verifier->mutex);
    thread_join(verifier->thread);
    for (size_t i = 0; i < verifier->session->mirror_count; i++)
        source_notes_free(&verifier->descriptions[i]);
    free(verifier->descriptions);
    condition_destroy(&verifier->stopped);
    mutex_destroy(&verifier->mutex);
    free(verifier);
}
