"""Documents, recordings, pictures and music."""

import wave

import av
from PIL import Image

from studypath.media.container import survey
from studypath.readers.documents import read_document
from tests.limits.files import nested
from tests.limits.trials import refusal, trial

_NOTE = "<note><pitch><step>C</step></pitch><duration>1</duration></note>"


def _pdf(pages, content=""):
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{' 3 0 R' * pages}]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents 4 0 R>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


def _score(measures):
    return f"<score-partwise><part>{measures}</part></score-partwise>"


@trial("A document or score")
def _(bench, most):
    return refusal(read_document, bench.file("a.pdf", size=most * 10**6 + 1))


@trial("Captions, HTML, Markdown or text")
def _(bench, most):
    return bench.refused(bench.file("a.srt", "a" * (most * 10**6 + 1)))


@trial("Nesting of HTML")
def _(bench, most):
    # The parser adds the elements `html` and `body`.
    assert bench.school.ingest(bench.file("a.html", nested(most - 2, "<div>", "", "Heat"))).accepted
    assert "nested too deeply" in bench.refused(bench.file("b.html", nested(most - 1, "<div>", "", "Heat")))


@trial("Pages of a PDF")
def _(bench, most):
    return bench.refused(bench.file("a.pdf", _pdf(most + 1)))


@trial("Characters of a PDF")
def _(bench, most):
    lines = (f"0 -2 Td ({'ab' * 5000}) Tj " for _ in range(most // 10_000 + 1))
    return bench.refused(bench.file("a.pdf", _pdf(1, f"BT /F 1 Tf 0 790 Td {''.join(lines)}ET")))


@trial("XML of a Word or PowerPoint file")
def _(bench, most):
    return bench.refused(bench.zip("a.docx", {"_rels/.rels": "<a/>"}, most * 10**6 + 1))


@trial("A recording")
def _(bench, most):
    with wave.open(str(path := bench.folder / "a.wav"), "wb") as sound:
        sound.setparams((1, 1, 1, 0, "NONE", ""))
        sound.writeframes(bytes(most * 3600 + 1))
    return bench.refused(path)


@trial("A video's picture")
def _(bench, width, height):
    def video(height):
        with av.open(path := bench.folder / f"{height}.avi", "w") as container:
            track = container.add_stream("png", 1, width=width, height=height, pix_fmt="monob")
            frame = av.VideoFrame(width, height, "monob")
            frame.planes[0].update(bytes(frame.planes[0].buffer_size))
            container.mux([*track.encode(frame), *track.encode()])
        return path

    assert survey(video(height))[1]
    assert "larger than" in refusal(survey, video(height + 1))


@trial("A picture")
def _(bench, most):
    Image.new("1", (most * 100, 10_001)).save(path := bench.folder / "a.png")
    return bench.refused(path)


@trial("Pages of a TIFF")
def _(bench, most):
    page = Image.new("1", (200, 200))
    page.save(path := bench.folder / "a.tiff", save_all=True, append_images=[page] * most)
    return bench.refused(path)


@trial("XML of a score")
def _(bench, most):
    return bench.refused(bench.zip("a.mxl", {"a.xml": _score("")}, most * 10**6 + 1))


@trial("MIDI")
def _(bench, most):
    return bench.refused(bench.file("a.mid", "MThd", most * 10**6 + 1))


@trial("Notes of a score")
def _(bench, most):
    return bench.refused(bench.file("a.musicxml", _score(f"<measure>{'<note/>' * (most + 1)}</measure>")))


@trial("Bars of a score")
def _(bench, most):
    return bench.refused(bench.file("a.musicxml", _score(f"<measure>{_NOTE}</measure>" + "<measure/>" * most)))


@trial("Lines of lyrics, with repeats")
def _(bench, most):
    return bench.refused(bench.file("a.lrc", "[Chorus]\n" + "la\n" * 100 + "\n[Chorus]\n" * (most // 100)))


@trial("Characters of lyrics, with repeats")
def _(bench, most):
    return bench.refused(bench.file("a.lrc", "[00:01.00]" * 1000 + "a" * (most // 1000 + 1)))
