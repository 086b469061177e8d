{{- define "quaver.name" -}}
{{ ternary .Release.Name (printf "%s-quaver" .Release.Name) (contains "quaver" .Release.Name) }}
{{- end }}

{{- define "quaver.selector" -}}
app.kubernetes.io/name: quaver
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "quaver.labels" -}}
{{ include "quaver.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "quaver.metadata" -}}
name: {{ include "quaver.name" . }}
labels: {{- include "quaver.labels" . | nindent 2 }}
{{- end }}

{{- define "quaver.apiKey" -}}
name: {{ required "Set apiKey.secret to the name of a Secret that holds the API key." .Values.apiKey.secret | quote }}
key: {{ .Values.apiKey.entry | quote }}
{{- end }}
