/*
 * A program as it is stored: tables of plain, checked operations. Every record is
 * made of 32-bit words, in the order of the file. docs/program-format.md is the reference.
 *
 * The registers are the parameters, then the first `rank` axes of each input, then
 * one for each step. A step that fails only leaves its register without a value;
 * a run fails when a check or a result needs that register.
 */
#ifndef DX_RUNTIME_IMAGE_H
#define DX_RUNTIME_IMAGE_H

#include <dimexpr/program.h>

#include "base/containers.h"
#include "base/slicing.h"

/* The latest. A program is stored in the earliest version that can hold it. */
enum { DX_FORMAT_VERSION = 2 };

typedef struct dx_image_step {
    uint32_t opcode;
    uint32_t operands[3]; /* registers, 0 where unused; a constant has its low and high words */
} dx_image_step;

/* Bytes of `names` or `texts`. A terminator follows them. */
typedef struct dx_image_string {
    uint32_t offset, length;
} dx_image_string;

typedef enum dx_input_rule {
    DX_INPUT_IGNORED = 0,
    DX_INPUT_LEAST_RANK = 1,
    DX_INPUT_EXACT_RANK = 2
} dx_input_rule;

typedef struct dx_image_input {
    dx_image_string name;
    uint32_t rule, rank;
} dx_image_input;

enum { DX_PARAMETER_SIGNED = 1, DX_PARAMETER_DATA = 2 /* from version 2 */ };

typedef struct dx_image_parameter {
    dx_image_string name;
    uint32_t flags, is_read;
} dx_image_parameter;

typedef struct dx_image_output {
    dx_image_string name;
    uint32_t type;   /* dx_type */
    int32_t rank;    /* of a list, or DX_DYNAMIC for one of any length; 0 otherwise */
    uint32_t offset; /* in working memory */
} dx_image_output;

/* The run fails with `code` unless the register `condition` is true. */
typedef struct dx_image_check {
    uint32_t condition, code;
    int32_t guard, input, axis; /* as in dx_error */
} dx_image_check;

/* A check that fails is explained by the first of its reasons whose `condition` is not true. */
typedef struct dx_image_reason {
    uint32_t check;
    uint32_t condition, values[2]; /* registers */
} dx_image_reason;

typedef enum dx_note_topic {
    DX_NOTE_STEP = 0, /* `subject` is a register; any text is the name of the size that it holds */
    DX_NOTE_DIVISOR = 1, /* the same, when it divides by zero: the text is the divisor */
    DX_NOTE_CHECK = 2,   /* `subject` is a check: the text starts its message */
    DX_NOTE_REASON = 3   /* `subject` is a reason: the text ends the message */
} dx_note_topic;

/* A note's text is a template, in which "{7}" is the value of register 7, and "{i7}" input 7. */
typedef struct dx_image_note {
    uint32_t topic, subject;
    dx_span span;
    dx_image_string text;
} dx_image_note;

/* `input[start:stop:step]`, as in Python. */
typedef struct dx_image_run {
    uint32_t input;
    int32_t start, stop, step;
} dx_image_run;

/* What a list of any length gets next, if the result `condition` is true or that is -1: the sizes
 * of the run `source`, or else the result `source`. The pieces of list 0 come first, and so on. */
typedef struct dx_image_piece {
    uint32_t list;
    int32_t condition;
    uint32_t is_run, source;
} dx_image_piece;

/* A copy of an input, or a list of any length, takes this many words: the rank, then the sizes. */
enum { DX_COPY_WORDS = 1 + DX_MAX_RANK };

enum { DX_TABLE_OF_NAMES = 9, DX_TABLE_OF_TEXTS, DX_TABLES_OF_VERSION_1, DX_TABLE_COUNT = 13 };

typedef struct dx_image {
    uint32_t takes_more_inputs;
    union {
        struct {
            DX_VECTOR(dx_image_input) inputs;
            DX_VECTOR(dx_image_parameter) parameters;
            DX_VECTOR(dx_image_output) outputs;
            DX_VECTOR(dx_image_step) steps;
            DX_VECTOR(dx_image_check) checks;
            DX_VECTOR(dx_image_reason) reasons;
            DX_VECTOR(uint32_t) results; /* the register that each first word of memory gets */
            DX_VECTOR(uint32_t) copies;  /* the inputs that are copied after those */
            DX_VECTOR(dx_image_note) notes;
            DX_VECTOR(char) names, texts;
            DX_VECTOR(dx_image_run) runs;
            DX_VECTOR(dx_image_piece) pieces; /* of the lists that follow the copies */
        };
        DX_VECTOR(void) tables[DX_TABLE_COUNT];
    };
    uint32_t first_step; /* the register of step 0; not stored */
} dx_image;

