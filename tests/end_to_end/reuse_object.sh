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

# A batch is a generated file that includes its sources, and the original's batch must have the same ones.
is_unchanged() {
  if [[ $1 != */Unity/* ]]; then
    cmp -s "$1" "$ORIGINAL/${1#"$COPY"/}"
    return
  fi
  local batch part
  batch=$(<"$1")
  [[ ${batch//"$COPY"/"$ORIGINAL"} == "$(<"$BUILT/${object%.o}")" ]] || return 1
  while read -r part; do
    is_unchanged "$part" || return 1
  done < <(sed -n 's/^#include "\(.*\)"$/\1/p' "$1")
}

if [[ -f $BUILT/$object ]] && is_unchanged "$source"; then
  cp "$BUILT/$object" "$object"
  echo "$object: ${source// /\\ }" >"$dependencies"
else
  exec "$@"
fi
