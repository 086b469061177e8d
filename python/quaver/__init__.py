"""Speech from the Qwen3-TTS models."""
