"""Markdown, read through the HTML that it stands for."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from studypath.data.segments import Content
from studypath.readers.documents import html

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(\s*[\w-]+ *[:=].*?)\n(?:\1|\.\.\.) *\n", re.S)
_TITLE = re.compile(r"""^title *[:=] *["']?(.*?)["']?$""", re.M)
# Instructions to site generators: template tags, heading ids, fenced containers and tables of contents.
_DIRECTIVE = re.compile(r"\{%[^{}]*%\}|\{\{[<%][^{}]*\}\}|\{[#:][^{}\n]*\}$|^(?::::|!!! ).*|^\[TOC\]|\[![A-Z]+\]", re.M)


def parse(text: str) -> Content:
    title = None
    if front := _FRONT_MATTER.match(text):
        title, text = _TITLE.search(front[2]), text[front.end() :]
    renderer = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)
    renderer.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    heading = renderer.render(f"# {title[1]}") if title and f"# {title[1]}\n" not in text else ""
    content = html.parse(f"<body>{heading}{renderer.render(_DIRECTIVE.sub('', text))}")
    return replace(content, title=title[1] if title else None)
