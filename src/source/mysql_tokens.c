#include "source/mysql_tokens.h"

#include "base/scan.h"
#include "row/hex.h"

static bool is_of_word(int byte)
{
    return ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '_' || byte == '$' ||
           byte >= 0x80;
}

static bool is_hex_digit(int byte)
{
    return hex_values[byte] != 0;
}

static bool is_bit(int byte)
{
    return byte == '0' || byte == '1';
}

static bool is_in_line(int byte)
{
    return byte != '\n';
}

static bool skip_past(Slice *text, const char *end)
{
    while (!scan_word(text, end)) {
        if (text->size == 0)
            return false;
        (void)scan_next(text);
    }
    return true;
}

static bool take_line_comment(Slice *text)
{
    Slice rest = *text;

    if (!scan_byte(&rest, '#') && !(scan_word(&rest, "--") && scan_peek(&rest) <= ' '))
        return false;
    (void)scan_while(&rest, is_in_line);
    *text = rest;
    return true;
}

static bool take_opening(MysqlTokens *tokens)
{
    Slice *rest = &tokens->rest;

    return scan_word(rest, "/*!") ||
           (tokens->dialect == MYSQL_DIALECT_TIDB && scan_word(rest, "/*T!")) ||
           (tokens->dialect == MYSQL_DIALECT_MARIADB && slice_starts_with(*rest, "/*M!") &&
            scan_word(rest, "/*M!"));
}

/* False if a comment does not end. */
static bool skip_comments(MysqlTokens *tokens)
{
    Slice *rest = &tokens->rest;

    for (;;) {
        scan_spaces(rest);
        if (take_opening(tokens)) {
            tokens->is_in_comment = true;
            (void)scan_while(rest, ascii_is_digit);
            if (tokens->dialect == MYSQL_DIALECT_TIDB && scan_byte(rest, '[') &&
                !skip_past(rest, "]"))
                return false;
        } else if (scan_word(rest, "/*")) {
            if (!skip_past(rest, "*/"))
                return false;
        } else if (tokens->is_in_comment && scan_word(rest, "*/")) {
            tokens->is_in_comment = false;
        } else if (!take_line_comment(rest)) {
            return true;
        }
    }
}

static bool is_quoted_name(const MysqlTokens *tokens)
{
    return tokens->quote == '"' ? (tokens->mode & MYSQL_MODE_ANSI_QUOTES) != 0
                                : tokens->quote != '\'';
}

static bool has_escapes(const MysqlTokens *tokens)
{
    return !is_quoted_name(tokens) && (tokens->mode & MYSQL_MODE_NO_BACKSLASH_ESCAPES) == 0;
}

static MysqlTokenKind read_quoted(MysqlTokens *tokens)
{
    Slice *rest = &tokens->rest;

    tokens->quote = scan_byte(rest, '[') ? ']' : scan_next(rest);
    bool can_escape_quote = has_escapes(tokens) && !tokens->is_of_catalog;

    for (Slice start = *rest; rest->size > 0;) {
        tokens->text = scan_since(start, rest);
        uint8_t byte = scan_next(rest);

        if (byte == tokens->quote && !scan_byte(rest, byte))
            return MYSQL_TOKEN_QUOTED;
        if (byte == '\\' && can_escape_quote && rest->size > 0)
            (void)scan_next(rest);
    }
    return MYSQL_TOKEN_BROKEN;
}

static bool read_digits(MysqlTokens *tokens, const char *quoted, const char *bare,
                        bool (*is_digit)(int))
{
    Slice rest = tokens->rest;
    bool is_quoted = scan_word(&rest, quoted);

    if (!is_quoted && !scan_word(&rest, bare))
        return false;
    tokens->text = scan_while(&rest, is_digit);
    if (is_quoted ? !scan_byte(&rest, '\'')
                  : tokens->text.size == 0 || is_of_word(scan_peek(&rest)))
        return false;
    tokens->rest = rest;
    return true;
}

