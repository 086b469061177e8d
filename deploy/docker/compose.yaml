# Open WebUI on http://localhost:3000, reading its answers aloud with Quaver. Put QUAVER_API_KEY in .env beside this.
name: quaver

services:
  quaver:
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile.cpu
    environment:
      QUAVER_API_KEY: ${QUAVER_API_KEY:?set it to a long random string}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - quaver:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    # Speech under way has 30 s to finish.
    stop_grace_period: 40s
    restart: unless-stopped

  open-webui:
    image: ghcr.io/open-webui/open-webui:main
    # Once Open WebUI has saved its audio settings, they win over these.
    environment:
      AUDIO_TTS_ENGINE: openai
      AUDIO_TTS_OPENAI_API_BASE_URL: http://quaver:8000/v1
      AUDIO_TTS_OPENAI_API_KEY: ${QUAVER_API_KEY}
      AUDIO_TTS_MODEL: tts-1
      AUDIO_TTS_VOICE: ryan
    # Its first visitor becomes its administrator.
    ports:
      - 127.0.0.1:3000:8080
    volumes:
      - open-webui:/app/backend/data
    depends_on:
      - quaver
    restart: unless-stopped

volumes:
  quaver:
  open-webui:
