#include "os/windows_private.h"

#include <aclapi.h>
#include <sddl.h>
#include <string.h>

enum { LONGEST_PLAIN_FOLDER = MAX_PATH - 13 }; // Windows leaves room for an 8.3 name

bool tg_windows_widen(const char *text, wchar_t wide[TG_WIDE_PATH]) {
  return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, TG_OS_PATH) || tg_windows_fail();
}

bool tg_windows_narrow(const wchar_t *wide, char text[TG_OS_PATH]) {
  return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, TG_OS_PATH, NULL, NULL) || tg_windows_fail();
}

bool tg_windows_path(const char *path, wchar_t wide[TG_WIDE_PATH]) {
  if (!*path) return tg_windows_fail_with(ENOENT);
  wchar_t full[TG_WIDE_PATH];
  if (!tg_windows_widen(strcmp(path, "/dev/null") == 0 ? "NUL" : path, wide)) return false;
  const DWORD length = GetFullPathNameW(wide, TG_OS_PATH, full, NULL);
  if (!length) return tg_windows_fail();
  if (length >= TG_OS_PATH) return tg_windows_fail_with(ENAMETOOLONG);
  const bool shared = full[0] == L'\\',
             marked = shared && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
  // After the drive, a colon would name a hidden stream inside another file.
  if (length > 2 && !marked && wcspbrk(full + 2, L":*?\"<>|"))
    return tg_windows_fail_with(TG_WINDOWS_BAD_NAME);
  // Before Windows 11, "aux.npy" becomes \\.\aux, and what is written there is lost.
  if (marked && !wcschr(full + 4, L'.') && !wcschr(full + 4, L'\\') && strchr(tg_os_file_name(path), '.'))
    return tg_windows_fail_with(TG_WINDOWS_DEVICE_NAME);
  const bool plain = marked || length <= LONGEST_PLAIN_FOLDER;
  wcscpy(wide, plain ? L"" : shared ? L"\\\\?\\UNC" : L"\\\\?\\");
  wcscat(wide, full + (!plain && shared));
  return true;
}

bool tg_windows_search(const char *name, const wchar_t *extension, wchar_t found[TG_WIDE_PATH]) {
  wchar_t folders[1 << 15], wide[TG_WIDE_PATH]; // no variable is longer
  if (!tg_windows_widen(name, wide)) return false;
  if (!GetEnvironmentVariableW(L"PATH", folders, ARRAYSIZE(folders))) return tg_windows_fail_with(ENOENT);
  const DWORD length = SearchPathW(folders, wide, extension, TG_WIDE_PATH, found, NULL);
  return (length && length < TG_WIDE_PATH) || tg_windows_fail_with(ENOENT);
}

// Takes off \\?\, and turns the backslashes.
static bool spell(const wchar_t *wide, char path[TG_OS_PATH]) {
  const int mark = wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0 ? 6 : wcsncmp(wide, L"\\\\?\\", 4) == 0 ? 4 : 0;
  if (!tg_windows_narrow(wide + mark, path)) return false;
  if (mark == 6) *path = '/';
  for (char *at = path; (at = strchr(at, '\\'));) *at = '/';
  return true;
}

// Of a file or folder that exists.
static bool final_path(const char *path, char final[TG_OS_PATH]) {
  const tg_os_kind kind = tg_os_stat(path).kind;
  if (kind != TG_OS_FILE && kind != TG_OS_FOLDER) return false;
  HANDLE handle =
      tg_windows_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
  wchar_t wide[TG_WIDE_PATH];
  const DWORD length = handle ? GetFinalPathNameByHandleW(handle, wide, TG_WIDE_PATH, 0) : 0;
  if (handle) CloseHandle(handle);
  return length && length < TG_WIDE_PATH && spell(wide, final);
}

bool tg_os_read_link(const char *path, char target[TG_OS_PATH]) {
  return tg_os_stat_link(path).kind == TG_OS_LINK && final_path(path, target);
}

// Follows the longest start of the path that exists, and keeps the rest as it is.
bool tg_os_resolve(const char *path, char resolved[TG_OS_PATH]) {
  wchar_t wide[TG_WIDE_PATH];
  char full[TG_OS_PATH];
  if (!tg_windows_path(path, wide) || !spell(wide, full)) return false;
  for (char *end = full + strlen(full); end > full + 2; end--) {
    const char next = *end;
    if (next && next != '/') continue;
    *end = 0;
    const bool found = final_path(full, resolved);
    *end = next;
    if (!found) continue;
    const size_t used = strlen(resolved) - (next && resolved[strlen(resolved) - 1] == '/');
    return (size_t)snprintf(resolved + used, TG_OS_PATH - used, "%s", end) < TG_OS_PATH - used ||
           tg_windows_fail_with(ENAMETOOLONG);
  }
  strcpy(resolved, full);
  return true;
}

