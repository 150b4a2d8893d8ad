set -eu
[ -s "$1" ] || exit 0
for archive in "$1".*.gz; do
    number=${archive%.gz}
    if [ -e "$archive" ] && [ "${number##*.}" -ge "$2" ]; then rm "$archive"; fi
done
for ((n = $2 - 1; n > 0; n--)); do
    if [ -e "$1.$n.gz" ]; then mv "$1.$n.gz" "$1.$((n + 1)).gz"; fi
done
gzip < "$1" > "$1.1.gz"
: > "$1"
