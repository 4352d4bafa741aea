// Has the daemon and all of its libraries allocate through mimalloc, whose conda-forge build does
// not replace malloc by itself.
#include <mimalloc.h>
#include <sys/prctl.h>

namespace {

[[gnu::constructor]] void KeepLittleResident() {
  // With huge pages, each thread's first allocation would make megabytes resident.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  // In milliseconds. The default keeps what a whole second of large calls has freed.
  mi_option_set(mi_option_purge_delay, 10);
}

}  // namespace

// NOLINTBEGIN(readability-*): the names are those of the C library.
extern "C" {
void* malloc(size_t size) noexcept { return mi_malloc(size); }
void* calloc(size_t count, size_t size) noexcept { return mi_calloc(count, size); }
void* realloc(void* block, size_t size) noexcept { return mi_realloc(block, size); }
void free(void* block) noexcept { mi_free(block); }
void* aligned_alloc(size_t align, size_t size) noexcept { return mi_aligned_alloc(align, size); }
void* memalign(size_t align, size_t size) noexcept { return mi_memalign(align, size); }
int posix_memalign(void** block, size_t align, size_t size) noexcept {
  return mi_posix_memalign(block, align, size);
}
void* valloc(size_t size) noexcept { return mi_valloc(size); }
void* pvalloc(size_t size) noexcept { return mi_pvalloc(size); }
int malloc_trim(size_t /*pad*/) noexcept {
  mi_collect(/*force=*/true);
  return 1;
}
size_t malloc_usable_size(void* block) noexcept { return mi_usable_size(block); }
}
// NOLINTEND(readability-*)
