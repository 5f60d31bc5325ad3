# Spark with Ferro, for Kubernetes. The node supplies NVIDIA's driver. From the repository's root:
#
#   make jar
#   docker build --file examples/kubernetes/Dockerfile --tag spark-ferro .
FROM apache/spark:4.1.4-python3

COPY dist/ferro-spark4.1.jar /opt/spark/jars/
COPY scripts/find-gpus /opt/spark/
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
