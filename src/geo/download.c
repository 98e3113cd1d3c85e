#include "geo/download.h"

#include "base/base.h"
#include "os/os.h"

#include <curl/curl.h>
#include <math.h>
#include <string.h>

enum { ATTEMPTS = 4, MAX_REDIRECTS = 5 };
static const double first_pause = 0.2, longest_pause = 10; // seconds

static size_t receive(char *bytes, size_t size, size_t count, void *context) {
  tg_text *body = context;
  if (body->size + size * count > TG_MAX_TILE_BYTES) return 0;
  tg_text_append(body, bytes, size * count);
  return body->failed ? 0 : size * count;
}

static int should_stop(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent) {
  (void)to_get, (void)got, (void)to_send, (void)sent;
  return ((tg_tile_progress *)context)->stop;
}

static bool connect_once(tg_downloader *downloader, tg_error *error) {
  if (downloader->curl) return true;
  CURL *curl = downloader->curl = curl_easy_init();
  if (!curl) return tg_fail(error, TG_ERROR_MEMORY, "libcurl could not start");
#if CURL_AT_LEAST_VERSION(7, 85, 0)
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)fmin(ceil(1000 * downloader->timeout), 1e9));
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "twingrid/" TG_VERSION);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_stop);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, downloader->progress);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  return true;
}

static bool may_pass(CURLcode code) {
  return code == CURLE_OPERATION_TIMEDOUT || code == CURLE_PARTIAL_FILE || code == CURLE_GOT_NOTHING ||
         code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR || code == CURLE_COULDNT_CONNECT ||
         code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM || code == CURLE_BAD_CONTENT_ENCODING;
}

// On failure, *again tells whether another attempt might succeed.
static tg_download_result attempt(CURL *curl, tg_text *body, bool *again, tg_error *error) {
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
  const CURLcode code = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (code != CURLE_OK) {
    *again = may_pass(code);
    tg_error_set(error, TG_ERROR_INPUT, "%s",
                 code == CURLE_WRITE_ERROR ? "the answer is too large for a tile" : curl_easy_strerror(code));
    return TG_DOWNLOAD_FAILED;
  }
  if (status == 200) return TG_DOWNLOAD_OK;
  if (tg_tile_is_absent((int)status)) return TG_DOWNLOAD_ABSENT;
  *again = status == 408 || status == 429 || status >= 500;
  tg_error_set(error, TG_ERROR_INPUT, "the server answered with HTTP status %ld", status);
  return TG_DOWNLOAD_FAILED;
}

// Waits twice as long each time, or as long as the server asks. False if that is too long, or on a stop.
static bool wait_to_retry(const tg_downloader *downloader, int attempts, tg_error *error) {
  curl_off_t asked = 0;
  curl_easy_getinfo(downloader->curl, CURLINFO_RETRY_AFTER, &asked);
  if ((double)asked > longest_pause) {
    tg_error_prefix(error, "asked to wait %lld seconds: ", (long long)asked);
    return false;
  }
  const double until = tg_seconds() + fmax(ldexp(first_pause, attempts - 1), (double)asked);
  while (!downloader->progress->stop && tg_seconds() < until) tg_os_sleep(0.02);
  return !downloader->progress->stop;
}

// Names the URL without its user, password or query, where keys are kept.
static void name_url(const char *url, int attempts, tg_error *error) {
  const char *host = strstr(url, "://");
  host = host ? host + 3 : url;
  const int scheme_length = (int)(host - url);
  const char *user_end = memchr(host, '@', strcspn(host, "/?"));
  if (user_end) host = user_end + 1;
  if (attempts > 1) tg_error_prefix(error, "gave up after %d attempts: ", attempts);
  tg_error_prefix(error, "%.*s%.*s: ", scheme_length, url, (int)strcspn(host, "?"), host);
}

tg_download_result tg_download(tg_downloader *downloader, const char *url, tg_download_accept *accept,
                               void *context, tg_error *error) {
  if (!connect_once(downloader, error)) return TG_DOWNLOAD_FAILED;
  curl_easy_setopt(downloader->curl, CURLOPT_URL, url);
  for (int attempts = 1;; attempts++) {
    tg_text body = {0};
    bool again = true;
    downloader->progress->attempt = attempts;
    tg_download_result result = attempt(downloader->curl, &body, &again, error);
    if (result == TG_DOWNLOAD_OK && !accept(context, &body, error)) result = TG_DOWNLOAD_FAILED;
    tg_text_free(&body);
    if (result != TG_DOWNLOAD_FAILED) return result;
    if (!again || attempts == ATTEMPTS || !wait_to_retry(downloader, attempts, error)) {
      name_url(url, attempts, error);
      return TG_DOWNLOAD_FAILED;
    }
  }
}

void tg_downloader_free(tg_downloader *downloader) {
  curl_easy_cleanup(downloader->curl);
  downloader->curl = NULL;
}