void tg_os_fold_case(char path[TG_OS_PATH]) {
  wchar_t wide[TG_WIDE_PATH];
  char folded[TG_OS_PATH];
  if (tg_windows_widen(path, wide) && tg_windows_narrow(CharLowerW(wide), folded)) strcpy(path, folded);
}

bool tg_os_list(const char *folder, bool (*visit)(void *context, const char *name), void *context) {
  // The name "x" is there so that the whole pattern decides whether the path counts as long.
  char name[TG_OS_PATH + 2];
  wchar_t pattern[TG_WIDE_PATH];
  snprintf(name, sizeof name, "%s/x", folder);
  if (!tg_windows_path(name, pattern)) return true;
  pattern[wcslen(pattern) - 1] = L'*';
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(pattern, &entry);
  if (search == INVALID_HANDLE_VALUE) return true;
  bool ok;
  do
    ok = !tg_windows_narrow(entry.cFileName, name) || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
         visit(context, name);
  while (ok && FindNextFileW(search, &entry));
  FindClose(search);
  return ok;
}

static bool make_folder(const char *path, void *security) {
  wchar_t wide[TG_WIDE_PATH];
  SECURITY_ATTRIBUTES attributes = {sizeof attributes, security, FALSE};
  return tg_windows_path(path, wide) && (CreateDirectoryW(wide, &attributes) || tg_windows_fail());
}

void tg_os_make_parents(const char *path) {
  char folder[TG_OS_PATH];
  for (int length = 1; *path && path[length] && length < TG_OS_PATH; length++) {
    if (!tg_os_is_separator(path[length])) continue;
    snprintf(folder, sizeof folder, "%.*s", length, path);
    make_folder(folder, NULL);
  }
}

bool tg_os_remove_folder(const char *path) {
  wchar_t wide[TG_WIDE_PATH];
  return tg_windows_path(path, wide) && (RemoveDirectoryW(wide) || tg_windows_fail());
}

bool tg_os_cache_folder(const char *name, char path[TG_OS_PATH]) {
  if (!tg_os_variable("XDG_CACHE_HOME", path) && !tg_os_variable("LOCALAPPDATA", path))
    return tg_windows_fail_with(ENOENT);
  const int used = (int)strlen(path), room = TG_OS_PATH - used;
  return snprintf(path + used, (size_t)room, "/twingrid/%s", name) < room ||
         tg_windows_fail_with(ENAMETOOLONG);
}

static bool is_trusted(PSID who, PSID user) {
  return EqualSid(who, user) || IsWellKnownSid(who, WinLocalSystemSid) ||
         IsWellKnownSid(who, WinBuiltinAdministratorsSid) || IsWellKnownSid(who, WinCreatorOwnerSid);
}

// Whether nobody else may change it.
static bool is_guarded(const char *path, PSID user) {
  const DWORD changing = GENERIC_ALL | GENERIC_WRITE | WRITE_DAC | WRITE_OWNER | DELETE | FILE_ADD_FILE |
                         FILE_ADD_SUBDIRECTORY | FILE_DELETE_CHILD;
  wchar_t wide[TG_WIDE_PATH];
  PSID owner;
  ACL *list;
  void *security;
  if (!tg_windows_path(path, wide) ||
      GetNamedSecurityInfoW(wide, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                            &owner, NULL, &list, NULL, &security) != ERROR_SUCCESS)
    return false;
  bool ok = owner && list && is_trusted(owner, user); // with no list, anyone may do anything
  ACCESS_ALLOWED_ACE *entry;
  for (DWORD i = 0; ok && GetAce(list, i, (void **)&entry); i++)
    ok = entry->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !(entry->Mask & changing) ||
         is_trusted(&entry->SidStart, user);
  LocalFree(security);
  return ok;
}

static bool make_folder_of(PSID user, const char *path) {
  char *name, rule[256];
  void *security;
  if (!ConvertSidToStringSidA(user, &name)) return tg_windows_fail();
  snprintf(rule, sizeof rule, "D:P(A;OICI;FA;;;%s)", name); // all access for the user, and nothing inherited
  LocalFree(name);
  if (!ConvertStringSecurityDescriptorToSecurityDescriptorA(rule, SDDL_REVISION_1, &security, NULL))
    return tg_windows_fail();
  const bool ok = make_folder(path, security) || errno == EEXIST;
  LocalFree(security);
  return ok;
}

bool tg_os_make_private_folder(const char *path) {
  union {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
  } about;
  HANDLE token;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return tg_windows_fail();
  const bool known =
      GetTokenInformation(token, TokenUser, &about, sizeof about, &(DWORD){0}) || tg_windows_fail();
  CloseHandle(token);
  tg_os_make_parents(path);
  if (!known || !make_folder_of(about.token.User.Sid, path)) return false;
  return (tg_os_stat_link(path).kind == TG_OS_FOLDER && is_guarded(path, about.token.User.Sid)) ||
         tg_windows_fail_with(EPERM);
}
