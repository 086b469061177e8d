{{- if and .Values.podMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor") -}}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "quaver.name" . }}
  labels: {{ merge (include "quaver.labels" . | fromYaml) .Values.podMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{- include "quaver.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      # The gauge is of one moment, so its mean needs many samples.
      interval: 5s
      authorization:
        credentials: {{- include "quaver.apiKey" . | nindent 10 }}
{{- end }}
