apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "quaver.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "quaver.selector" . | nindent 6 }}
