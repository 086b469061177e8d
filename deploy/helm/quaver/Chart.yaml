apiVersion: v2
name: quaver
description: A streaming server for the Qwen3-TTS speech models
version: 0.1.0
appVersion: 0.1.0
# The sleep action of a preStop hook.
kubeVersion: ">=1.30.0-0"
