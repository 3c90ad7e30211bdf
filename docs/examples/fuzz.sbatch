#!/bin/bash
# Runs one shard of a search in each task of a Slurm job array:
#
#   sbatch --array=1-16 --cpus-per-task=4 fuzz.sbatch runs --pass si-fold-operands --llc llc-22 --time 50m
#   gcnsim merge all runs/shard-*
#
# The first argument is a folder that all nodes can reach. The rest go to gcnsim.
# Submitting the same command again resumes the search.
#
#SBATCH --job-name=gcnsim-fuzz
#SBATCH --array=1-4
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail

root=${1:?usage: sbatch fuzz.sbatch FOLDER --pass P [flags]}
shift
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
shards=$SLURM_ARRAY_TASK_COUNT
cores=${SLURM_CPUS_PER_TASK:-1}

# Status 1 says that there are findings, which is no failure of the job.
gcnsim fuzz --dir "$root/shard-$shard" --shard "$shard/$shards" \
	--strands $((shards * cores)) --jobs "$cores" "$@" || [[ $? == 1 ]]
