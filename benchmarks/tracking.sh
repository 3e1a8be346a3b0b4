#!/usr/bin/env bash
# Times the tracking chain on simulated events from ten tracks to pile-up 2000, from cells and from hits.
#   benchmarks/tracking.sh PATH_TO_LORENTZ
set -euo pipefail
lorentz=$1

printf '%-6s %7s %10s %8s %10s %13s %8s\n' from pile-up input tracks "ms alone" "ms in flight" MB
for row in "cells 1 --particles 20" "cells 20" "cells 100" "cells 200" "hits 200" "cells 500 --simulated 2" \
  "cells 1000 --simulated 2 --streams 8" "cells 2000 --simulated 1 --streams 2"; do
  read -r from pileup options <<<"$row"
  # shellcheck disable=SC2086 # the options are separate words
  "$lorentz" bench track --from "$from" --pileup "$pileup" $options --seconds 1 --json | tr -d '"' |
    awk -v RS=, -F: -v from="$from" -v pileup="$pileup" '{ value[$1] = $2 } END {
      printf "%-6s %7d %10d %8d %10.2f %13.2f %8.0f\n", from, pileup, value[from "_per_event"], value["tracks_per_event"],
        value["ms_per_event_alone"], value["ms_per_event"], value["megabytes_per_event_in_flight"] }'
done
