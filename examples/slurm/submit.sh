#!/usr/bin/env bash
# submit.sh SHARDS FOLDER run|sweep ARGUMENTS...
# Submits a job array of shards, and a job that merges them into FOLDER. Prints the merge job's id,
# and that job's exit status is the verdict. SBATCH_PARTITION and the like apply as usual.
set -euo pipefail
shards=$1 folder=$2
shift 2
here=$(dirname "$0")
mkdir "$folder" # A new one, so that no earlier shard can stand in for one that failed.

array=$(sbatch --parsable --array="0-$((shards - 1))" --output="$folder/shard-%a.log" \
  "$here/shard.sbatch" "$shards" "$folder" "$@")
# A shard exits 1 if its own part fails, so this is afterany. merge refuses if one is missing.
sbatch --parsable --dependency="afterany:${array%%;*}" --output="$folder/merge.log" \
  "$here/merge.sbatch" "$folder"
