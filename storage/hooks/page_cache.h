#pragma once

#include <string_view>

namespace inkwell::storage {

// Wraps SQLite's page cache to make a large one cheaper. Call this before SQLite is initialised.
//
// - While it balances a b-tree, SQLite parks a page under a number far past the end of the file.
//   Its cache then believes that such pages may remain, and searches all of itself for them at the
//   commit. The wrapper knows that none do.
// - A binary search in a page waits for memory at each step. The wrapper prefetches the page.
void InstallPageCache();

struct FetchedPage {
  unsigned number = 0;
  std::string_view bytes;  // Valid only while the statement that fetched it stays on that page.
};

// The page that SQLite last took from a cache on this thread.
const FetchedPage& LastFetchedPage();

}  // namespace inkwell::storage
