/* GLib's mutexes are futexes, which ThreadSanitizer does not see. The linker's --wrap sends our own
 * calls of them through here. */
#include <glib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker gives these
// names
void __tsan_acquire (void *address);
void __tsan_release (void *address);

#define WRAP(name, ...)                                                                            \
  void __real_##name (__VA_ARGS__);                                                                \
  void __wrap_##name (__VA_ARGS__);                                                                \
  void __wrap_##name (__VA_ARGS__)

WRAP (g_mutex_lock, GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

WRAP (g_mutex_unlock, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

WRAP (g_cond_wait, GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

/* These lock and count references in ways of their own, and never call back into Tidemark. Pango's
 * own threads show only by who started them. */
const char *
__tsan_default_suppressions (void); // NOLINT(bugprone-reserved-identifier): the sanitizer's name

const char *
__tsan_default_suppressions (void) // NOLINT(bugprone-reserved-identifier): the sanitizer's name
{
  return "race:libpango\nrace:libfontconfig\nrace:libharfbuzz\nrace:libcairo\n"
         "race:tm_font_\nrace:get_thread_font\n";
}
