#!/usr/bin/env bash
#SBATCH --job-name=bitassay-shard
#SBATCH --cpus-per-task=1
#SBATCH --time=2:00:00
shards=$1 folder=$2
shift 2
exec bitassay "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "$SLURM_CPUS_PER_TASK" \
  -o "$folder/shard-$SLURM_ARRAY_TASK_ID.json"
