#include "corpus.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <regex>
#include <sstream>

Workloads::Workloads(const std::vector<Path> &files)
{
    const std::pair<std::string, std::vector<Path> *> tables[] = {
        {"eval-", &eval}, {"simplify-", &simplify}, {"prove-", &prove}};
    Path data = paths.test_data;

    for (const Path &file : files) {
        std::vector<Path> *kind = file.extension() == ".dx"     ? &programs
                                  : file.extension() == ".onnx" ? &models
                                                                : nullptr;

        for (const auto &[prefix, list] : tables)
            if (file.filename().string().rfind(prefix, 0) == 0 && file.extension() == ".tsv")
                kind = list;
        if (!kind || !std::filesystem::is_regular_file(file))
            throw std::runtime_error(
                file.string() +
                " is no eval-*.tsv, simplify-*.tsv, prove-*.tsv, *.dx or *.onnx file");
        kind->push_back(file);
    }
    for (const auto &[prefix, list] : tables)
        if (list->empty())
            list->push_back(data / (prefix + "models.tsv"));
    auto add_if_empty = [&](std::vector<Path> &list, const char *folder, const char *extension) {
        if (list.empty())
            for (const Path &file : std::filesystem::directory_iterator(data / folder))
                if (file.extension() == extension)
                    list.push_back(file);
        std::sort(list.begin(), list.end());
    };
    add_if_empty(programs, "programs", ".dx");
    add_if_empty(models, "onnx", ".onnx");
}

std::string read_file(const Path &path)
{
    std::ifstream file(path, std::ios::binary);
    std::ostringstream text;

    if (!(text << file.rdbuf()))
        throw std::runtime_error("cannot read " + path.string());
    return text.str();
}

std::vector<std::vector<std::string>> read_table(const Path &path)
{
    std::vector<std::vector<std::string>> rows;

    for (const std::string &line : split(read_file(path), "\n"))
        if (!line.empty() && line[0] != '#')
            rows.push_back(split(line, "\t"));
    return rows;
}

std::vector<std::string> split(const std::string &text, const std::string &separator)
{
    std::vector<std::string> pieces;

    for (size_t start = 0, end = 0; end != std::string::npos; start = end + separator.size()) {
        end = text.find(separator, start);
        std::string piece = text.substr(start, end - start);
        piece.erase(piece.find_last_not_of(" \r\n") + 1);
        pieces.push_back(piece.erase(0, piece.find_first_not_of(' ')));
    }
    return pieces;
}

std::string output_of(const std::vector<std::string> &command)
{
    std::string line, output;

    for (const std::string &word : command)
        line += "'" + std::regex_replace(word, std::regex("'"), "'\\''") + "' ";
    FILE *pipe = popen((line + "2>&1").c_str(), "r");
    for (int byte; pipe && (byte = getc(pipe)) != EOF;)
        output += char(byte);
    if (!pipe || pclose(pipe) != 0)
        throw std::runtime_error(line + "failed: " + output);
    return output;
}

std::string convolutions_of(const std::string &size, int count)
{
    std::string text = std::string(size_t(count), '(') + size;

    while (count-- > 0)
        text += " + 2 - 3) // 2 + 1";
    return text;
}
