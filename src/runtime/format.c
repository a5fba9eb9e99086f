/* Between an image and its bytes. */
#include "base/error.h"
#include "runtime/program.h"

/* Where the parts of the header start. */
enum { VERSION_AT = 8, CHECKSUM_AT = 12, FLAGS_AT = 16, COUNTS_AT = 20 };

/* No UTF-8 text starts with the first byte, and a change of line endings breaks the last four. */
static const unsigned char program_magic[VERSION_AT] = {0x89, 'D', 'X', 'P', '\r', '\n', 26, '\n'};

/* The earliest that holds the image, so that the runtimes already deployed load what they can. */
static uint32_t version_of(const dx_image *image)
{
    uint32_t version = image->runs.count > 0 || image->pieces.count > 0 ? 2 : 1;

    for (uint32_t i = 0; i < image->checks.count && version == 1; i++)
        if (image->checks.items[i].axis < -1)
            version = 2;
    for (uint32_t i = 0; i < image->parameters.count; i++)
        if (dx_parameter_is(image, i, DX_PARAMETER_DATA))
            version = 2;
    for (uint32_t i = 0; i < image->steps.count; i++)
        if (dx_steps[image->steps.items[i].opcode].version > version)
            version = dx_steps[image->steps.items[i].opcode].version;
    return version;
}

static size_t table_count_of(uint32_t version)
{
    return version == 1 ? DX_TABLES_OF_VERSION_1 : DX_TABLE_COUNT;
}

static size_t header_size_of(uint32_t version)
{
    return COUNTS_AT + 4 * table_count_of(version);
}

static uint64_t size_in_version(const dx_image *image, uint32_t version)
{
    uint64_t size = header_size_of(version);

    for (size_t i = 0; i < DX_TABLE_COUNT; i++)
        size += (uint64_t)image->tables[i].count * dx_record_size(i);
    return size;
}

uint64_t dx_stored_size(const dx_image *image)
{
    return size_in_version(image, version_of(image));
}

