"""The text front end, through the server."""

from test_websocket import spoken as spoken_live

NORMALIZE = "/v1/audio/normalize"


def spoken(server, text, **fields):
    answer = server.request("POST", NORMALIZE, {"input": text} | fields)
    assert answer.status == 200, answer.body
    return [sentence["spoken"] for sentence in answer.json()["sentences"]]


def test_preview(server):
    answer = server.request("POST", NORMALIZE, {"input": '<break time="1s"/><voice name="eric">I have **2**.</voice>'})
    sentence = {"written": "I have 2.", "spoken": "I have two.", "language": "english", "voice": "eric"}
    assert answer.json() == {"sentences": [sentence | {"pause_seconds": 1, "exact_pause": True}]}
    assert spoken(server, "*2*", normalize=False, markup="none") == ["*2*"]
    assert spoken(server, "2 з+амка", language="ru", keep_stress_marks=True) == ["два за́мка"]
    assert spoken(server, "") == []


def test_bad_text_is_refused_before_any_speech(server):
    for route in (NORMALIZE, "/v1/audio/speech"):
        for fields in ({"markup": "html"}, {"dictionary": "no sign"}, {"input": "a" * 20_000}):
            assert server.request("POST", route, {"input": "Hi."} | fields).error(400)["param"] in fields
        assert "language" in server.request("POST", route, {"input": "Hi.", "language": "xx"}).error(400)["message"]
    assert "60 s" in server.request("POST", NORMALIZE, {"input": "<break time='99s'/>"}).error(400)["message"]


def test_the_server_sets_a_language_and_a_dictionary(serve, echo_model, tmp_path):
    (tmp_path / "words").write_text("sql = sequel\ngif = jif\n")
    server = serve(echo_model, "--language", "ru", "--dictionary", tmp_path / "words")
    assert spoken(server, "2") == ["два"]
    assert spoken(server, "2 sql gif", language="en", dictionary="gif = gift") == ["two sequel gift"]

    fields = {"language": "en", "non_streaming_mode": False}
    written = {"input": "2 *sql* gif", "dictionary": "gif = gift"}
    assert server.speak(**written, **fields).body == server.speak(input="two sequel gift", **fields).body
    assert server.speak(**written, **fields).body != server.speak(**written, **fields, normalize=False).body
    live = spoken_live(server, "2 *s", "ql* g", "if", dictionary="gif = gift", language="en")
    assert live == server.speak(**written, **fields).body
