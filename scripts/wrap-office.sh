#!/bin/sh
# Makes the LibreOffice in a folder of unpack-debian.sh runnable, as FOLDER/.bin/soffice. That takes root.
#
#   sh scripts/wrap-office.sh FOLDER
set -eu
[ $# -eq 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
[ "$(id -u)" = 0 ] || { echo "Entering the folder takes root." >&2; exit 1; }
root=$(realpath "$1")
chroot=$(PATH=$PATH:/usr/sbin command -v chroot)

# What the packages' own scripts would have done.
PATH=/usr/sbin:/usr/bin "$chroot" "$root" sh -e <<'END'
echo root:x:0:0::/root:/bin/sh >/etc/passwd
echo root:x:0: >/etc/group
echo 0123456789abcdef0123456789abcdef >/etc/machine-id
cp /usr/lib/libreoffice/share/.registry/main.xcd /etc/libreoffice/registry/
ldconfig
/usr/lib/*/glib-2.0/glib-compile-schemas /usr/share/glib-2.0/schemas
update-mime-database /usr/share/mime
fc-cache
END

# The mounts exist only for the program that is started, and go with it. The tests keep all their files in /tmp.
mkdir -p "$root/.bin"
cat >"$root/.bin/soffice" <<END
#!/bin/sh
exec unshare --mount sh -c '
for folder in /dev /proc /sys /tmp; do mount --rbind \$folder "$root\$folder" || exit; done
exec "$chroot" "$root" env --chdir="\$PWD" PATH=/usr/bin /usr/lib/libreoffice/program/soffice "\$@"' sh "\$@"
END
chmod +x "$root/.bin/soffice"
