#!/usr/bin/env bash
#SBATCH --job-name=bitassay-merge
#SBATCH --time=0:30:00
folder=$1
exec bitassay merge "$folder"/shard-*.json --history "${HISTORY:-runs.db}" \
  -o "$folder/result.json" -o "$folder/report.html"
