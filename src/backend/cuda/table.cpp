#include "backend/cuda/table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/fail.h"
#include "core/numbers.h"

namespace quaver::cuda {
namespace {

void require_below(int number, int limit, const char* what) {
  if (number < 0 || number >= limit)
    fail(ErrorCode::Device, "the GPU has no ", what, " ", number, "; it reserved ", limit);
}

}  // namespace

TableLayout::TableLayout(int bucket, int codes_per_frame, int pages, int given_width)
    : bucket_(bucket),
      codes_per_frame_(codes_per_frame),
      pages_(pages),
      spans_(round_up(sizeof(BatchCounts), alignof(SpanEntry))),
      row_spans_(spans_ + sizeof(SpanEntry) * bucket),
      text_ids_(row_spans_ + sizeof(int) * bucket),
      codes_(text_ids_ + sizeof(int) * bucket),
      lists_(codes_ + sizeof(int) * bucket * codes_per_frame),
      // A page may be in a span's list, and also in a copy.
      list_room_(std::size_t{3} * pages + std::size_t{1} * bucket * (codes_per_frame + given_width)) {}

void TableLayout::place(const std::byte* table, Batch& batch) const {
  batch.bucket = bucket_;
  batch.counts = reinterpret_cast<const BatchCounts*>(table);
  batch.spans = reinterpret_cast<const SpanEntry*>(table + spans_);
  batch.row_spans = reinterpret_cast<const int*>(table + row_spans_);
  batch.text_ids = reinterpret_cast<const int*>(table + text_ids_);
  batch.codes = reinterpret_cast<const int*>(table + codes_);
  batch.lists = reinterpret_cast<const int*>(table + lists_);
}

std::size_t TableLayout::write(const Step& step, int slots, std::byte* table) const {
  const auto ints_at = [&](std::size_t offset) { return reinterpret_cast<int*>(table + offset); };
  int listed = 0;
  const auto list = [&](int value) {
    require_below(listed, static_cast<int>(list_room_), "list entry");
    ints_at(lists_)[listed++] = value;
  };
  const auto list_page = [&](int page) {
    require_below(page, pages_, "page");
    list(page);
  };
  for (const PageCopy& copy : step.page_copies) {
    list_page(copy.from);
    list_page(copy.to);
  }

  int rows = 0;
  for (int index = 0; std::cmp_less(index, step.spans.size()); ++index) {
    const Span& span = step.spans[index];
    require_below(span.slot, slots, "slot");
    require_below(std::max({span.restore_from, span.save_to, 0}), slots, "slot");
    SpanEntry& entry = reinterpret_cast<SpanEntry*>(table + spans_)[index];
    entry = {span.sampling, span.slot, span.position, rows, span.rows, span.frame, listed, -1, span.starts, span.draws};
    if (pages_ > 0) std::ranges::for_each(span.pages, list_page);
    if (!span.forced.empty()) entry.forced = listed;
    std::ranges::for_each(span.forced, list);
    entry.given = listed;
    for (const float value : span.given) list(std::bit_cast<int>(value));
    std::fill_n(ints_at(row_spans_) + rows, span.rows, index);
    rows += span.rows;
  }
  std::copy_n(step.text_ids.begin(), std::min<std::size_t>(step.text_ids.size(), rows), ints_at(text_ids_));
  std::copy_n(step.codes.begin(), std::min(step.codes.size(), std::size_t{1} * rows * codes_per_frame_),
              ints_at(codes_));
  *reinterpret_cast<BatchCounts*>(table) = {rows, static_cast<int>(step.spans.size()),
                                            static_cast<int>(step.page_copies.size())};
  return lists_ + listed * sizeof(int);
}

}  // namespace quaver::cuda
