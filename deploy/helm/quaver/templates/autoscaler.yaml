{{- if .Values.autoscaling.enabled -}}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "quaver.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "quaver.name" . }}}
  minReplicas: {{ .Values.replicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    # Processor use says little: one listener keeps every core busy, and so do ten.
    - type: Pods
      pods:
        metric: {name: quaver_capacity_used}
        target: {type: AverageValue, averageValue: {{ quote .Values.autoscaling.capacityUsed }}}
  behavior:
    # A replica is slow to come back, and calls come in bursts.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
{{- end }}
