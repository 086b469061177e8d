"""What is read out of text, Markdown, EPUB and FB2 files."""

import gzip
import json
import textwrap
import zipfile
from pathlib import Path

import pytest

from book_files import epub, fb2, page
from program import quaver, refusal

PROSE = (
    "It was a bright cold morning, and the keeper of the lighthouse had not slept at all. He counted the ships "
    "that passed, wrote each of them into his book, and wondered which would be the last."
)


def sentences(name, *options):
    shown = quaver("normalize", "-f", name, "--no-normalize", "--json", *options).stdout
    return json.loads(shown)["sentences"]


def written(name, *options):
    return [sentence["written"] for sentence in sentences(name, *options)]


def openings(name):
    """The first sentence of each chapter but the first."""
    return [sentence["written"] for sentence in sentences(name) if sentence["pause_seconds"] == 1.5]


def saved(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding=encoding)
    return name


@pytest.mark.parametrize(("indent", "gap"), [("", "\n\n"), ("    ", "\n")])
def test_hard_wrapped_lines_are_joined(indent, gap):
    wrapped = gap.join([textwrap.fill(PROSE, 60, initial_indent=indent)] * 3)
    assert sentences(saved("wrapped.txt", wrapped)) == sentences(saved("plain.txt", "\n\n".join([PROSE] * 3)))


def test_chapter_headings_are_told_from_sentences():
    headings = ["CHAPTER II", "Chapter Twenty-One: The Sea", "Глава двадцать первая", "IV", "第三章 海", "Epilogue"]
    others = ["Part one was dull.", "Глава семьи молчал.", "Book a table."]
    found = openings(saved("a.txt", "\n\n".join(f"{line}\n\n{PROSE}" for line in ["Start.", *headings, *others])))
    assert [line.rstrip(".") for line in found] == headings


def test_a_txt_file_is_never_markdown():
    text = "Read [this](there) now."
    assert "there" in written(saved("a.txt", text))[0]
    assert written(saved("a.md", text)) == written("a.txt", "--markup", "markdown") == ["Read this now."]


def test_a_voice_goes_on_into_the_next_chapter():
    text = 'Mine.\n\n<voice name="vivian">Hers.\n\nChapter 2\n\nStill hers.</voice> Mine again.'
    assert [sentence["voice"] for sentence in sentences(saved("a.txt", text))] == ["", *["vivian"] * 3, ""]


def test_notes_in_text():
    text = "Ships[1] pass [2]. See a[3] too.\n\n[Footnote 2: Two [sic]\n\nparts.]\n\n[1] A note\nof two lines.\n\nEnd."
    assert written(saved("a.txt", text)) == ["Ships pass.", "See a[3] too.", "End."]


def test_markdown_chapters_and_notes():
    text = "---\ntitle: Sea\n---\nStart[^a].\n\n[^a]: A note.\n\n    More of it.\n\n# One\n\nA ship.\n\n### Small\n\n"
    saved("a.md", text + "```\n# not one\n```\n\nTwo\n---\n\nEnd.")
    assert written("a.md")[0] == "Start."
    assert not {"A note.", "More of it."} & set(written("a.md"))
    assert [line.rstrip(".") for line in openings("a.md")] == ["One", "Two"]


def test_encodings():
    text = "Жили-были старик со старухой у самого синего моря, и было у них тридцать три заботы."
    assert "--encoding windows-1251" in refusal("normalize", "-f", saved("a.txt", text, "cp1251"))
    assert written("a.txt", "--encoding", "windows-1251") == [text]
    assert written(saved("b.txt", text, "utf-16"), "--encoding", "koi8-r") == [text]
    assert "unknown encoding" in refusal("normalize", "-f", "a.txt", "--encoding", "runic")


def test_epub_follows_its_spine_and_skips_notes():
    first = """<h1>One</h1><p>Caf&eacute; <i>op</i>ens<a epub:type="noteref" href="#a">a</a>
        early<sup><a id="back" href="b%20c.xhtml#old">2</a></sup>.<span epub:type="pagebreak">17</span></p>
        <aside epub:type="footnote" id="a">A note.</aside><h2 id="two">Two</h2><p>See <a href="#two">two</a>.</p>"""
    second = '<p><a id="old" href="z.xhtml#back">[2]</a> An old note.</p><p>It is 10<sup>3</sup>.</p>'
    pages = {"z.xhtml": page(first), "b c.xhtml": page(second)}
    epub("a.epub", pages, {"z.xhtml": "One", "z.xhtml#two": "Two"})
    assert [line.rstrip(".") for line in written("a.epub")] == [
        "One",
        "Café opens early",
        "Two",
        "See two",
        "It is 10³",
    ]
    assert [line.rstrip(".") for line in openings("a.epub")] == ["Two"]


