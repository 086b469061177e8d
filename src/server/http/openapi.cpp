#include "server/http/openapi.h"

#include <nlohmann/json.hpp>

#include "server/http/routes.h"
#include "server/speech_request.h"
#include "text/unicode.h"

namespace quaver::server {
namespace {

// What the operations say beyond the table of routes, and the shapes of their answers.
constexpr std::string_view details = R"({
"paths": {
  "/v1/audio/speech": {"post": {
    "requestBody": {"required": true, "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Speech"}}}},
    "responses": {"200": {
      "description": "The audio, or events that carry it. After a failure in mid-stream the connection is broken.",
      "headers": {
        "X-Sample-Rate": {"schema": {"type": "integer"}},
        "X-Quaver-Seed": {"description": "The seed that was used.", "schema": {"type": "integer"}},
        "X-Quaver-Ignored": {"description": "Fields that had no effect.", "schema": {"type": "string"}}},
      "content": {"text/event-stream": {}}}}}},
  "/v1/audio/speech/batch": {"post": {
    "requestBody": {"required": true, "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Batch"}}}},
    "responses": {"200": {
      "description": "A result for each item, in order.",
      "content": {"application/json": {"schema": {"$ref": "#/components/schemas/BatchResults"}}}}}}},
  "/v1/audio/speech/ws": {"get": {
    "description": "The subprotocol is nari.speech.v1. The message request.start takes the fields of LiveSpeech.",
    "responses": {"101": {"description": "The WebSocket is open."}}}},
  "/v1/audio/normalize": {"post": {
    "requestBody": {"required": true, "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Preview"}}}},
    "responses": {"200": {
      "description": "The sentences, each with the pause before it.",
      "content": {"application/json": {"schema": {"type": "object", "required": ["sentences"], "properties": {
        "sentences": {"type": "array", "items": {"type": "object", "properties": {
          "written": {"type": "string"}, "spoken": {"type": "string"}, "language": {"type": "string"},
          "voice": {"type": "string"}, "pause_seconds": {"type": "number"}, "exact_pause": {"type": "boolean"}}}}}}}}}}}},
  "/v1/audio/voices": {
    "get": {"responses": {"200": {
      "description": "The presets and the saved voices. A server that has a key lists saved voices only to its bearers.",
      "content": {"application/json": {"schema": {"type": "object", "required": ["voices", "uploaded_voices"], "properties": {
        "voices": {"type": "array", "items": {"type": "object", "required": ["id", "name"]}},
        "uploaded_voices": {"type": "array", "items": {"$ref": "#/components/schemas/Voice"}}}}}}}}},
    "post": {
      "requestBody": {"required": true, "content": {"multipart/form-data": {"schema": {"$ref": "#/components/schemas/VoiceUpload"}}}},
      "responses": {"200": {
        "description": "The voice is saved and ready.",
        "content": {"application/json": {"schema": {"type": "object", "required": ["success", "voice"], "properties": {
          "success": {"const": true}, "voice": {"$ref": "#/components/schemas/Voice"}}}}}}}}},
  "/v1/audio/voices/{name}": {"delete": {
    "parameters": [{"name": "name", "in": "path", "required": true, "schema": {"type": "string"}}],
    "responses": {
      "200": {"description": "{success: true, message}", "content": {"application/json": {}}},
      "404": {"description": "{success: false, error}", "content": {"application/json": {}}}}}},
  "/ready": {"get": {"responses": {
    "200": {"description": "It does.", "content": {"application/json": {}}},
    "503": {"description": "It is shutting down.", "content": {"application/json": {}}}}}},
  "/metrics": {"get": {"responses": {"200": {"description": "The metrics.", "content": {"text/plain": {}}}}}}},
