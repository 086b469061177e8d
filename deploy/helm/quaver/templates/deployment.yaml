{{- $repository := required "Set image.repository: no image is published, so build one from deploy/docker." .Values.image.repository }}
{{- $voices := .Values.voices.existingClaim | default (ternary (include "quaver.name" .) "" (ne .Values.voices.storageClass "")) }}
{{- $gpu := ternary (dict "limits" (dict .Values.gpu.resource 1)) dict .Values.gpu.enabled -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "quaver.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  progressDeadlineSeconds: {{ add .Values.startupSeconds 600 }}
  strategy:
    rollingUpdate: {{ toJson .Values.rollingUpdate }}
  selector:
    matchLabels: {{- include "quaver.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "quaver.labels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      # A Service named quaver would set QUAVER_PORT to a URL, and the server reads that variable.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: {{ add .Values.preStopSeconds .Values.drainSeconds 5 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- if and .Values.gpu.enabled .Values.gpu.runtimeClassName }}
      runtimeClassName: {{ quote .Values.gpu.runtimeClassName }}
      {{- end }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "quaver.selector" . | nindent 14 }}
      containers:
        - name: quaver
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          args:
            - serve
            - --host=0.0.0.0
            - --port=8000
            - --device={{ ternary "cuda" "cpu" .Values.gpu.enabled }}
            - --drain-timeout={{ int .Values.drainSeconds }}
            - {{ ternary "--voices-dir=/data/voices" "--read-only-voices" (ne $voices "") }}
            {{- if .Values.grpc.enabled }}
            - --grpc
            - --grpc-host=0.0.0.0
            {{- end }}
            {{- range .Values.models }}
            - {{ print "--model=" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: QUAVER_API_KEY
              valueFrom:
                secretKeyRef: {{- include "quaver.apiKey" . | nindent 18 }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8000}
            {{- if .Values.grpc.enabled }}
            - {name: grpc, containerPort: 50051}
            {{- end }}
          startupProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            failureThreshold: {{ div .Values.startupSeconds 2 }}
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: {{ .Values.preStopSeconds }}}
          resources: {{ merge $gpu .Values.resources | toJson }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: cache, mountPath: /data}
            {{- if $voices }}
            - {name: voices, mountPath: /data/voices}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: cache
          {{- with .Values.cache.existingClaim }}
          persistentVolumeClaim: {claimName: {{ quote . }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- with $voices }}
        - name: voices
          persistentVolumeClaim: {claimName: {{ quote . }}}
        {{- end }}
