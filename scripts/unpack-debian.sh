#!/bin/sh
# Unpacks some packages of a Debian suite, and all that they depend on, into a folder. Nothing is installed: apt
# keeps its state in that folder, and no package's own scripts run. A folder that holds these packages is left alone.
#
#   sh scripts/unpack-debian.sh SUITE FOLDER PACKAGE_LIST...
set -eu
[ $# -ge 3 ] || { echo "usage: $0 SUITE FOLDER PACKAGE_LIST..." >&2; exit 2; }
suite=$1 root=$(realpath -m "$2")
shift 2
wanted=$(sed 's/#.*//' "$@" | xargs)
[ "$(cat "$root/.unpacked" 2>/dev/null)" != "$wanted" ] || exit 0

state=$root/.apt
if [ ! -e "$root/.unpacked" ] && [ ! -d "$state" ] && [ -n "$(ls -A "$root" 2>/dev/null)" ]; then
    echo "$root holds other files. Name a new or empty folder." >&2
    exit 1
fi

# apt knows a source's origin only once it has that source's index.
mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1
}
if [ -z "$(mirror)" ]; then
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
fi
[ -n "$(mirror)" ] || { echo "This machine's apt sources name no Debian mirror. Run this on Debian." >&2; exit 1; }

mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/none"
: >"$state/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(mirror) $suite main" >"$state/sources.list"
apt() {
    apt-get -qq -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
        -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/none" \
        -o Dir::Etc::PreferencesParts="$state/none" -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 "$@"
}
echo "Unpacking into $root: $wanted" >&2
apt update --error-on=any
# shellcheck disable=SC2086
apt install --yes --download-only --no-install-recommends $wanted

for folder in bin sbin lib lib64; do
    mkdir -p "$root/usr/$folder"
    ln -sfn "usr/$folder" "$root/$folder"
done
for package in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --directory "$root"
done
echo "$wanted" >"$root/.unpacked"
rm -r "$state"
