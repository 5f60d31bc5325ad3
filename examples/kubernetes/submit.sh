#!/usr/bin/env bash
# Runs a job on executors that have a GPU and 8 cores each.
# Usage: submit.sh API_SERVER_URL IMAGE [more options of spark-submit] APPLICATION [its arguments]
set -euo pipefail

exec spark-submit --master "k8s://$1" --deploy-mode cluster \
  --conf spark.kubernetes.container.image="$2" \
  --conf spark.plugins=io.ferro.FerroPlugin \
  --conf spark.ferro.device=cuda \
  --conf spark.executor.cores=8 \
  --conf spark.executor.resource.gpu.amount=1 \
  --conf spark.executor.resource.gpu.vendor=nvidia.com \
  --conf spark.executor.resource.gpu.discoveryScript=/opt/spark/find-gpus \
  --conf spark.task.resource.gpu.amount=0.125 \
  "${@:3}"
