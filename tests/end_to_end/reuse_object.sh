#!/usr/bin/env bash
# A compiler launcher for a COPY of the checkout ORIGINAL. For a source that the copy has not changed, it takes
# the object from the folder BUILT.
set -euo pipefail

previous=
for word in "$@"; do
  case $previous in
    -o) object=$word ;;
    -c) source=$word ;;
    -MF) dependencies=$word ;;
  esac
  previous=$word
done
if [[ -f $BUILT/$object ]] && cmp -s "$source" "$ORIGINAL/${source#"$COPY"/}"; then
  cp "$BUILT/$object" "$object"
  echo "$object: ${source// /\\ }" >"$dependencies"
else
  exec "$@"
fi