/* A name may start with digits too. */
static bool read_number(MysqlTokens *tokens)
{
    Slice rest = tokens->rest;

    if (scan_while(&rest, ascii_is_digit).size == 0)
        return false;
    if (scan_byte(&rest, '.'))
        (void)scan_while(&rest, ascii_is_digit);
    if (scan_word(&rest, "e")) {
        (void)scan_sign(&rest);
        if (scan_while(&rest, ascii_is_digit).size == 0)
            return false;
    }
    if (is_of_word(scan_peek(&rest)))
        return false;
    tokens->text = scan_since(tokens->rest, &rest);
    tokens->rest = rest;
    return true;
}

static MysqlTokenKind read_token(MysqlTokens *tokens)
{
    if (!skip_comments(tokens))
        return MYSQL_TOKEN_BROKEN;
    int first = scan_peek(&tokens->rest);

    if (first < 0)
        return MYSQL_TOKEN_END;
    if (ascii_is_among(first, "'\"`") || (first == '[' && (tokens->mode & MYSQL_MODE_MSSQL) != 0))
        return read_quoted(tokens);
    if (read_digits(tokens, "x'", "0x", is_hex_digit))
        return MYSQL_TOKEN_HEX;
    if (read_digits(tokens, "b'", "0b", is_bit))
        return MYSQL_TOKEN_BITS;
    if (read_number(tokens))
        return MYSQL_TOKEN_NUMBER;
    if (!is_of_word(first)) {
        tokens->text = scan_bytes(&tokens->rest, 1);
        return MYSQL_TOKEN_SYMBOL;
    }
    tokens->text = scan_while(&tokens->rest, is_of_word);
    return MYSQL_TOKEN_WORD;
}

void mysql_tokens_advance(MysqlTokens *tokens)
{
    if (tokens->kind != MYSQL_TOKEN_BROKEN)
        tokens->kind = read_token(tokens);
}

MysqlTokens mysql_tokens_of_session(Slice sql, MysqlDialect dialect, uint64_t mode)
{
    MysqlTokens tokens = {.dialect = dialect, .mode = mode, .rest = sql};

    mysql_tokens_advance(&tokens);
    return tokens;
}

MysqlTokens mysql_tokens_of_statement(Slice sql)
{
    return mysql_tokens_of_session(sql, MYSQL_DIALECT_TIDB, 0);
}

MysqlTokens mysql_tokens_of_type(Slice text)
{
    MysqlTokens tokens = {.rest = text, .is_of_catalog = true};

    mysql_tokens_advance(&tokens);
    return tokens;
}

static bool take_phrase(MysqlTokens *tokens, const char *phrase)
{
    MysqlTokens ahead = *tokens;

    while (*phrase != '\0' && *phrase != ',') {
        size_t size = strcspn(phrase, " ,");

        if (ahead.kind != MYSQL_TOKEN_WORD || ahead.text.size != size)
            return false;
        for (size_t i = 0; i < size; i++)
            if (ascii_lower(ahead.text.data[i]) != ascii_lower((uint8_t)phrase[i]))
                return false;
        mysql_tokens_advance(&ahead);
        phrase += size + (phrase[size] == ' ');
    }
    *tokens = ahead;
    return true;
}

bool mysql_take(MysqlTokens *tokens, const char *phrases)
{
    for (; *phrases != '\0'; phrases += strspn(phrases, ", ")) {
        if (take_phrase(tokens, phrases))
            return true;
        phrases += strcspn(phrases, ",");
    }
    return false;
}

bool mysql_is_at(const MysqlTokens *tokens, const char *phrases)
{
    MysqlTokens ahead = *tokens;

    return mysql_take(&ahead, phrases);
}

bool mysql_is_at_symbol(const MysqlTokens *tokens, char symbol)
{
    return tokens->kind == MYSQL_TOKEN_SYMBOL && tokens->text.data[0] == (uint8_t)symbol;
}

bool mysql_take_symbol(MysqlTokens *tokens, char symbol)
{
    if (!mysql_is_at_symbol(tokens, symbol))
        return false;
    mysql_tokens_advance(tokens);
    return true;
}