def test_a_book_saved_as_utf8_under_its_old_declaration_is_not_misread():
    path = Path(fb2("a.fb2", "<body><p>Жил кот.</p></body>", "windows-1251"))
    path.write_text(path.read_text("cp1251"), "utf-8")
    assert "reads as UTF-8" in refusal("normalize", "-f", path)
    assert written(path, "--encoding", "utf-8") == ["Жил кот."]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "utf-16"])
def test_fb2_plain_and_zipped(encoding):
    body = """<body><section><title><p>Начало.</p></title><p>Жил<a l:href="#n" type="note">1</a>
        <emphasis>кот</emphasis>.
        </p></section><section><title><p>Конец.</p></title><p>Всё.</p></section></body>
        <body name="notes"><section id="n"><p>Сноска.</p></section></body><binary id="c">AAAA</binary>"""
    fb2("a.fb2", body, encoding)
    with zipfile.ZipFile("a.fb2.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("a.fb2")
    assert written("a.fb2") == written("a.fb2.zip") == ["Начало.", "Жил кот.", "Конец.", "Всё."]
    assert openings("a.fb2") == ["Конец."]


def test_books_that_cannot_be_read():
    def problem(name):
        return refusal("normalize", "-f", name)

    assert 'a.xhtml in "a.epub" is not well-formed' in problem(epub("a.epub", {"a.xhtml": page("<p>Open")}))
    assert "200 deep" in problem(fb2("a.fb2", "<section>" * 200 + "</section>" * 200))
    assert "too long" in problem(epub("a.epub", {"a.xhtml": page(" " * 64_000_000)}))
    with zipfile.ZipFile(epub("a.epub", {"a.xhtml": "\x01"}), "a") as archive:
        archive.writestr("META-INF/encryption.xml", '<encryption><CipherReference URI="OPS/a.xhtml"/></encryption>')
    assert "DRM" in problem("a.epub")
    Path("a.epub").write_bytes(Path("a.epub").read_bytes()[:-30])
    assert "incomplete" in problem("a.epub")
    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("word/document.xml", "")
    assert "neither" in problem("a.docx")


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.pdf", b"%PDF-1.7", "PDF"),
        ("a.txt", rb"{\rtf1\ansi Hello.\par}", "Rich Text"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Office"),
        ("a.txt.gz", gzip.compress(b"Hello."), "gzip"),
        ("a.mobi", bytes(60) + b"BOOKMOBI", "Kindle"),
        ("a.HTML", b"<!DOCTYPE html><p>Hello.", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_named(name, data, kind):
    Path(name).write_bytes(data)
    assert kind in refusal("normalize", "-f", name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "The café was calm.\x1a"),
        ("a.txt", "The café was <emphasis>calm</emphasis>."),
        ("a.ssml", "<p><s>The café\nwas calm.</s></p>"),
        ("a.xml", '<?xml version="1.0"?>\n<speak xml:lang="en">\n  <!-- One -->\n  The caf&#233; was calm.\n</speak>'),
        ("a.md", "--- \nTitle: Sea \ntags:\n  - one\n--- \nThe café was *calm*. "),
        ("a.md", "---\ntitle: Sea\n...\nThe café was calm."),
        ("a.md", '+++\ntitle = "Sea"\n+++\nThe café was calm.'),
        ("a.fb2", '\n<?xml version="1.0"?><FictionBook><body><p>The café was calm.</p></body></FictionBook>'),
    ],
)
def test_a_file_as_editors_save_it(name, text):
    for encoding, line_end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
        Path(name).write_text(text, encoding=encoding, newline=line_end)
        assert written(name) == ["The café was calm."]


def test_xml_declares_its_encoding_after_a_blank_line_and_has_htmls_entities():
    path = Path(fb2("a.fb2", "<body><p>Угол &alpha; &le; &Omega; &rarr; &omega;.</p></body>", "windows-1251"))
    path.write_bytes(b"\r\n" + path.read_bytes())
    assert written("a.fb2") == ["Угол α ≤ Ω → ω."]


def test_prose_between_two_rules_is_no_front_matter():
    assert written(saved("a.md", "---\nNote: it rains.\n\n---\nEnd.")) == ["Note: it rains.", "End."]
