// TableReader's quick way through a row of bare numbers, which nearly all rows are.

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "io/table_reader.hpp"

namespace lorentz::io::detail {
namespace {

constexpr std::uint64_t each_byte = 0x0101010101010101;
constexpr int block_size = 32;

/// A bit for each byte of a block that is the separator, or comes before '&': a line's end, a space, a quote, a # or a
/// %.
unsigned ends_in(const char* block, char separator) {
  unsigned bits = 0;
#ifdef __SSE2__
  for (int half = 0; half < block_size; half += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + half));
    const __m128i ends =
        _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator)), _mm_cmplt_epi8(bytes, _mm_set1_epi8('&')));
    bits |= static_cast<unsigned>(_mm_movemask_epi8(ends)) << half;
  }
#else
  for (int i = 0; i < block_size; ++i)
    bits |= static_cast<unsigned>(block[i] == separator || static_cast<signed char>(block[i]) < '&') << i;
#endif
  return bits;
}

/// The digits of a number so far, without its point.
struct Decimal {
  std::uint64_t digits = 0;
  int decimals = -1;  ///< -1 before the point
  bool plain = true;

  /// Appends one to eight characters, all at once.
  void append(const char* text, int count) {
    std::uint64_t word = 0;
    std::memcpy(&word, text, sizeof word);
    word = (word ^ '0' * each_byte) << 8 * (8 - count);
    const std::uint64_t others = ((word + 0x76 * each_byte) | word) & 0x80 * each_byte;
    if (others != 0) {
      const int place = std::countr_zero(others) / 8;
      plain = plain && decimals < 0 && (others & (others - 1)) == 0 && text[place + count - 8] == '.';
      const std::uint64_t before = (std::uint64_t{1} << 8 * place) - 1;
      word = (word & ~before << 8) | (word & before) << 8;
      decimals = 7 - place;
      --count;
    } else if (decimals >= 0) {
      decimals += count;
    }
    // Pairs of digits, then fours, then all eight.
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    digits = digits * powers_of_ten[count] + (word * (10000ULL << 32 | 1) >> 32);
  }
};

}  // namespace

bool TableReader::next_plain_row() {
  // The ends of the fields are found apart from their digits, so that no field waits for the one before.
  const char separator = separator_;
  const char* block = text_.unread().data();
  const char* start = block;
  unsigned ends = ends_in(block, separator);
  const auto next_end = [&] {
    while (ends == 0) ends = ends_in(block += block_size, separator);
    const char* end = block + std::countr_zero(ends);
    ends &= ends - 1;
    return end;
  };
  for (Field *field = fields_.data(), *last = field + width_ - 1; field <= last; ++field) {
    const char* end = next_end();
    if (end == start) {
      // ACTS writes a raw byte for one of its columns.
      if (*end <= 0 || *end >= '\t') return false;
      end = next_end();
    }
    if (field == last ? end[*end == '\r' ? 1 : 0] != '\n' : *end != separator) return false;

    const bool negative = *start == '-';
    const char* text = start + (negative ? 1 : 0);
    const auto length = static_cast<std::size_t>(end - text);
    Decimal number;
    if (length - 1 < 8) {
      number.append(text, static_cast<int>(length));
    } else {
      // Beyond 15 digits a double is not exact, and beyond 18 an integer overflows. An exponent is not plain either.
      number.plain = length - 1 < 18;
      for (; number.plain && text < end; text += 8)
        number.append(text, static_cast<int>(std::min<std::ptrdiff_t>(end - text, 8)));
      number.plain = number.plain && (number.decimals < 0 || length <= 16);
    }
    *field = {{start, end},
              static_cast<std::int64_t>(negative ? -number.digits : number.digits),
              number.plain && number.decimals != 0 ? std::max(number.decimals, 0) : Field::not_plain};
    start = end + 1;
  }
  text_.skip_line(start + (start[-1] == '\r' ? 1 : 0));
  return true;
}

}  // namespace lorentz::io::detail
