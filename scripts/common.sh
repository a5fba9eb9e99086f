# shellcheck shell=bash
# What the scripts share: where the checkout is, and how to install packages and build.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Shows what a command printed only if it fails, and keeps it from reading standard input.
quietly() {
    local log
    log=$("$@" 2>&1 </dev/null) || {
        printf '%s\n' "$log" >&2
        return 1
    }
}

compiles_with() {
    echo "#include <$1>" | "${CC:-cc}" -E - "${@:2}"
}

# Packages go by their Debian names, but count however they were installed.
is_installed() {
    case $1 in
    gcc) command -v "${CC:-cc}" ;;
    libc6-dev) compiles_with stdio.h ;;
    gcc-multilib) compiles_with errno.h -m32 ;;
    libdlpack-dev) compiles_with dlpack/dlpack.h ;;
    check) pkg-config --exists check ;;
    libz3-dev) pkg-config --exists z3 ;;
    libmuparser-dev) pkg-config --exists muparser ;;
    libhalide14-0-dev) test -e /usr/include/halide14/Halide.h ;;
    binutils) command -v size ;;
    time) test -x /usr/bin/time ;;
    libclang-rt-dev) test -d "$(clang -print-runtime-dir)" ;;
    gcc-mingw-w64-x86-64-win32) command -v x86_64-w64-mingw32-gcc ;;
    wasi-libc) test -e "$(clang --target=wasm32-wasi -print-file-name=crt1.o)" ;;
    libclang-rt-dev-wasm32) test -e "$(clang --target=wasm32-wasi -print-libgcc-file-name)" ;;
    llvm) command -v llvm-symbolizer ;;
    python3-venv) python3 -c 'import ensurepip' ;;
    python3-dev) test -e "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

install_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)

    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ! command -v apt-get >/dev/null || { ((EUID != 0)) && ! command -v sudo >/dev/null; }; then
        echo "Install these packages, as Debian names them, and try again: ${missing[*]}" >&2
        return 1
    fi
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, although the others may have all that is needed.
    quietly "${apt[@]}" update || true
    quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# install_for build|tests [OTHER_PACKAGE...]
install_for() {
    local packages=(gcc libc6-dev make cmake re2c lemon)

    [[ $1 == build ]] || packages+=(pkg-config check libz3-dev libdlpack-dev python3)
    install_packages "${packages[@]}" "${@:2}"
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
    quietly cmake -S "$root" -B "$1" "${@:3}" &&
        quietly cmake --build "$1" --target "$2" --parallel "$jobs"
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
    ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error "${@:2}"
}

# install_package ENVIRONMENT builds the Python package into it, with the tools that develop it.
install_package() {
    install_for build g++ python3 python3-venv python3-dev
    [[ -x $1/bin/pip ]] || python3 -m venv "$1"
    quietly "$1/bin/pip" install -r "$root/python/requirements.txt"
    SKBUILD_BUILD_DIR=$1/build quietly "$1/bin/pip" install --no-build-isolation "$root"
}

# run_python_tests ENVIRONMENT [PYTEST_ARGUMENT...]
run_python_tests() {
    (cd "$root" && HYPOTHESIS_STORAGE_DIRECTORY=$1/hypothesis "$1/bin/pytest" -q "${@:2}")
}

# install_pytorch ENVIRONMENT VERSION makes one with a CPU build of PyTorch, and the package.
install_pytorch() {
    if [[ ! -x $1/bin/pip ]]; then
        echo "Installing PyTorch $2" >&2
        quietly micromamba create -y -p "$1" --override-channels -c conda-forge \
            python=3.11 pip "pytorch=$2=cpu*" "torchvision=*=cpu*"
    fi
    quietly "$1/bin/pip" install 'transformers~=5.27.0' onnxscript
    install_package "$1"
}
