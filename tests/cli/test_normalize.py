"""quaver normalize, and the text options that it shares with say."""

import json

from program import quaver, refusal


def shown(*arguments, **options):
    return quaver("normalize", *arguments, **options).stdout.decode()


def test_it_shows_a_sentence_per_line():
    assert shown("## Plan\n- **Buy** 2 [cakes](https://example.com) 🎉") == "Plan.\nBuy two cakes.\n"
    assert shown("-i", "100 рублей", "--lang", "mixed") == "сто рублей\n"
    assert shown("*2*", "--markup", "none", "--no-normalize") == "*2*\n"
    assert "russian" in refusal("normalize", "2", "--language", "klingon")


def test_lines_are_texts_of_their_own():
    assert shown("--lines", input="It is 2. Go.\n\n🎉\nИх 2\n".encode()) == "It is two. Go.\n\n\nИх два\n"
    [sentence] = json.loads(shown("--json", "Их 2"))["sentences"]
    assert (sentence["written"], sentence["spoken"], sentence["language"]) == ("Их 2", "Их два", "russian")


def test_a_file_is_read_as_say_reads_it(tmp_path):
    for name, expected in (("a.txt", "It is *so*.\n"), ("a.md", "It is so.\n")):
        (tmp_path / name).write_text("It is *so*.")
        assert shown("-f", tmp_path / name, "--no-normalize") == expected


def test_a_dictionary_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "words.txt"
    entries = "# Version 1\r\nгермион* = герми+он*\r\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_bytes(entries.encode(encoding))
        assert shown("с Гермионой", "--dictionary", path, "--keep-stress-marks") == "с Гермио́ной\n"
    for line in ("nginx=engine x", '"nginx" = "engine x"', "nginx = engine x  # the server", "nginx => engine x"):
        path.write_text(line)
        assert shown("Ask nginx.", "--dictionary", path) == "Ask engine x.\n"
    path.write_bytes(entries.encode("cp1251"))
    assert "not valid UTF-8" in refusal("normalize", "a", "--dictionary", path)
    path.write_text("a = b\nno sign\n")
    assert "line 2" in refusal("say", "a", "--dictionary", path)