static inline size_t dx_record_size(size_t table)
{
    static const uint8_t sizes[DX_TABLE_COUNT] = {
        sizeof(dx_image_input),
        sizeof(dx_image_parameter),
        sizeof(dx_image_output),
        sizeof(dx_image_step),
        sizeof(dx_image_check),
        sizeof(dx_image_reason),
        sizeof(uint32_t),
        sizeof(uint32_t),
        sizeof(dx_image_note),
        sizeof(char),
        sizeof(char),
        sizeof(dx_image_run),
        sizeof(dx_image_piece),
    };
    return sizes[table];
}

/* The bytes of the stored form. */
uint64_t dx_stored_size(const dx_image *image);

/* Sets the checksum of a stored form, if it is long enough to have one. */
void dx_seal(void *bytes, size_t size);

/* Sets `first_step`, and says whether every index in the image is sound, and all of it is in
 * `version` of the format. */
bool dx_verify(dx_image *image, uint32_t version, dx_arena *arena, dx_error *error);

/* How often checks, results and the steps that they need use each register. NULL on failure. */
uint32_t *dx_count_readers(const dx_image *image, dx_arena *arena);

/* The first note on a subject, or NULL. It searches them all. */
const dx_image_note *dx_find_note(const dx_image *image, dx_note_topic topic, uint32_t subject);

/* How many of the first notes name a size that an input gives its value. */
uint32_t dx_count_size_names(const dx_image *image);

/* What the message of a false check is made of. All but the check may be NULL. */
typedef struct dx_check_message {
    const dx_image_check *check;
    const dx_image_reason *reason;
    const dx_image_note *opening, *ending;
} dx_check_message;

/* The error of a run that fails a check, with "?" for each value that only a run would know. */
DX_COLD void dx_describe_check(const dx_image *image, const dx_check_message *message,
                               dx_error *error);

static inline bool dx_parameter_is(const dx_image *image, size_t parameter, uint32_t flag)
{
    return (image->parameters.items[parameter].flags & flag) != 0;
}

static inline uint32_t dx_register_count(const dx_image *image)
{
    return image->first_step + image->steps.count;
}

static inline uint32_t dx_pieced_list_count(const dx_image *image)
{
    return image->pieces.count > 0 ? image->pieces.items[image->pieces.count - 1].list + 1 : 0;
}

static inline uint32_t dx_pieced_list_offset(const dx_image *image, uint32_t list)
{
    return image->results.count + (image->copies.count + list) * DX_COPY_WORDS;
}

/* The words at the start of working memory that hold the outputs. */
static inline uint32_t dx_output_words(const dx_image *image)
{
    return dx_pieced_list_offset(image, dx_pieced_list_count(image));
}

/* The step that writes a register, or NULL for a parameter or an axis. */
static inline const dx_image_step *dx_step_of(const dx_image *image, uint32_t reg)
{
    return reg < image->first_step ? NULL : &image->steps.items[reg - image->first_step];
}

/* How many of a step's operands are registers. */
static inline uint32_t dx_step_arity(const dx_image_step *step)
{
    const dx_operator *row = &dx_steps[step->opcode];
    return row->takes == DX_TAKES_SHAPE || row->takes == DX_TAKES_LISTS ? 0 : row->arity;
}

static inline int64_t dx_step_constant(const dx_image_step *step)
{
    uint64_t bits = (uint64_t)step->operands[1] << 32 | step->operands[0];
    int64_t value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline dx_text dx_image_name(const dx_image *image, dx_image_string name)
{
    return (dx_text){name.length ? image->names.items + name.offset : "", name.length};
}

static inline dx_text dx_image_text(const dx_image *image, dx_image_string text)
{
    return (dx_text){text.length ? image->texts.items + text.offset : "", text.length};
}

#endif
