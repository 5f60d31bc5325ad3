// Dictionaries are in the order in which values first appear, so a file does not depend on how
// threads race.
#include "parquet/input.cuh"
#include "parquet/write/runs.cuh"

namespace FERRO_NAMESPACE {
namespace {

// A page's entries, and the hash table of its chunk.
struct PageEntries {
  LeafView leaf;
  int64_t first;
  int64_t end;
  int32_t* slots;
  int64_t slot_count;
  int64_t* dictionary_bytes;
  int64_t dictionary_limit;

  FERRO_INLINE PageEntries(const PageList& pages, int64_t index) {
    const PageSpan span = pages.spans[index];
    leaf = pages.leaves[span.leaf];
    first = entry_of(span.first_row);
    end = entry_of(span.end_row);
    dictionary_bytes = pages.dictionary_bytes + span.chunk;
    dictionary_limit = pages.dictionary_limit;
    const int64_t chunk_first = entry_of(span.chunk_first_row);
    slots = leaf.slots == nullptr ? nullptr : leaf.slots + 2 * chunk_first;
    // A value takes 4 bytes or more, so a dictionary passes its limit long before its table fills.
    slot_count = 2 * lesser(entry_of(span.chunk_end_row) - chunk_first, dictionary_limit / 4 + 1);
  }

  FERRO_INLINE int64_t entry_of(int32_t row) const {
    return leaf.starts == nullptr ? row : leaf.starts[row];
  }

  FERRO_INLINE bool has_dictionary() const {
    return slots != nullptr && atomic_load(dictionary_bytes) <= dictionary_limit;
  }

  FERRO_INLINE bool has_value(int64_t entry) const { return is_valid(leaf.values, entry); }

