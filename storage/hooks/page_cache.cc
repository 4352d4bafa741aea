#include "storage/hooks/page_cache.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <utility>

namespace inkwell::storage {
namespace {

sqlite3_pcache_methods2 stock_cache;
constinit thread_local FetchedPage last_fetched;

// Asks the processor for all of a page at once, unless it was used a moment ago.
class Prefetcher {
 public:
  explicit Prefetcher(int page_size) : bytes_(std::min(page_size, kMostBytes)) {}

  void Prefetch(const sqlite3_pcache_page& page, unsigned number) {
    if (std::exchange(recent_[number % recent_.size()], number) == number) return;
    // SQLite's cache clears this word of a page that is still to be read from the file.
    if (*static_cast<void* const*>(page.pExtra) == nullptr) return;
    for (int offset = 0; offset < bytes_; offset += kLineSize) {
      __builtin_prefetch(static_cast<const char*>(page.pBuf) + offset);
    }
  }

 private:
  static constexpr int kLineSize = 64;
  static constexpr int kMostBytes = 4096;

  const int bytes_;
  std::array<unsigned, 256> recent_{};
};

// Every cached page has a number up to `highest`, or the number `parked`.
struct PageCache {
  static PageCache& From(sqlite3_pcache* cache) { return *reinterpret_cast<PageCache*>(cache); }

  template <auto kMethod, typename... Arguments>
  static auto Forward(sqlite3_pcache* cache, Arguments... arguments) {
    return (stock_cache.*kMethod)(From(cache).stock, arguments...);
  }

  static sqlite3_pcache* Create(int page_size, int extra_size, int purgeable) {
    sqlite3_pcache* stock = stock_cache.xCreate(page_size, extra_size, purgeable);
    if (stock == nullptr) return nullptr;
    return reinterpret_cast<sqlite3_pcache*>(
        new PageCache{stock, static_cast<size_t>(page_size), Prefetcher(page_size)});
  }

  static void Destroy(sqlite3_pcache* cache) {
    stock_cache.xDestroy(From(cache).stock);
    delete &From(cache);
  }

  static sqlite3_pcache_page* Fetch(sqlite3_pcache* cache, unsigned number, int create) {
    PageCache& self = From(cache);
    if (create != 0) self.highest = std::max(self.highest, number);
    sqlite3_pcache_page* page = stock_cache.xFetch(self.stock, number, create);
    if (page == nullptr) return nullptr;
    self.prefetcher.Prefetch(*page, number);
    last_fetched = {number, {static_cast<const char*>(page->pBuf), self.page_size}};
    return page;
  }

  static void Rekey(sqlite3_pcache* cache, sqlite3_pcache_page* page, unsigned from, unsigned to) {
    PageCache& self = From(cache);
    if (from == self.parked) self.parked = 0;
    if (to > self.highest) {
      self.highest = std::max(self.highest, self.parked);
      self.parked = to;
    }
    stock_cache.xRekey(self.stock, page, from, to);
  }

  // Drops the pages from `limit` on.
  static void Truncate(sqlite3_pcache* cache, unsigned limit) {
    PageCache& self = From(cache);
    if (limit > std::max(self.highest, self.parked)) return;
    stock_cache.xTruncate(self.stock, limit);
    self.highest = std::min(self.highest, std::max(limit, 1U) - 1);
    if (self.parked >= limit) self.parked = 0;
  }

  sqlite3_pcache* stock;
  size_t page_size;
  Prefetcher prefetcher;
  unsigned highest = 0;
  unsigned parked = 0;
};

}  // namespace

const FetchedPage& LastFetchedPage() { return last_fetched; }

void InstallPageCache() {
  using Methods = sqlite3_pcache_methods2;
  sqlite3_config(SQLITE_CONFIG_GETPCACHE2, &stock_cache);
  Methods methods = stock_cache;
  methods.xCreate = PageCache::Create;
  methods.xCachesize = PageCache::Forward<&Methods::xCachesize>;
  methods.xPagecount = PageCache::Forward<&Methods::xPagecount>;
  methods.xFetch = PageCache::Fetch;
  methods.xUnpin = PageCache::Forward<&Methods::xUnpin>;
  methods.xRekey = PageCache::Rekey;
  methods.xTruncate = PageCache::Truncate;
  methods.xDestroy = PageCache::Destroy;
  methods.xShrink = PageCache::Forward<&Methods::xShrink>;
  sqlite3_config(SQLITE_CONFIG_PCACHE2, &methods);
}

}  // namespace inkwell::storage
