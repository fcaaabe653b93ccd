/* The frame codec: what is written is what is read, and damaged frames are refused or stay within bounds. */
#include "shared/frame_reader.h"
#include "shared/frame_writer.h"
#include "shared/macros.h"
#include <stdlib.h>

#include "tests/unit/unit.h"

enum {
    ROWS = 3000,
    COLUMNS = 7
};

static int64_t integers[ROWS];
static Wide wides[ROWS];
static double reals[ROWS];
static uint8_t nulls[ROWS];
static uint32_t codes[ROWS];
static String strings[ROWS];
static const String dictionary[] = {STRING("east"), STRING("secret"), STRING("中国")};

static const FrameField fields[COLUMNS] = {{{TYPE_BIGINT}, STRING("A")},  {{TYPE_DECIMAL, 2, true, 38}, STRING("B")},
                                           {{TYPE_DOUBLE}, STRING("C")},  {{TYPE_VARCHAR}, STRING("D")},
                                           {{TYPE_VARCHAR}, STRING("E")}, {{TYPE_VARCHAR}, STRING("F")},
                                           {{TYPE_DATE}, STRING("G")}};
static const FrameColumn columns[COLUMNS] = {{integers},
                                             {wides, nulls},
                                             {reals, nulls},
                                             {strings, nulls},
                                             {dictionary, nulls, codes, COUNT_OF(dictionary)},
                                             {dictionary, .constant = true},
                                             {integers, nulls, .constant = true}};

static void fill(unsigned shift, size_t string_length)
{
    static char letters[4096];
    memset(letters, 'x', sizeof letters);
    for (size_t i = 0; i < ROWS; i++) {
        integers[i] = (int64_t)(i * 0x9E3779B97F4A7C15U) >> shift;
        wides[i] = wide_of(integers[i]);
        reals[i] = (double)integers[i] / 3;
        nulls[i] = i % 7 == 0;
        codes[i] = nulls[i] ? UINT32_MAX : i % 2 * 2;
        strings[i] = nulls[i] ? (String){NULL, 99} : (String){letters, i % string_length};
    }
}

static void write_rows(FrameWriter *writer, size_t rows)
{
    assert_int_equal(frame_write_schema(writer, fields, COLUMNS), FRAME_WRITTEN);
    assert_int_equal(frame_write_batch(writer, fields, columns, COLUMNS, rows), FRAME_WRITTEN);
}

static void check_row(const Frame *batch, size_t at, size_t row)
{
    assert_true(*(const int64_t *)frame_cell(batch, 0, at) == integers[row]);
    assert_true(string_equal(*(const String *)frame_cell(batch, 5, at), dictionary[0]));
    assert_null(frame_cell(batch, 6, at));
    for (size_t column = 1; column <= 4; column++)
        assert_int_equal(frame_cell(batch, column, at) == NULL, nulls[row]);
    if (nulls[row])
        return;
    assert_memory_equal(frame_cell(batch, 1, at), &wides[row], sizeof(Wide));
    assert_memory_equal(frame_cell(batch, 2, at), &reals[row], sizeof(double));
    assert_true(string_equal(*(const String *)frame_cell(batch, 3, at), strings[row]));
    assert_true(string_equal(*(const String *)frame_cell(batch, 4, at), dictionary[codes[row]]));
}

static void batches_round_trip_at_every_width(void **state)
{
    (void)state;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        fill(shift, shift == 7 ? 4096 : 9);
        FrameWriter writer = {.compress = shift % 3 == 0};
        FrameReader reader = {0};
        write_rows(&writer, ROWS);
        assert_null(memmem(writer.out.data, writer.out.length, "secret", 6));
        size_t row = 0;
        Frame frame;
        for (size_t offset = 0; offset < writer.out.length; offset += frame.bytes.length) {
            assert_int_equal(
                frame_read(&reader, (String){writer.out.data + offset, writer.out.length - offset}, &frame),
                FRAME_READ);
            assert_true(frame.bytes.length < 2 * (size_t)FRAME_TARGET_BYTES);
            for (size_t at = 0; at < frame.row_count; at++)
                check_row(&frame, at, row++);
        }
        assert_int_equal(row, ROWS);
        frame_reader_free(&reader);
        frame_writer_free(&writer);
    }
}

/* Touches all that the reader returns, for the sanitizers to judge. Returns the status that ended the reading. */
static FrameReadStatus read_everything(String input)
{
    FrameReader reader = {0};
    Frame frame;
    FrameReadStatus status;
    while ((status = frame_read(&reader, input, &frame)) == FRAME_READ && frame.kind != FRAME_END) {
        for (size_t cell = 0; cell < frame.row_count * frame.field_count; cell++) {
            Type type = frame.fields[cell % frame.field_count].type;
            const void *value = frame_cell(&frame, cell % frame.field_count, cell / frame.field_count);
            char text[VALUE_TEXT_SIZE];
            if (value && type_layout(type) == LAYOUT_STRING)
                assert_int_equal(string_compare(*(const String *)value, *(const String *)value), 0);
            else if (value)
                assert_true(format_value(type, value, text) < sizeof text);
        }
        input = (String){input.data + frame.bytes.length, input.length - frame.bytes.length};
    }
    frame_reader_free(&reader);
    return status;
}

static void damage_never_escapes(void **state)
{
    (void)state;
    fill(40, 9);
    for (int compress = 0; compress < 2; compress++) {
        FrameWriter writer = {.compress = compress};
        write_rows(&writer, compress ? 60 : 12);
        assert_int_equal(frame_write_end(&writer, &(FrameEnd){"22012", STRING("zero")}), FRAME_WRITTEN);
        String whole = bytes_view(&writer.out);
        assert_int_equal(read_everything(whole), FRAME_READ);
        size_t refused = 0;
        for (size_t i = 0; i < whole.length; i++) {
            assert_int_equal(read_everything((String){whole.data, i}), FRAME_INCOMPLETE);
            for (unsigned bit = 1; bit < 256; bit *= 2) {
                ((unsigned char *)writer.out.data)[i] ^= bit;
                refused += read_everything(whole) == FRAME_MALFORMED;
                ((unsigned char *)writer.out.data)[i] ^= bit;
            }
        }
        assert_true(refused > whole.length);
        frame_writer_free(&writer);
    }
}

static void a_row_too_large_leaves_nothing_behind(void **state)
{
    (void)state;
    FrameWriter writer = {0};
    String values[] = {STRING("small"), {"", FRAME_MAX_BYTES}};
    assert_int_equal(frame_write_batch(&writer, &fields[3], &(FrameColumn){values}, 1, 2), FRAME_TOO_LARGE);
    assert_int_equal(writer.out.length, 0);
    frame_writer_free(&writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_round_trip_at_every_width),
        cmocka_unit_test(damage_never_escapes),
        cmocka_unit_test(a_row_too_large_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
