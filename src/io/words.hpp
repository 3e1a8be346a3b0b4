#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace lorentz::io::detail {

/// Replaces the contents of `words` with the runs of text between separators.
template <std::predicate<char> IsSeparator>
void split_words(std::string_view text, std::vector<std::string_view>& words, const IsSeparator& is_separator) {
  words.clear();
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if_not(end, text.end(), is_separator);
    end = std::find_if(start, text.end(), is_separator);
    if (start != end) words.emplace_back(start, end);
  }
}

inline void split_words(std::string_view text, std::vector<std::string_view>& words,
                        std::string_view separators = " \t\r") {
  split_words(text, words, [&](char c) { return separators.find(c) != std::string_view::npos; });
}

/// A comment starts at a # that is no part of a name, or with a row's first %.
inline std::string_view without_comment(std::string_view row) {
  std::size_t mark = row.find('#');
  while (mark != std::string_view::npos && mark > 0 && std::isalpha(static_cast<unsigned char>(row[mark - 1])) != 0)
    mark = row.find('#', mark + 1);
  const std::size_t first = row.find_first_not_of(" \t");
  return first != std::string_view::npos && row[first] == '%' ? "" : row.substr(0, mark);
}

inline bool starts_like_a_number(std::string_view word) {
  return std::string_view("+-.0123456789").find(word[0]) != std::string_view::npos;
}

/// Whether these words, above the first row of a table, are a title. One with a row's width and a number in front is
/// taken for a damaged row.
inline bool is_title(const std::vector<std::string_view>& words, bool has_width_of_a_row) {
  return !starts_like_a_number(words[0]) || (!has_width_of_a_row && !std::ranges::all_of(words, starts_like_a_number));
}

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return result;
}

}  // namespace lorentz::io::detail
