import pytest

from studypath.data.segments import FIGURE, FORMULA, TABLE, TEXT, TITLE, UnreadableLecture
from studypath.readers.documents import read_document
from studypath.readers.lecture_files import MAX_TEXT_BYTES


@pytest.fixture
def read(tmp_path):
    def read(suffix, text, encoding=None):
        (path := tmp_path / f"lecture{suffix}").write_bytes(text.encode(encoding or "utf-8"))
        return read_document(path, encoding)

    return read


def passages(content):
    return [segment[:2] for segment in content.segments]


def test_a_page_keeps_its_content_and_none_of_its_furniture(read):
    content = read(
        ".html",
        """<html><head><title>Untitled Document</title>
        <style>.answer { display: none } @media print { .wide { display: none } }</style></head>
        <body><nav>Home</nav><div class="sidebar">News</div><script>track()</script><!-- draft -->
        <h1>Heat <a class="headerlink">¶</a></h1>
        <p class="wide">Heat <b>flow</b>s from hot<span hidden>secret</span> to
        cold &amp; spreads \\(q = -k T\\) slowly.</p>
        <p class="answer">secret</p><p style="display:none">secret</p><pre>print(heat)</pre>
        <ul><li>Conduction<li>Radiation</ul><ul><li><a href="a.html">Back</a><li><a href="b.html">Next</a></ul>
        <figure><img src="a.png" alt="a.png"><figcaption>A heat sink</figcaption></figure>
        <table><tr><th>Metal<th>k<tr><td>Copper<td>401</table><footer>© School</footer></body></html>""",
    )
    assert content.title == "Heat"
    assert passages(content) == [
        (TITLE, "Heat"),
        (TEXT, "Heat flows from hot to cold & spreads slowly."),
        (FORMULA, "q = -k T"),
        (TEXT, "Conduction"),
        (TEXT, "Radiation"),
        (FIGURE, "A heat sink"),
        (TABLE, "Metal | k\nCopper | 401"),
    ]


@pytest.mark.parametrize(
    ("stated", "title"),
    [("Heat | School", "Heat"), ("Microsoft Word - a.doc", None), ("Slide 1", None), ("演示文稿1", None)],
)
def test_junk_titles_are_refused(read, stated, title):
    assert read(".html", f"<title>{stated}</title><p>Heat flows.</p>").title == title


def test_entities_in_a_page_are_not_resolved(read, tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    page = f'<!DOCTYPE html [<!ENTITY x SYSTEM "{secret.as_uri()}">]><html><body><p>Heat &x;</p></body></html>'
    assert passages(read(".xhtml", page)) == [(TEXT, "Heat &x;")]


def test_markdown(read):
    content = read(
        ".md",
        "---\ntitle: Clustering\nauthor: Kim\n---\n## Method {#method}\n\nRun $k$-means with\n[`fit`](http://a.example)"
        " for $5 or $6.<!-- secret -->\n\n```python\nmodel.fit(x)\n```\n\n$$\nJ = \\sum d^2\n$$\n\n"
        "![Three clusters](a.png)\n\n| k | J |\n|---|---|\n| 3 | 9 |\n\n聚类是一种无监\n督学习方法。\n",
    )
    assert content.title == "Clustering"
    assert passages(content) == [
        (TITLE, "Clustering"),
        (TITLE, "Method"),
        (TEXT, "Run k-means with fit for $5 or $6."),
        (FORMULA, "J = \\sum d^2"),
        (FIGURE, "Three clusters"),
        (TABLE, "k | J\n3 | 9"),
        (TEXT, "聚类是一种无监督学习方法。"),
    ]


def test_plain_text(read):
    content = read(
        ".txt",
        "Sorting\n=======\nMerge sort splits the list and then uses recur-\nsion on each half.\n\n"
        "def merge(a, b):\n    return a + b\n\nCosts\n\n- Time\n- Space\n",
    )
    assert passages(content) == [
        (TITLE, "Sorting"),
        (TEXT, "Merge sort splits the list and then uses recursion on each half."),
        (TITLE, "Costs"),
        (TEXT, "Time"),
        (TEXT, "Space"),
    ]


def test_the_given_encoding_is_used(read):
    assert passages(read(".txt", "栈。", "gb18030")) == [(TEXT, "栈。")]


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".md", " \n", "is empty"),
        (".txt", "a\0\0\0\1\2", "binary"),
        (".html", "<script>go()</script>", "no visible text"),
        (".html", "<img src='a.png'>", "only pictures"),
        (".html", "<div>" * 3000 + "Heat", "nested too deeply"),
        (".pdf", "not a PDF", "damaged"),
        (".docx", "not a ZIP", "damaged"),
        (".odt", "text", "none of"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_their_cause(read, suffix, text, cause):
    with pytest.raises(UnreadableLecture, match=cause):
        read(suffix, text)


def test_oversized_text_is_refused(read):
    with pytest.raises(UnreadableLecture, match="limit of 10 MB"):
        read(".txt", "a" * (MAX_TEXT_BYTES + 1))
