#!/bin/bash
# Usage, from the checkout: sbatch sdk/examples/mpi/digits.sbatch [EPOCHS]
# Submitted again, or requeued by Slurm, it goes on from its checkpoint.
#SBATCH --job-name=tenon-digits
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# For a GPU each, add --gpus-per-node=4, and `backend: cuda` to global.yaml.

# Some versions of srun do not take --cpus-per-task over from sbatch. Without --kill-on-bad-exit,
# the other ranks would wait for one that has died.
exec srun --mpi=pmix --kill-on-bad-exit=1 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  build/examples/digits_mpi sdk/examples/data/digits.npz digits.safetensors "${1:-10}"
