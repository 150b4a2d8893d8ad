set -euo pipefail
(cd "$1" && find . -type f -name "*.txt" -print0) | while IFS= read -r -d "" file; do
    mkdir -p "$2/$(dirname "$file")"
    cp "$1/$file" "$2/$file"
done
