"""Writes small EPUB and FB2 files."""

import zipfile
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import escape


def page(body):
    return f'<html xmlns:epub="http://www.idpf.org/2007/ops"><head><title>No</title></head><body>{body}</body></html>'


def epub(name, pages, contents=None):
    """`pages` are in the spine's order, and `contents` maps links to titles."""
    items = [f'<item id="p{i}" href="{quote(path)}"/>' for i, path in enumerate(pages)]
    spine = "".join(f'<itemref idref="p{i}"/>' for i in range(len(pages)))
    links = "".join(f'<li><a href="{link}">{escape(title)}</a></li>' for link, title in (contents or {}).items())
    package = f"""<package><metadata><dc:title>The Sea</dc:title><dc:creator>A Keeper</dc:creator></metadata>
        <manifest><item id="nav" href="nav.xhtml" properties="nav"/>{"".join(reversed(items))}</manifest>
        <spine><itemref idref="nav"/>{spine}</spine></package>"""
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="OPS/book.opf"/></container>')
        archive.writestr("OPS/book.opf", package)
        archive.writestr("OPS/nav.xhtml", page(f'<nav epub:type="toc"><ol>{links}</ol></nav>'))
        for path in sorted(pages):
            archive.writestr(f"OPS/{path}", pages[path])
    return name


def fb2(name, bodies, encoding="utf-8"):
    text = f"""<?xml version="1.0" encoding="{encoding}"?><FictionBook xmlns:l="http://www.w3.org/1999/xlink">
        <description><title-info><book-title>Кот</book-title></title-info></description>{bodies}</FictionBook>"""
    Path(name).write_text(text, encoding=encoding)
    return name
