image:
  # Required. No image is published: build one from deploy/docker and push it to your registry.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullSecrets: []

apiKey:
  # Required: a Secret in the release's namespace, and the entry of it that holds the key.
  secret: ""
  entry: api-key

# As for `quaver serve --model`. Add 0.6b-base for cloned voices.
models: [0.6b]
# More options of `quaver serve`, and variables as in a container's `env`.
extraArgs: []
env: []

grpc:
  enabled: false

gpu:
  # Needs the image from Dockerfile.cuda. Each replica takes one GPU.
  enabled: false
  resource: nvidia.com/gpu
  runtimeClassName: ""

# The server starts a thread for each core of its CPU limit. Without a limit it would take the whole node's.
resources:
  requests: {cpu: 4, memory: 6Gi}
  limits: {cpu: 4, memory: 6Gi}

# Downloads and packed weights. Without a claim, each new pod downloads its models again.
cache:
  # A ReadWriteMany claim.
  existingClaim: ""

# Saved voices, which all replicas must share. Without either of these, uploads are refused.
voices:
  # A ReadWriteMany claim,
  existingClaim: ""
  # or a class that can make one. That claim is kept when the release is uninstalled.
  storageClass: ""
  size: 5Gi

# With autoscaling, the least.
replicas: 2
autoscaling:
  # Needs Prometheus, and an adapter that serves quaver_capacity_used as a custom metric of the pods.
  enabled: true
  maxReplicas: 8
  # The mean that is aimed at. From 1 on, streams wait.
  capacityUsed: 0.7

# Made where the Prometheus Operator is installed.
podMonitor:
  enabled: true
  labels: {}

# With no GPU to spare for the extra pod, swap these two numbers.
rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
# For the first download and the loading of the models.
startupSeconds: 1800
# A pod that is told to stop takes new requests for this long, while the cluster's proxies learn of it.
preStopSeconds: 10
# Then its speech has this long to finish.
drainSeconds: 120

service:
  type: ClusterIP
  annotations: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