/* After a backslash. */
static uint8_t take_escaped(Slice *text, bool is_of_catalog)
{
    static const char letters[] = "0nrbtZ";
    static const char meanings[] = "\0\n\r\b\t\x1A";
    int next = scan_peek(text);

    if (is_of_catalog ? !ascii_is_among(next, "0nr\\") : ascii_is_among(next, "%_"))
        return '\\';
    uint8_t byte = scan_next(text);

    return ascii_is_among(byte, letters) ? (uint8_t)meanings[strchr(letters, byte) - letters]
                                         : byte;
}

static Slice unquote(const MysqlTokens *tokens, Arena *arena)
{
    Slice text = tokens->text;
    uint8_t *bytes = arena_alloc(arena, text.size + 1, 1);
    size_t size = 0;

    while (text.size > 0) {
        uint8_t byte = scan_next(&text);

        if (byte == tokens->quote)
            (void)scan_next(&text);
        else if (byte == '\\' && has_escapes(tokens))
            byte = take_escaped(&text, tokens->is_of_catalog);
        bytes[size++] = byte;
    }
    return slice_make(bytes, size);
}

static Slice pack_digits(Slice digits, size_t digit_bits, Arena *arena)
{
    size_t size = (digits.size * digit_bits + 7) / 8;
    uint8_t *bytes = arena_alloc(arena, size + 1, 1);

    for (size_t i = 0; i < digits.size; i++) {
        size_t bit = (digits.size - 1 - i) * digit_bits;

        bytes[size - 1 - bit / 8] |= (uint8_t)((hex_values[digits.data[i]] & 0x0F) << bit % 8);
    }
    return slice_make(bytes, size);
}

/* With ANSI_QUOTES a name may be in double quotes. */
bool mysql_take_name(MysqlTokens *tokens, Arena *arena, const char **out)
{
    Slice name;

    if (tokens->kind == MYSQL_TOKEN_WORD)
        name = arena_slice(arena, tokens->text);
    else if (tokens->kind == MYSQL_TOKEN_QUOTED && tokens->quote != '\'')
        name = unquote(tokens, arena);
    else
        return false;
    if (name.size == 0 || memchr(name.data, '\0', name.size) != NULL)
        return false;
    *out = (const char *)name.data;
    mysql_tokens_advance(tokens);
    return true;
}

bool mysql_take_bytes(MysqlTokens *tokens, Arena *arena, Slice *out)
{
    if (tokens->kind == MYSQL_TOKEN_QUOTED && !is_quoted_name(tokens))
        *out = unquote(tokens, arena);
    else if (tokens->kind == MYSQL_TOKEN_HEX || tokens->kind == MYSQL_TOKEN_BITS)
        *out = pack_digits(tokens->text, tokens->kind == MYSQL_TOKEN_HEX ? 4 : 1, arena);
    else
        return false;
    mysql_tokens_advance(tokens);
    return true;
}

bool mysql_has_ended(const MysqlTokens *tokens)
{
    return tokens->kind == MYSQL_TOKEN_END || tokens->kind == MYSQL_TOKEN_BROKEN;
}

bool mysql_is_at_item_end(const MysqlTokens *tokens)
{
    return mysql_has_ended(tokens) || mysql_is_at_symbol(tokens, ',') ||
           mysql_is_at_symbol(tokens, ')') || mysql_is_at_symbol(tokens, ';');
}

void mysql_skip(MysqlTokens *tokens)
{
    size_t depth = 0;

    do {
        depth += mysql_is_at_symbol(tokens, '(');
        depth -= depth > 0 && mysql_is_at_symbol(tokens, ')');
        mysql_tokens_advance(tokens);
    } while (depth > 0 && !mysql_has_ended(tokens));
    if (depth > 0)
        tokens->kind = MYSQL_TOKEN_BROKEN;
}

void mysql_skip_item(MysqlTokens *tokens)
{
    while (!mysql_is_at_item_end(tokens))
        mysql_skip(tokens);
}
