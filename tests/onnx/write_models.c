/* write_models TABLE FOLDER writes the model of each row as FOLDER/LINE.onnx, to seed the fuzzer.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "onnx/model_text.h"

enum { TEXT = 4096 };

int main(int count, char **arguments)
{
    FILE *table = count == 3 ? fopen(arguments[1], "r") : NULL;
    char row[TEXT], path[TEXT];

    for (int line = 1; table && fgets(row, TEXT, table); line++) {
        if (row[0] == '#')
            continue;
        row[strcspn(row, "\t")] = '\0';
        snprintf(path, TEXT, "%s/%d.onnx", arguments[2], line);

        bytes model = model_from_text(row);
        FILE *file = fopen(path, "wb");

        if (!file || fwrite(model.data, 1, model.size, file) != model.size || fclose(file) != 0)
            abort();
        free(model.data);
    }
    return table && fclose(table) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
