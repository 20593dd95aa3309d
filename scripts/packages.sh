# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that tftop needs, and how to install them. Other scripts source this file.

LIBRARY_PACKAGES=(libprotobuf-c-dev libncurses-dev libpcre2-dev zlib1g-dev libutf8proc-dev libjson-c-dev libpng-dev
    libjpeg-dev libsnappy-dev libcsv-dev libyaml-dev libsqlite3-dev libminizip-dev libunistring-dev libhdf5-dev)
BUILD_PACKAGES=(gcc g++ libc6-dev make autoconf automake pkg-config protobuf-c-compiler mandoc "${LIBRARY_PACKAGES[@]}")
TEST_PACKAGES=(libcmocka-dev tmux zsh fish)
DEB_PACKAGES=(dpkg-dev)
WHEEL_PACKAGES=(zip)
WHEEL_TEST_PACKAGES=(python3-venv)
CROSS_PACKAGES=(g++-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
SCREENSHOT_PACKAGES=(tmux librsvg2-bin pngquant fonts-dejavu-core)
LINT_PACKAGES=(git clang libclang-rt-dev llvm clang-format clang-tidy shellcheck)

# The name that dnf knows a package by, on Fedora, or on RHEL and its relatives with EPEL and CRB enabled.
dnf_name() {
    case $1 in
    g++) echo gcc-c++ ;;
    pkg-config) echo pkgconf-pkg-config ;;
    libc6-dev) echo glibc-devel ;;
    zlib1g-dev) echo zlib-devel ;;
    libjpeg-dev) echo libjpeg-turbo-devel ;;
    libsqlite3-dev) echo sqlite-devel ;;
    libminizip-dev) echo "'pkgconfig(minizip)'" ;; # its package is named differently in each release
    libpng-dev | libcsv-dev | libyaml-dev | libunistring-dev | libcmocka-dev) echo "${1}el" ;;
    lib*-dev) echo "${1#lib}el" ;;
    *) echo "$1" ;;
    esac
}

is_installed() {
    dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# install_packages NAME...: installs those that are missing, or lists them and fails.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        for package; do
            missing+=("$(dnf_name "$package")")
        done
        printf '%s\n' "This is not Debian or Ubuntu, so nothing is installed for you. If the build fails, run:" \
            "  sudo dnf install ${missing[*]}" "RHEL and its relatives need EPEL and CRB enabled for that." >&2
        return
    fi
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
        local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
        # One unreachable third-party source fails the update, yet the packages may well be there.
        "${apt[@]}" update >&2 || true
        "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null && return
    fi
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
}