  // Whether no earlier entry of the chunk has this one's value.
  FERRO_INLINE bool is_new(int64_t entry) const {
    return has_value(entry) && atomic_load(slots + leaf.numbers[entry]) == entry;
  }
};

FERRO_INLINE void insert(const PageEntries& page, int32_t entry) {
  int64_t slot = hash_entry(page.leaf, entry) * static_cast<uint64_t>(page.slot_count) >> 32;
  for (; page.has_dictionary(); slot = slot + 1 == page.slot_count ? 0 : slot + 1) {
    // Looking first keeps the many entries of a common value from queueing for one atomic.
    int32_t holder = atomic_load(page.slots + slot);
    if (holder < 0) holder = atomic_cas(page.slots + slot, -1, entry);
    if (holder < 0) {
      atomic_add(page.dictionary_bytes, plain_bytes(page.leaf, entry));
    } else if (compare_entries(page.leaf, entry, holder) != 0) {
      continue;
    } else if (entry < holder) {
      atomic_min(page.slots + slot, entry);
    }
    page.leaf.numbers[entry] = static_cast<int32_t>(slot);
    return;
  }
}

// The one of two entries that lies further towards `sign`. An entry of -1 is none.
FERRO_INLINE int64_t extreme(const LeafView& leaf, int64_t a, int64_t b, int sign) {
  if (a < 0 || b < 0) return greater(a, b);
  return compare_entries(leaf, b, a) * sign > 0 ? b : a;
}

FERRO_INLINE int64_t warp_extreme(const LeafView& leaf, int64_t entry, int sign) {
  for (int distance = 1; distance < kWarpWidth; distance *= 2) {
    entry = extreme(leaf, entry, warp_shuffle(entry, lane() ^ distance), sign);
  }
  return entry;
}

FERRO_INLINE void survey(const PageEntries& page, PageSurvey* out) {
  const bool has_dictionary = page.has_dictionary();
  int64_t values = 0, bytes = 0, new_values = 0, new_bytes = 0, least = -1, greatest = -1;
  for (int64_t entry = page.first + lane(); entry < page.end; entry += kWarpWidth) {
    if (!page.has_value(entry)) continue;
    const int64_t size = plain_bytes(page.leaf, entry);
    const bool is_new = has_dictionary && page.is_new(entry);
    values += 1;
    bytes += size;
    new_values += is_new;
    new_bytes += is_new ? size : 0;
    least = extreme(page.leaf, least, entry, -1);
    greatest = extreme(page.leaf, greatest, entry, 1);
  }
  least = warp_extreme(page.leaf, least, -1);
  greatest = warp_extreme(page.leaf, greatest, 1);
  const PageSurvey found{page.end - page.first,
                         warp_total(values),
                         warp_total(bytes),
                         warp_total(new_values),
                         warp_total(new_bytes),
                         least,
                         greatest,
                         least < 0 ? 0 : plain_bytes(page.leaf, least),
                         greatest < 0 ? 0 : plain_bytes(page.leaf, greatest)};
  if (lane() == 0) *out = found;
}

// Writes the plain values of the entries that `pick` chooses, end to end, and calls
// `written(entry, rank)` for each.
template <class Pick, class Written>
FERRO_INLINE void put_plain(uint8_t* out, const PageEntries& page, Pick pick, Written written) {
  int64_t count = 0;
  for (int64_t base = page.first; base < page.end; base += kWarpWidth) {
    const int64_t entry = base + lane();
    const bool picked = entry < page.end && pick(entry);
    const int64_t size = picked ? plain_bytes(page.leaf, entry) : 0;
    const uint32_t votes = warp_ballot(picked);
    const int64_t end = warp_inclusive_sum(size);
    if (picked) {
      store_plain(out + end - size, page.leaf, entry);
      written(entry, count + count_ones(votes & low_bits(lane())));
    }
    count += count_ones(votes);
    out += warp_shuffle(end, kWarpWidth - 1);
  }
}

// Leaves `number(entry)` for each value at the start of the page's `numbers`, and gives that start.
template <class Number>
FERRO_INLINE const int32_t* list_numbers(const PageEntries& page, Number number) {
  int32_t* const list = page.leaf.numbers + page.first;
  int64_t count = 0;
  for (int64_t base = page.first; base < page.end; base += kWarpWidth) {
    const bool present = base + lane() < page.end && page.has_value(base + lane());
    const int32_t mine = present ? number(base + lane()) : 0;
    const uint32_t votes = warp_ballot(present);
    // `number` may read what another lane is about to overwrite.
    warp_sync();
    if (present) list[count + count_ones(votes & low_bits(lane()))] = mine;
    count += count_ones(votes);
  }
  warp_sync();
  return list;
}

// Writes a page's body, and gives its end.
FERRO_INLINE uint8_t* put_body(uint8_t* out, const PageEntries& page, const PageSurvey& found,
                               int index_width) {
  const LeafView& leaf = page.leaf;
  out = put_levels(out, leaf.repetitions, page.first, found.entries, leaf.repetition_width);
  out = put_levels(out, leaf.definitions, page.first, found.entries, leaf.definition_width);
  if (index_width == 0 && leaf.form != PlainForm::Boolean) {
    put_plain(out, page, [&](int64_t e) { return page.has_value(e); }, [](int64_t, int64_t) {});
    return out + found.bytes;
  }
  const int32_t* const list = list_numbers(page, [&](int64_t entry) -> int32_t {
    return index_width == 0 ? key_of(leaf, entry) != 0 : ~page.slots[leaf.numbers[entry]];
  });
  const auto number = [&](int64_t i) { return static_cast<uint32_t>(list[i]); };
  if (index_width == 0) return pack_bits(out, 0, found.values, 1, number);
  return put_runs(put_byte(out, index_width), found.values, index_width, number);
}

}  // namespace

FERRO_LAUNCHER(find_distinct, FindDistinctArgs) {
  return for_each_warp(stream, args.pages.count, [=] FERRO_DEVICE(int64_t i) {
    const PageEntries page(args.pages, i);
    for (int64_t e = page.first + lane(); e < page.end && page.has_dictionary(); e += kWarpWidth) {
      if (page.has_value(e)) insert(page, static_cast<int32_t>(e));
    }
  });
}

FERRO_LAUNCHER(survey_pages, SurveyPagesArgs) {
  return for_each_warp(stream, args.pages.count, [=] FERRO_DEVICE(int64_t i) {
    survey(PageEntries(args.pages, i), args.surveys + i);
  });
}

FERRO_LAUNCHER(encode_pages, EncodePagesArgs) {
  // Each slot gets the complement of its index, which no other warp can take for an entry.
  FERRO_TRY(for_each_warp(stream, args.pages.count, [=] FERRO_DEVICE(int64_t i) {
    const PagePlan plan = args.plans[i];
    if (plan.index_width == 0 || args.surveys[i].new_values == 0) return;
    const PageEntries page(args.pages, i);
    put_plain(
        args.output + plan.new_values, page, [&](int64_t entry) { return page.is_new(entry); },
        [&](int64_t entry, int64_t rank) {
          page.slots[page.leaf.numbers[entry]] = ~static_cast<int32_t>(plan.first_index + rank);
        });
  }));
  return for_each_warp(stream, args.pages.count, [=] FERRO_DEVICE(int64_t i) {
    const PageEntries page(args.pages, i);
    const PageSurvey found = args.surveys[i];
    const PagePlan plan = args.plans[i];
    uint8_t* const body = args.output + plan.body;
    const uint8_t* const end = put_body(body, page, found, plan.index_width);
    if (lane() != 0) return;
    args.sizes[i] = end - body;
    if (found.values == 0) return;
    store_plain(args.output + plan.bounds, page.leaf, found.least);
    store_plain(args.output + plan.bounds + found.least_bytes, page.leaf, found.greatest);
  });
}

}  // namespace FERRO_NAMESPACE
