# shellcheck shell=bash disable=SC2154
# Static libraries for tools/port/windows, from Debian's source packages. Each is built once, into $sysroot.

# Unpacks Debian's source package $1 into $source, and keeps its notice for the zip.
unpack() {
  source=$work/sources/$1
  rm -rf "$source" "$source.download"
  mkdir -p "$source.download" "$sysroot/licences"
  (
    cd "$source.download" || exit
    if ! debian_apt deb-src amd64 source --download-only "$1" 2>/dev/null; then
      echo "warning: the mirror lacks the newest source of $1, so the stable release's is used, without later security fixes" >&2
      rm -f ./*
      debian_apt deb-src amd64 source --download-only "$1/$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
    fi
  )
  quietly dpkg-source --extract "$source.download"/*.dsc "$source"
  { head -n 1 "$source/debian/changelog" && cat "$source/debian/copyright"; } >"$sysroot/licences/$1.txt"
}

# with_cmake FOLDER [OPTION...]
with_cmake() {
  local folder=$1
  shift
  quietly cmake -S "$folder" -B "$source/out" --toolchain "$root/tools/port/windows.cmake" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_INSTALL_PREFIX="$sysroot" -DBUILD_SHARED_LIBS=OFF "$@"
  quietly cmake --build "$source/out" --parallel "$jobs" --target install
}

# describe NAME VERSION CFLAGS LIBS: a file for pkg-config, where a package has none that suits static linking.
describe() {
  printf 'Name: %s\nDescription:\nVersion: %s\nCflags: -I%s %s\nLibs: -L%s %s\n' \
    "$1" "$2" "$sysroot/include" "$3" "$sysroot/lib" "$4" >"$sysroot/lib/pkgconfig/$1.pc"
}

version() { dpkg-parsechangelog --file "$source/debian/changelog" --show-field Version; }

library_libpng1.6() {
  with_cmake "$source" -DPNG_SHARED=OFF -DPNG_TESTS=OFF -DPNG_EXECUTABLES=OFF
  describe libpng "$(version)" "" "-lpng16 -lz"
}

library_libzip() {
  with_cmake "$source" -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO,BZIP2,LZMA}=OFF \
    -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF
  describe libzip "$(version)" -DZIP_STATIC "-lzip -lz"
}

# Debian's patches need XML_DTD to be 1, and CMake would define it as nothing.
library_expat() {
  with_cmake "$source/expat" -DEXPAT_DTD=OFF -DCMAKE_C_FLAGS=-DXML_DTD=1 \
    -DEXPAT_{BUILD_TOOLS,BUILD_EXAMPLES,BUILD_TESTS,BUILD_DOCS,SHARED_LIBS}=OFF
  describe expat "$(version)" -DXML_STATIC -lexpat
}

library_cjson() {
  with_cmake "$source" -DENABLE_{CJSON_TEST,CUSTOM_COMPILER_FLAGS,PUBLIC_SYMBOLS}=OFF -DENABLE_HIDDEN_SYMBOLS=ON
  describe libcjson "$(version)" "-I$sysroot/include/cjson -DCJSON_HIDE_SYMBOLS" -lcjson
}

library_libwebp() {
  quietly cmake -S "$source" -B "$source/out" --toolchain "$root/tools/port/windows.cmake" -DCMAKE_BUILD_TYPE=Release \
    -DBUILD_SHARED_LIBS=OFF -DWEBP_USE_THREAD=OFF \
    -DWEBP_BUILD_{ANIM_UTILS,CWEBP,DWEBP,GIF2WEBP,IMG2WEBP,VWEBP,WEBPINFO,WEBPMUX,EXTRAS}=OFF
  quietly cmake --build "$source/out" --parallel "$jobs" --target webpdecoder
  cp "$source/out/libwebpdecoder.a" "$sysroot/lib"
  describe libwebpdecoder "$(version)" "" -lwebpdecoder
}

# Windows' own TLS and certificates.
library_curl() {
  with_cmake "$source" -DHTTP_ONLY=ON -DCURL_USE_SCHANNEL=ON -DCURL_ZLIB=OFF -DENABLE_MANUAL=OFF \
    -DBUILD_{CURL_EXE,TESTING}=OFF -DCURL_USE_{LIBSSH2,LIBPSL}=OFF -DUSE_LIBIDN2=OFF
  describe libcurl "$(version)" -DCURL_STATICLIB "-lcurl -lws2_32 -lcrypt32 -lbcrypt"
}

library_glfw3() {
  with_cmake "$source" -DGLFW_BUILD_{EXAMPLES,TESTS,DOCS}=OFF
  describe glfw3 "$(version)" "" "-lglfw3 -lgdi32"
}

# These two are a few files with no build that suits us.
library_imgui() {
  mkdir -p "$sysroot/include/imgui"
  cp "$source"/im*.h "$sysroot/include/imgui"
  (cd "$source" && printf '%s\n' imgui{,_draw,_tables,_widgets}.cpp |
    xargs -n 1 -P "$jobs" "$mingw-g++-posix" -c -O2 -DNDEBUG -w -I"$sysroot/include" -I"$sysroot/include/stb")
  "$mingw-ar" rcs "$sysroot/lib/libimgui.a" "$source"/imgui*.o
  describe imgui "$(version)" "-I$sysroot/include/imgui" "-limgui -limm32"
}

library_cmocka() {
  with_cmake "$source" -DWITH_STATIC_LIB=ON -DWITH_EXAMPLES=OFF -DPICKY_DEVELOPER=OFF
  describe cmocka "$(version)" "" -lcmocka-static
}

build_libraries() {
  mkdir -p "$sysroot"/{include,lib/pkgconfig,built}
  # Headers that are the same on every system, and the one library that Debian builds for MinGW.
  ln -sf /usr/include/{stb,cglm} "/usr/$mingw"/include/{zlib,zconf}.h "$sysroot/include"
  ln -sf "/usr/$mingw/lib/libz.a" "$sysroot/lib"
  describe zlib 1 "" -lz
  local name
  for name in libpng1.6 libzip expat cjson libwebp curl glfw3 imgui cmocka; do
    [ ! -e "$sysroot/built/$name" ] || continue
    echo "Building $name for Windows"
    unpack "$name"
    "library_$name"
    touch "$sysroot/built/$name"
  done
}
