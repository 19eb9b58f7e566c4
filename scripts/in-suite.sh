#!/bin/sh
# Runs a command in this project, inside a folder that holds another Debian suite. That takes root.
#
#   sh scripts/in-suite.sh forky make test-kde
#
# The first run builds the folder. Inside it, make installs packages and `.venv` as on any machine, so the desktop, the
# apps, Python and deskhand's libraries all come from that suite. Only the project and /tmp are shared with this machine.
set -eu
[ $# -ge 2 ] || { echo "usage: $0 SUITE COMMAND..." >&2; exit 2; }
[ "$(id -u)" = 0 ] || { echo "Entering a suite's folder takes root. Run this with sudo." >&2; exit 1; }
suite=$1 project=$(realpath "$(dirname "$0")/..")
root=${SUITES:-/var/cache/deskhand-tests}/$suite
shift
PATH=$PATH:/usr/sbin

if [ ! -d "$root" ]; then
    echo mmdebstrap debian-archive-keyring | sh "$project/scripts/install-packages.sh" -
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
    [ -n "$mirror" ] || { echo "This machine's apt sources name no Debian mirror. Run apt-get update on Debian." >&2; exit 1; }
    mkdir -p "$(dirname "$root")"
    building=$(mktemp -d "$root.XXXXXX")
    chmod 755 "$building"
    # It reaches the package sources as this machine does: by its apt settings, host names and certificates.
    apt-config dump | grep -Ei '^Acquire::(Check-|https?::)' >"$building.apt" || true
    mmdebstrap --quiet --variant=apt --include=ca-certificates,make,mount,procps,python3-venv \
        --aptopt="$building.apt" --dpkgopt=force-unsafe-io \
        --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
        --essential-hook='mkdir -p "$1/usr/local/share/ca-certificates"' \
        --essential-hook='sync-in /usr/local/share/ca-certificates /usr/local/share/ca-certificates' \
        --customize-hook='copy-in /etc/hosts /etc' "$suite" "$building" "$mirror"
    rm "$building.apt"
    # No package may start a service.
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$building/usr/sbin/policy-rc.d"
    cp /proc/sys/kernel/random/uuid "$building/etc/machine-id"
    sed -i 's/-//g' "$building/etc/machine-id"
    mkdir "$building/project" "$building/venv"
    mv -T "$building" "$root"
fi

# The mounts exist only for the command, and go with it. Unlike chroot, pivot_root leaves it free to make sandboxes.
mkdir -p "$project/.venv"
# shellcheck disable=SC2016
exec unshare --mount sh -ec '
root=$1 project=$2
shift 2
mount --bind "$root" "$root"
for folder in /dev /proc /sys /tmp; do mount --rbind $folder "$root$folder"; done
mount --bind "$project" "$root/project"
mount --bind "$root/venv" "$root/project/.venv"
cd "$root"
pivot_root . mnt
export PATH=/usr/sbin:/usr/bin
hash -r
umount --lazy /mnt
cd /project
exec "$@"' sh "$root" "$project" "$@"
