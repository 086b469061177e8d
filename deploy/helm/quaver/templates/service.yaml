apiVersion: v1
kind: Service
metadata: {{- include "quaver.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "quaver.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8000, targetPort: http}
    {{- if .Values.grpc.enabled }}
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    {{- end }}
