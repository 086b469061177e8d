{{- if and .Values.voices.storageClass (not .Values.voices.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "quaver.metadata" . | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteMany]
  storageClassName: {{ quote .Values.voices.storageClass }}
  resources:
    requests: {storage: {{ quote .Values.voices.size }}}
{{- end }}
