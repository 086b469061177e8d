"""Whisper listens to Quaver and to the official package."""

import pytest

from program import parse_wav, quaver

MAX_FRAMES = 150
# No numbers or names, whose spelling would be the recogniser's choice.
SENTENCES = {
    "english": [
        "Please leave the parcel with my sister if nobody answers the door.",
        "The train was late because a tree had fallen across the line.",
        "Would you rather walk along the river or take the bus into town?",
        "She opened the window and listened to the rain on the roof.",
        "Fresh bread tastes best with a little butter and some salt.",
        "We should check the map again before it gets too dark to read.",
    ],
    "russian": [
        "Вчера вечером мы долго гуляли по старому городу.",
        "Пожалуйста, закройте окно, на улице очень холодно.",
        "Мой брат работает врачом в большой больнице.",
        "Она купила свежий хлеб и пошла домой через парк.",
        "Летом дети любят купаться в реке и собирать ягоды.",
        "Скажите, когда отправляется последний поезд?",
    ],
}


@pytest.fixture(scope="module")
def word_error_rate(recogniser):
    """Scores clips of 24 kHz speech, one for each sentence of a language."""

    def score(clips, language):
        heard = [recogniser.hear(clip, 24000, language) for clip in clips]
        return recogniser.error_rates(SENTENCES[language], heard)[0]

    return score


@pytest.fixture(scope="module")
def official_speech(real_model, need):
    torch, qwen_tts = need("torch"), need("qwen_tts")
    model = qwen_tts.Qwen3TTSModel.from_pretrained(str(real_model), dtype=torch.float32)

    def speak(text, language):
        torch.manual_seed(1)
        [clip], _ = model.generate_custom_voice(text, speaker="ryan", language=language, max_new_tokens=MAX_FRAMES + 1)
        return clip

    return speak


def quaver_speech(model, text, language):
    options = ["--voice", "ryan", "--language", language, "--seed", 1, "--max-frames", MAX_FRAMES]
    result = quaver("say", text, "--model", model, *options, "--format", "wav-f32", "-o", "-", timeout=1800)
    return parse_wav(result.stdout).samples


@pytest.mark.parametrize("language", SENTENCES)
def test_understood_as_well_as_the_official_package(real_model, word_error_rate, official_speech, language):
    ours = word_error_rate([quaver_speech(real_model, text, language) for text in SENTENCES[language]], language)
    theirs = word_error_rate([official_speech(text, language) for text in SENTENCES[language]], language)
    print(f"word error rate in {language}: Quaver {ours:.1%}, official package {theirs:.1%}")
    # The two draw different random numbers, so a few words may differ by chance.
    assert ours <= theirs + 0.08
    assert ours < 0.25
