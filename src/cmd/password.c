#include "cmd/password.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "base/text.h"

static const int ending_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};

static struct termios usual_terminal;

static bool refuse(const char *cause, Error *err)
{
    error_set(err, ERROR_USAGE, "the password %s", cause);
    return error_hint(err, "type it at a terminal, or pipe in one line of at most %d bytes",
                      PASSWORD_MAX);
}

/* Byte by byte, so that no buffer keeps a copy. */
static bool read_line(Password *out, Error *err)
{
    size_t size = 0;
    ssize_t got;
    char byte;

    while ((got = read(STDIN_FILENO, &byte, 1)) == 1 && byte != '\n') {
        if (byte == '\0')
            return refuse("holds a NUL", err);
        if (size == sizeof out->text - 1)
            return refuse("is too long", err);
        out->text[size++] = byte;
    }
    if (got < 0)
        return error_system(err, errno, "cannot read the password");
    if (size > 0 && out->text[size - 1] == '\r')
        size--;
    out->text[size] = '\0';
    return (size > 0 || refuse("is empty", err)) &&
           (size <= PASSWORD_MAX || refuse("is too long", err));
}

static bool ask(const char *prompt, Password *out, Error *err)
{
    (void)fputs(prompt, stderr);
    return read_line(out, err);
}

static bool ask_twice(Password *out, Error *err)
{
    Password again;
    bool ok = ask("Password: ", out, err) && ask("Again: ", &again, err);

    if (ok && !text_equal(out->text, again.text)) {
        error_set(err, ERROR_FATAL, "the two passwords differ");
        ok = error_hint(err, "nothing was changed; try again");
    }
    password_wipe(&again);
    return ok;
}

/* What was typed and not read is dropped, or the shell would get it. */
static void restore_terminal(void)
{
    (void)tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual_terminal);
}

static void restore_and_end(int number)
{
    restore_terminal();
    (void)raise(number);
}

bool password_read(Password *out, Error *err)
{
    struct sigaction action = {.sa_handler = restore_and_end, .sa_flags = (int)SA_RESETHAND};

    if (tcgetattr(STDIN_FILENO, &usual_terminal) != 0)
        return read_line(out, err);
    struct termios silent = usual_terminal;

    for (size_t at = 0; at < COUNT_OF(ending_signals); at++)
        CHECK(sigaction(ending_signals[at], &action, NULL) == 0);
    silent.c_lflag = (silent.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
    if (tcsetattr(STDIN_FILENO, TCSAFLUSH, &silent) != 0)
        return error_system(err, errno, "cannot turn the terminal's echo off");
    bool ok = ask_twice(out, err);

    restore_terminal();
    return ok;
}

void password_wipe(Password *password)
{
    explicit_bzero(password, sizeof *password);
}