static uint32_t read_word(const unsigned char *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void write_word(unsigned char *bytes, uint32_t word)
{
    for (unsigned i = 0; i < 4; i++)
        bytes[i] = (unsigned char)(word >> 8 * i);
}

/* Copies a table between this machine's byte order and the file's, in either direction. */
static size_t copy_table(unsigned char *to, const unsigned char *from, size_t table, size_t count)
{
    size_t size = count * dx_record_size(table);

    if (dx_record_size(table) > 1) {
        for (size_t at = 0; at < size; at += 4) {
            uint32_t word = read_word(from + at);
            memcpy(to + at, &word, sizeof word);
        }
    } else if (size > 0) {
        memcpy(to, from, size);
    }
    return size;
}

/* The CRC-32 of all that follows the checksum. */
static uint32_t checksum_of(const unsigned char *bytes, size_t size)
{
    uint32_t table[256] = {0}, crc = 1;

    /* The remainders are linear in the byte, so those of its single bits give the rest. */
    for (unsigned bit = 128; bit > 0; bit /= 2) {
        crc = crc >> 1 ^ (crc & 1 ? UINT32_C(0xEDB88320) : 0);
        for (unsigned higher = 0; higher < 256; higher += 2 * bit)
            table[higher + bit] = table[higher] ^ crc;
    }
    crc = UINT32_MAX;
    for (size_t at = FLAGS_AT; at < size; at++)
        crc = crc >> 8 ^ table[(crc ^ bytes[at]) & 0xFF];
    return ~crc;
}

void dx_seal(void *bytes, size_t size)
{
    if (size >= FLAGS_AT)
        write_word((unsigned char *)bytes + CHECKSUM_AT, checksum_of(bytes, size));
}

/* The names of sizes stay, since a host may give sizes by them. */
static void strip_messages(dx_image *image)
{
    image->notes.count = dx_count_size_names(image);
    image->texts.count = 0;
    for (uint32_t i = 0; i < image->notes.count; i++) {
        dx_image_string name = image->notes.items[i].text;

        if (image->texts.count <= name.offset + name.length)
            image->texts.count = name.offset + name.length + 1;
    }
}

size_t dx_program_save(const dx_program *program, unsigned flags, void *buffer, size_t capacity)
{
    unsigned char *bytes = buffer;

    if (!program || (flags & ~DX_SAVE_STRIPPED))
        return 0;
    dx_image image = program->image;
    if (flags & DX_SAVE_STRIPPED)
        strip_messages(&image);
    uint32_t version = version_of(&image);
    size_t size = (size_t)size_in_version(&image, version);
    if (size > capacity)
        return size;

    memcpy(bytes, program_magic, sizeof program_magic);
    write_word(bytes + VERSION_AT, version);
    write_word(bytes + FLAGS_AT, image.takes_more_inputs);
    for (size_t i = 0, at = header_size_of(version); i < table_count_of(version); i++) {
        write_word(bytes + COUNTS_AT + 4 * i, image.tables[i].count);
        at += copy_table(bytes + at, image.tables[i].items, i, image.tables[i].count);
    }
    dx_seal(bytes, size);
    return size;
}

/* A part of the magic is enough, so that a file that is cut short is reported as that. */
bool dx_is_program(const void *bytes, size_t size)
{
    return size > 0 && memcmp(bytes, program_magic, size < 4 ? size : 4) == 0;
}

static dx_status refuse_truncated(size_t size, uint64_t expected, dx_error *error)
{
    return dx_set_error(error, DX_ERROR_FORMAT,
                        "the compiled program is truncated or damaged: it has %zu bytes, and "
                        "needs %" PRIu64,
                        size, expected);
}

static dx_status check_identity(const unsigned char *bytes, size_t size, dx_error *error)
{
    if (!dx_is_program(bytes, size))
        return dx_set_error(error, DX_ERROR_FORMAT, "this is not a compiled dimexpr program");
    if (size < CHECKSUM_AT)
        return refuse_truncated(size, header_size_of(1), error);

    uint32_t version = read_word(bytes + VERSION_AT);
    if (memcmp(bytes, program_magic, sizeof program_magic) != 0 || version == 0)
        return dx_set_error(error, DX_ERROR_FORMAT,
                            "the compiled program is damaged at its start: was it copied as text?");
    if (version > DX_FORMAT_VERSION)
        return dx_set_error(error, DX_ERROR_VERSION,
                            "the compiled program has format version %" PRIu32 ", which is newer "
                            "than version %d of this release: upgrade, or compile it again",
                            version, DX_FORMAT_VERSION);
    return DX_OK;
}

/* Gives the image its flags and counts, and checks them against the size. */
static dx_status read_header(const unsigned char *bytes, size_t size, dx_image *image,
                             dx_error *error)
{
    if (check_identity(bytes, size, error) != DX_OK)
        return error->code;
    uint32_t version = read_word(bytes + VERSION_AT);
    if (size < header_size_of(version))
        return refuse_truncated(size, header_size_of(version), error);
    if (size > DX_MAX_TEXT)
        return dx_set_error(error, DX_ERROR_LIMIT,
                            "the compiled program has %zu bytes, over the limit of %d "
                            "(DX_MAX_TEXT)",
                            size, DX_MAX_TEXT);

    image->takes_more_inputs = read_word(bytes + FLAGS_AT);
    for (size_t i = 0; i < table_count_of(version); i++)
        image->tables[i].count = read_word(bytes + COUNTS_AT + 4 * i);
    uint64_t expected = size_in_version(image, version);
    if (size < expected)
        return refuse_truncated(size, expected, error);
    if (size > expected)
        return dx_set_error(error, DX_ERROR_FORMAT,
                            "the compiled program is damaged: it has %zu bytes, and ends after "
                            "%" PRIu64,
                            size, expected);
    if (read_word(bytes + CHECKSUM_AT) != checksum_of(bytes, size))
        return dx_set_error(error, DX_ERROR_FORMAT,
                            "the compiled program is damaged: its checksum does not match");
    return DX_OK;
}

static bool read_tables(const unsigned char *bytes, dx_image *image, dx_arena *arena)
{
    for (size_t i = 0, at = header_size_of(read_word(bytes + VERSION_AT)); i < DX_TABLE_COUNT;
         i++) {
        image->tables[i].items = dx_allocate(arena, image->tables[i].count * dx_record_size(i));
        if (!image->tables[i].items)
            return false;
        at += copy_table(image->tables[i].items, bytes + at, i, image->tables[i].count);
    }
    return true;
}

dx_program *dx_program_load(const void *bytes, size_t size, const dx_allocator *allocator,
                            dx_error *error)
{
    dx_error failure = {.code = DX_OK};
    dx_memory memory = dx_memory_on(allocator, &failure);
    dx_arena arena = dx_arena_on(&memory);
    dx_image image = {0};
    dx_program *program = NULL;

    if (read_header(bytes, size, &image, &failure) == DX_OK && read_tables(bytes, &image, &arena) &&
        dx_verify(&image, read_word((const unsigned char *)bytes + VERSION_AT), &arena, &failure))
        program = dx_make_program(&image, &arena);
    dx_arena_free(&arena);
    if (!program && error)
        *error = failure;
    return program;
}
