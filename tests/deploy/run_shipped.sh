#!/usr/bin/env bash
# Runs the tarball of ./dev package under a real systemd, and builds and runs the image. Both use a
# Debian of their own. It needs root, and the packages debootstrap, systemd-container and buildah.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/toolchain.sh

base=$PWD/.artifacts/debian
[[ -d $base ]] || {
  debootstrap --variant=minbase --include=systemd,systemd-sysv bookworm "$base.partial"
  mv "$base.partial" "$base"
}
work=$(mktemp -d)
group=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET)/inkwell-test-$$
trap 'rm -rf "$work"; [[ ! -d $group ]] || find "$group" -depth -type d -delete' EXIT

run_units() {
  local root=$work/machine
  cp -a "$base" "$root"
  cp dist/inkwell-[0-9]*-linux-*.tar.gz "$root/inkwell.tar.gz"
  cp tests/deploy/inside_systemd.sh "$root/"
  cp "$(environment test)/bin/litestream" "$root/usr/local/bin/"
  cat >"$root/etc/systemd/system/trial.service" <<'UNIT'
[Unit]
SuccessAction=poweroff
FailureAction=poweroff
[Service]
Type=oneshot
ExecStart=/inside_systemd.sh
StandardOutput=file:/trial.log
UNIT
  mkdir "$group"
  (
    echo "$BASHPID" >"$group/cgroup.procs"
    SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 exec timeout 180 systemd-nspawn --quiet --directory "$root" \
      --register=no --keep-unit --private-network --console=passive --boot -- --unit=trial.service
  )
  cat "$root/trial.log"
  grep -qx passed "$root/trial.log"
}

run_image() {
  local buildah=(buildah --root "$work/images" --runroot "$work/run" --storage-driver vfs) container
  export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
  container=$("${buildah[@]}" from scratch)
  "${buildah[@]}" copy --quiet "$container" "$base" /
  "${buildah[@]}" commit --quiet "$container" debian:12-slim
  "${buildah[@]}" build --pull-never --file deploy/docker/Dockerfile --tag inkwell dist
  container=$("${buildah[@]}" from --pull-never inkwell)
  # shellcheck disable=SC2016  # The container's shell expands these.
  "${buildah[@]}" run "$container" sh -exc '
    [ "$(id -u)" = 65532 ]
    inkwelld &
    inkwell sql --wait "CREATE TABLE t (a)"
    inkwell health --timeout 3s
    kill $! && wait $!'
}

run_units
run_image
echo "The units and the image work."