"components": {
  "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
  "responses": {"Error": {
    "description": "A refusal or a failure. 429 and 503 come with Retry-After.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}}},
  "schemas": {
    "Error": {"type": "object", "required": ["error"], "properties": {"error": {
      "type": "object", "required": ["message", "type", "param", "code"],
      "properties": {"message": {"type": "string"}, "type": {"type": "string"}, "param": {"type": ["string", "null"]},
                     "code": {"type": "string"}}}}},
    "VoiceUpload": {"type": "object", "required": ["name"], "properties": {
      "name": {"type": "string"},
      "audio_sample": {"type": "string", "contentMediaType": "application/octet-stream", "description": "The recording."},
      "speaker_embedding": {"type": "string", "description": "In place of audio_sample: a JSON list of numbers."},
      "ref_text": {"type": "string", "description": "What the recording says."},
      "language": {"type": "string"}, "consent": {"type": "string"}, "speaker_description": {"type": "string"}}},
    "Voice": {"type": "object", "required": ["name", "consent", "created_at", "file_size", "mime_type"], "properties": {
      "name": {"type": "string"}, "consent": {"type": "string"}, "created_at": {"type": "integer"},
      "file_size": {"type": "integer"}, "mime_type": {"type": "string"}, "embedding_source": {"enum": ["audio", "direct"]},
      "seconds": {"type": "number"}, "ref_text": {"type": "string"}, "language": {"type": "string"},
      "speaker_description": {"type": "string"}}},
    "BatchResults": {"type": "object", "required": ["id", "results", "total", "succeeded", "failed"], "properties": {
      "id": {"type": "string"}, "total": {"type": "integer"}, "succeeded": {"type": "integer"}, "failed": {"type": "integer"},
      "results": {"type": "array", "items": {"type": "object", "required": ["index", "status"], "properties": {
        "index": {"type": "integer"}, "status": {"enum": ["success", "error"]},
        "audio_data": {"type": "string", "contentEncoding": "base64"}, "media_type": {"type": "string"},
        "usage": {"type": "object"}, "seed": {"type": "integer"}, "ignored": {"type": "array", "items": {"type": "string"}},
        "error": {"type": "string"}, "code": {"type": "string"}}}}}}}}
})";

void add_request_schemas(Json& schemas, const Limits& limits) {
  schemas["Speech"] = speech_request_schema(Channel::Http);
  schemas["LiveSpeech"] = speech_request_schema(Channel::WebSocket);
  schemas["BatchItem"] = speech_request_schema(Channel::Batch);
  schemas["Preview"] = preview_request_schema();
  for (const char* name : {"Speech", "BatchItem", "Preview"})
    schemas[name]["properties"]["input"]["maxLength"] = limits.input_characters;

  Json& batch = schemas["Batch"] = schemas["BatchItem"];
  batch["description"] = "The other fields are defaults for the items.";
  batch["required"] = {"items"};
  batch["properties"].erase("input");
  batch["properties"]["items"] = {{"type", "array"},
                                  {"minItems", 1},
                                  {"maxItems", limits.batch_items},
                                  {"items", {{"$ref", "#/components/schemas/BatchItem"}}}};
}

}  // namespace

Json openapi_document(const Settings& settings) {
  Json document = Json::parse(details);
  document["openapi"] = "3.1.0";
  document["info"] = {{"title", "Quaver"}, {"version", QUAVER_VERSION}};
  add_request_schemas(document["components"]["schemas"], settings.limits);

  for (const Route& route : routes()) {
    if (route.summary.empty()) continue;
    Json& operation = document["paths"][route.path][lower_case(route.method)];
    operation["summary"] = route.summary;
    if (route.kind != RouteKind::Open && !settings.api_key.empty()) operation["security"][0]["key"] = Json::array();
    Json& responses = operation["responses"];
    if (responses.is_null())
      responses["200"] = {{"description", "The answer."}, {"content", {{"application/json", Json::object()}}}};
    responses["default"]["$ref"] = "#/components/responses/Error";
  }
  Json& audio = document["paths"]["/v1/audio/speech"]["post"]["responses"]["200"]["content"];
  for (const AudioFormat& format : audio_formats()) audio[format.content_type] = Json::object();
  return document;
}

}  // namespace quaver::server
